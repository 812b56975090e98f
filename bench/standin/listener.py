"""A JSON server on loopback that passes each request to one function."""

import json
import socket
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple, Self


class Call(NamedTuple):
    path: str
    body: Any  # None for a GET
    headers: Mapping[str, str]  # names in lower case


class Answer(NamedTuple):
    body: Any  # bytes go out as they are, anything else as JSON
    status: int = 200  # 0 hangs up instead
    headers: Mapping[str, str] = {}


def error(status: int, message: str, headers: Mapping[str, str] | None = None, **fields: str) -> Answer:
    return Answer({"error": {"message": message, **fields}}, status, headers or {})


def chat(content: Any, finish: str = "stop", usage: Mapping[str, Any] | None = None, **fields: Any) -> Answer:
    message = {"role": "assistant", "content": content, **fields}
    choices = [{"index": 0, "message": message, "finish_reason": finish}]
    return Answer({"id": "chatcmpl-0", "object": "chat.completion", "choices": choices, "usage": usage})


class Listener(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self, respond: Callable[[Call], Answer], port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.respond = respond
        self.url = f"http://127.0.0.1:{self.server_address[1]}/v1"
        self.connections: set[socket.socket] = set()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()
        for connection in list(self.connections):  # or a client that keeps one alive would still be served
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # tests kill clients on purpose
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Listener

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        try:
            super().handle()
        finally:
            self.server.connections.discard(self.connection)

    def do_GET(self) -> None:
        self._answer(None)

    def do_POST(self) -> None:
        try:
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))))
        except ValueError:
            self._write(error(400, "The body cannot be parsed."))
        else:
            self._answer(body)

    def _answer(self, body: Any) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        self._write(self.server.respond(Call(self.path, body, headers)))

    def _write(self, answer: Answer) -> None:
        if not answer.status:
            self.close_connection = True
            return
        data = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(data), **answer.headers}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        self.wfile.write(f"HTTP/1.1 {answer.status} -\r\n{lines}\r\n".encode() + data)
