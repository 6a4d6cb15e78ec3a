"""A loopback relay between the browser and a server, whose websockets can be frozen or cut."""

import contextlib
import socket
import socketserver
import threading


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.port, self.url = port, f"http://127.0.0.1:{self.server_address[1]}"
        self.websockets, self.flowing = [], threading.Event()
        self.thaw()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.thaw()
        self.shutdown()
        self.server_close()

    def freeze(self):
        """Hold back what is sent either way, and close nothing."""
        self.flowing.clear()

    def thaw(self):
        self.flowing.set()

    def cut(self):
        while self.websockets:
            _shut(self.websockets.pop())


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        address = "127.0.0.1", self.server.port
        with contextlib.suppress(OSError), socket.create_connection(address) as upstream:
            self.is_websocket = b"Upgrade: websocket" in self.request.recv(4096, socket.MSG_PEEK)
            if self.is_websocket:
                self.server.websockets.append(self.request)
            threading.Thread(target=self._copy, args=(upstream, self.request), daemon=True).start()
            self._copy(self.request, upstream)

    def _copy(self, source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                if self.is_websocket:
                    self.server.flowing.wait()
                sink.sendall(data)
        _shut(sink)


def _shut(connection):
    with contextlib.suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
