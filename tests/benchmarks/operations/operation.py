"""One operation, as each engine writes it.

In Pipe and in SQL, DATA stands for the folder of inputs, OUT for a path to write to, and SIZE for the number of rows. In
SQL, KEY stands for the key's columns.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from pathlib import Path

import polars as pl


@dataclass(frozen=True)
class Frames:
    """What an operation in Polars' own API works on."""

    tables: dict[str, pl.LazyFrame]
    key: list[str]
    size: int
    data: Path
    out: Path

    def __getitem__(self, table: str) -> pl.LazyFrame:
        return self.tables[table]


Query = Callable[[Frames], pl.LazyFrame]


@dataclass(frozen=True)
class Operation:
    """Gives a number. With no `sql`, its rival is the C++ loop of the same name."""

    name: str
    pipe: str
    sql: str = ""
    polars: Query | None = None  # Without this, Polars is given the SQL.
    _: KW_ONLY
    sorts: bool = False


class Transformation(Operation):
    """Gives rows, which are all stored and then counted."""


class Save(Operation):
    """Writes OUT, and has it on the disk before the clock stops."""


def total(name: str, pipe: str, sql: str, polars: pl.Expr | None = None) -> Operation:
    """The sum of a number that is computed from each row `r` of `table`."""
    query = _selecting(None if polars is None else polars.sum())
    return Operation(name, f"table.map(r => {pipe}).sum()", f"SELECT sum({sql}) FROM t", query)


def condition(name: str, pipe: str, sql: str, polars: pl.Expr | None = None) -> Operation:
    """How many rows pass a test."""
    query = _selecting(None if polars is None else polars.sum())
    return Operation(name, f"table.filter(r => {pipe}).count()", f"SELECT count(*) FROM t WHERE {sql}", query)


def column(name: str, pipe: str, sql: str, polars: pl.Expr | None = None) -> Operation:
    """A value for each row, stored."""
    return Transformation(name, f"table.map(r => {pipe})", f"SELECT {sql} FROM t", _selecting(polars))


def summary(name: str, pipe: str, sql: str, polars: pl.Expr | None = None) -> Operation:
    """One number from all of `table`."""
    return Operation(name, f"table.{pipe}", f"SELECT {sql} FROM t", _selecting(polars))


def _selecting(expression: pl.Expr | None) -> Query | None:
    return None if expression is None else lambda frames: frames["t"].select(expression)
