"""A language client: python-lsp-jsonrpc carries the messages, and lsprotocol holds each to the protocol's types."""

import queue
import subprocess
import threading
from typing import Any

from lsprotocol import converters, types
from pylsp_jsonrpc.endpoint import Endpoint
from pylsp_jsonrpc.streams import JsonRpcStreamReader, JsonRpcStreamWriter

PATIENCE_SECONDS = 30
CONVERTER = converters.get_converter()


class Client:
    def __init__(self, command: list[str]) -> None:
        self.server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.reports: queue.Queue[Any] = queue.Queue()
        handlers = {types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS: self.reports.put}
        self.endpoint = Endpoint(handlers, JsonRpcStreamWriter(self.server.stdin).write)
        self.reader = threading.Thread(
            target=JsonRpcStreamReader(self.server.stdout).listen, args=[self.endpoint.consume], daemon=True
        )
        self.reader.start()

    def notify(self, method: str, params: object = None) -> None:
        self.endpoint.notify(method, CONVERTER.unstructure(params))

    def request(self, method: str, params: object = None) -> Any:
        result = self.endpoint.request(method, CONVERTER.unstructure(params)).result(PATIENCE_SECONDS)
        response_type: Any = types.METHOD_TO_TYPES[method][1]
        return CONVERTER.structure({"id": 0, "jsonrpc": "2.0", "result": result}, response_type).result

    def next_errors(self) -> list[types.Diagnostic]:
        report = self.reports.get(timeout=PATIENCE_SECONDS)
        return list(CONVERTER.structure(report, types.PublishDiagnosticsParams).diagnostics)

    def close(self) -> int:
        """Ends the server as an editor does, and gives its exit status."""
        with self.server:
            self.request(types.SHUTDOWN)
            self.notify(types.EXIT)
            self.reader.join(PATIENCE_SECONDS)
        return self.server.returncode
