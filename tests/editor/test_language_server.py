"""Drives `pipec lsp` as an editor does."""

import os
import tempfile
import unittest
from pathlib import Path

from client import Client
from lsprotocol import types

CURSOR = "‸"
SALES = 'record Sale { price: Int, `plot size`: Float }\nlet sales = csv[Sale]("sales.csv")\n'


def position_of(text: str, offset: int) -> types.Position:
    line = text[:offset].rsplit("\n", 1)[-1]
    return types.Position(text.count("\n", 0, offset), len(line.encode("utf-16-le")) // 2)


class LanguageServerTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="my jobs é ")))
        self.document = types.TextDocumentIdentifier((self.folder / "job.pipe").as_uri())
        self.version = 0
        self.client = Client([os.environ["PIPEC"], "lsp"])
        self.client.request(types.INITIALIZE, types.InitializeParams(capabilities=types.ClientCapabilities()))
        self.client.notify(types.INITIALIZED, types.InitializedParams())
        item = types.TextDocumentItem(self.document.uri, "pipe", 0, "")
        self.client.notify(types.TEXT_DOCUMENT_DID_OPEN, types.DidOpenTextDocumentParams(item))
        self.assertEqual(self.client.next_errors(), [])

    def tearDown(self) -> None:
        self.assertEqual(self.client.close(), 0)

    def edit(self, text: str) -> list[types.Diagnostic]:
        self.version += 1
        self.client.notify(
            types.TEXT_DOCUMENT_DID_CHANGE,
            types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(self.version, self.document.uri),
                [types.TextDocumentContentChangeWholeDocument(text)],
            ),
        )
        return self.client.next_errors()

    def place_cursor(self, text: str) -> types.Position:
        self.edit(text.replace(CURSOR, ""))
        return position_of(text, text.index(CURSOR))

    def hover(self, text: str) -> str:
        position = self.place_cursor(text)
        hover = self.client.request(types.TEXT_DOCUMENT_HOVER, types.HoverParams(self.document, position))
        return hover.contents.value if hover and isinstance(hover.contents, types.MarkupContent) else ""

    def complete(self, text: str) -> dict[str, types.CompletionItem]:
        position = self.place_cursor(text)
        offers = self.client.request(types.TEXT_DOCUMENT_COMPLETION, types.CompletionParams(self.document, position))
        assert isinstance(offers, types.CompletionList)
        return {item.label: item for item in offers.items}

    def test_errors_come_and_go_while_typing(self) -> None:
        [error] = self.edit('let total = 1\r\nprintln(("😀", totl))\r\n')
        self.assertEqual(error.message, "there is no `totl` here\nhint: did you mean `total`?")
        self.assertEqual(error.range, types.Range(types.Position(1, 15), types.Position(1, 19)))
        self.assertEqual(self.edit("let total = 1\nprintln(total)\n"), [])

    def test_saving_an_import_renews_the_errors(self) -> None:
        library = self.folder / "lib.pipe"
        library.write_text("fn twice(n: Int) = m * 2\n")
        [error] = self.edit('import "lib.pipe"\nprintln(twice(1))\n')
        self.assertIn("lib.pipe:1:20: there is no `m` here", error.message)
        library.write_text("fn twice(n: Int) = n * 2\n")
        self.client.notify(types.TEXT_DOCUMENT_DID_SAVE, types.DidSaveTextDocumentParams(self.document))
        self.assertEqual(self.client.next_errors(), [])

    def test_hover_shows_types_and_docs(self) -> None:
        self.assertIn("let sales: RDD[Sale]", self.hover(SALES + "sal‸es.count()"))
        self.assertIn("price: Int", self.hover(SALES + "sales.map(sale => sale.‸price)"))
        self.assertIn("var names: List[String]", self.hover('var na‸mes = []\nnames.push("Ida")'))
        self.assertIn("fn count[T](rows: RDD[T]): Int", self.hover(SALES + "sales.co‸unt()"))
        self.assertEqual(
            self.hover("/// Doubles it.\nfn twice(n: Int) = n * 2\ntw‸ice(1)"),
            "```pipe\nfn twice(n: Int): Int\n```\nDoubles it.",
        )
        self.assertEqual(self.hover("1 +‸ 2"), "")

    def test_completion_offers_what_fits_the_value(self) -> None:
        offers = self.complete(SALES + "sales.‸")
        self.assertLessEqual({"map", "collect"}, offers.keys())
        self.assertFalse({"reduceByKey", "toLowerCase", "collectRows"} & offers.keys())
        self.assertEqual(self.complete(SALES + "sales.keyBy(s => s.price).reduceB‸").keys(), {"reduceByKey"})
        self.assertIn("sales", self.complete(SALES + "println(sa‸)"))

    def test_completion_works_in_unfinished_code(self) -> None:
        offers = self.complete(SALES + "sales.filter(sale => sale.‸\nprintln(1)")
        self.assertEqual(offers["price"].detail, "price: Int")
        self.assertEqual(offers["plot size"].insert_text, "`plot size`")
        self.assertIn("price", self.complete(SALES + 'let x = 1 +* 2\nsales.map(s => "${s.‸}")'))

    def test_definition_is_found_in_an_import(self) -> None:
        (self.folder / "lib.pipe").write_text("\nfn twice(n: Int) = n * 2\n")
        position = self.place_cursor('import "./lib.pipe"\n[1].map(twi‸ce)')
        place = self.client.request(types.TEXT_DOCUMENT_DEFINITION, types.DefinitionParams(self.document, position))
        name = types.Range(types.Position(1, 3), types.Position(1, 8))
        self.assertEqual(place, types.Location((self.folder / "lib.pipe").as_uri(), name))

    def test_formatting_replaces_the_text(self) -> None:
        request = types.DocumentFormattingParams(self.document, types.FormattingOptions(2, True))
        self.edit("let a=1\nprintln( a )")
        whole = types.Range(types.Position(0, 0), types.Position(1, 12))
        edits = self.client.request(types.TEXT_DOCUMENT_FORMATTING, request)
        self.assertEqual(list(edits or []), [types.TextEdit(whole, "let a = 1\nprintln(a)\n")])
        self.edit("let a=(")
        self.assertFalse(self.client.request(types.TEXT_DOCUMENT_FORMATTING, request))
