"""An HTTPS server on loopback that serves the file served.json, or misbehaves as the file "mode" says.

It prints its port, and then the path of each request.
"""

import ssl
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        print(self.path, flush=True)
        with suppress(OSError):
            self.answer(Path("mode").read_text() if self.path != "/moved" else "no length")

    def answer(self, mode):
        body = Path("served.json").read_bytes()
        if mode.startswith("to "):
            self.wfile.write(f"HTTP/1.1 302 Found\r\nLocation: {mode[3:]}\r\n\r\n".encode())
        elif mode == "stall":
            time.sleep(60)
        elif mode == "error":
            self.wfile.write(b"HTTP/1.1 500 Oops\r\nContent-Length: 0\r\n\r\n")
        elif mode == "no length":
            for part in (b"HTTP/1.1 2", b"00 OK\r\nServer: a", b"\r\n\r\n" + body[:9], body[9:]):
                self.wfile.write(part)
                time.sleep(0.02)
        elif mode.startswith("endless"):
            self.wfile.write(b"HTTP/1.1 200 OK\r\n" + (b"\r\n" if mode == "endless body" else b""))
            while True:
                self.wfile.write(b"Padding: more\r\n" * 100)
        else:
            body = b"<html>" if mode == "page" else body
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))


context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain("cert.pem", "key.pem")
server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
server.socket = context.wrap_socket(server.socket, server_side=True)
print(server.server_port, flush=True)
server.serve_forever()
