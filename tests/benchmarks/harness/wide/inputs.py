"""A suite's inputs: files that are made once and kept, and the tables that the peers load from them."""

import hashlib
import re
import tempfile
from functools import cached_property
from pathlib import Path

import duckdb
import polars as pl

from operations.operation import Frames
from operations.suites import Suite


class Inputs:
    def __init__(self, suite: Suite, cache: Path, scratch: Path) -> None:
        self.suite = suite
        self.scratch = scratch
        self.out = scratch / "out"
        self.folder = cache / f"wide-{suite.size}-{digest(str(suite.tables))}"
        self.folder.mkdir(parents=True, exist_ok=True)
        for name, query in suite.tables.items():
            self._make(f"{name}.parquet", f"COPY ({query}) TO 'OUT' (FORMAT parquet)", needs_tables=False)

    def filled_in(self, source: str, out: object = None) -> str:
        """Pipe or SQL with no placeholders left. The files that it names are made if they are missing."""
        for name in self.suite.files:
            if any(f"DATA/{name}{after}" in source for after in "\"'/"):
                self.file(name)
        words = {"SIZE": self.suite.size, "KEY": ", ".join(self.suite.key), "DATA": self.folder, "OUT": out or self.out}
        return re.sub(rf"\b({'|'.join(words)})\b", lambda word: str(words[word[0]]), source)

    def file(self, name: str) -> Path:
        return self._make(name, self.suite.files[name], needs_tables=True)

    @cached_property
    def database(self) -> duckdb.DuckDBPyConnection:
        db = _connect()
        for name in self.suite.tables:
            db.execute(f"CREATE TABLE {name} AS FROM read_parquet(?)", [str(self.folder / f"{name}.parquet")])
        return db

    @cached_property
    def frames(self) -> Frames:
        tables = {name: pl.read_parquet(self.folder / f"{name}.parquet").lazy() for name in self.suite.tables}
        return Frames(tables, self.suite.key, self.suite.size, self.folder, self.out)

    def _make(self, name: str, query: str, needs_tables: bool) -> Path:
        """It appears whole or not at all."""
        path = self.folder / name
        if not path.exists():
            with tempfile.TemporaryDirectory(dir=self.folder) as folder:
                partial = Path(folder, name)
                (self.database if needs_tables else _connect()).execute(self.filled_in(query, partial))
                partial.rename(path)
        return path


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _connect() -> duckdb.DuckDBPyConnection:
    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    return db.execute("SET enable_progress_bar = false")
