"""A request to a server: how it is sent once, and how its answer is checked."""

import http.client
import json
import random
import ssl
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from processes import HOST, PATIENCE, Failure, Server, require

Record = dict[str, Any]


@dataclass(frozen=True)
class Answer:
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)


Check = Callable[[int, Answer], bool]


@dataclass(frozen=True)
class Call:
    """A family of requests, one for each of `numbers`.

    The path and the body are templates for `fill`. With `tokens`, request n carries the nth as its bearer token,
    counting from 1. With `spellings`, each request takes one of them at random in place of the path.
    """

    server: Server
    path: str
    check: Check = lambda n, answer: True
    numbers: range = range(1, 2)
    method: str = "GET"
    body: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    tokens: Sequence[str] = ()
    spellings: Sequence[str] = ()

    def send(self, connection: http.client.HTTPConnection, n: int) -> http.client.HTTPResponse:
        """Sends request n and returns its unread response."""
        self.request(connection, n)
        return self.response(connection, n)

    def request(self, connection: http.client.HTTPConnection, n: int) -> None:
        path, body = fill(random.choice(self.spellings or [self.path]), n), fill(self.body, n)
        bearer = {"Authorization": f"Bearer {self.tokens[n - 1]}"} if self.tokens else {}
        connection.request(self.method, path, body.encode() or None, {**self.headers, **bearer})

    def response(self, connection: http.client.HTTPConnection, n: int) -> http.client.HTTPResponse:
        """It must be a 2xx."""
        response = connection.getresponse()
        if response.status // 100 != 2:
            raise Failure(
                f"{self.server.name}: {self.method} {self.path}, n={n}: {response.status} {response.read(500)!r}"
            )
        return response

    def answer(self, n: int | None = None) -> Answer:
        """Sends request n, or a random one, and returns its checked answer."""
        n = random.choice(self.numbers) if n is None else n
        with closing(connect(self.server)) as connection:
            response = self.send(connection, n)
            answer = Answer(response.headers, response.read())
        return self.checked(n, answer)

    def checked(self, n: int, answer: Answer) -> Answer:
        require(self.check(n, answer), f"{self.server.name}: wrong answer to {self.path}, n={n}: {answer.body[:500]!r}")
        return answer


def fill(template: str, n: int) -> str:
    """Fills in the placeholders, as load.lua does.

    `{n}` is the number and `{next}` one more. `{id}` is the number as 15 digits, `{key}` is 15 characters that do not
    rise with it, and `{any}` is random.
    """
    values = {"n": n, "next": n + 1, "id": f"{n:015}", "key": f"{n * 10_368_889 % 2**24:06x}{n:09}"}
    for name, value in (values | {"any": random.getrandbits(30)}).items():
        template = template.replace(f"{{{name}}}", str(value))
    return template


class Connection(http.client.HTTPConnection):
    """Notes when each piece of a request goes out."""

    def __init__(self, port: int) -> None:
        super().__init__(HOST, port, timeout=PATIENCE)
        self.sendings: list[float] = []

    def send(self, data: Any) -> None:
        self.sendings.append(time.perf_counter())
        super().send(data)


def connect(server: Server) -> http.client.HTTPConnection:
    if server.certificate:
        context = ssl.create_default_context(cafile=server.certificate)
        return http.client.HTTPSConnection(HOST, server.port, timeout=PATIENCE, context=context)
    return Connection(server.port)


def negotiated(server: Server) -> tuple[str, str]:
    """The TLS version and the cipher that a server picks."""
    with closing(connect(server)) as connection:
        connection.connect()
        secured = connection.sock
        if isinstance(secured, ssl.SSLSocket) and (cipher := secured.cipher()):
            return str(secured.version()), cipher[0]
    raise Failure(f"{server.name} does not speak TLS")


def same_bytes(expected: bytes) -> Check:
    return lambda n, answer: answer.body == expected
