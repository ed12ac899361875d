"""The least that a receiver does: verify, then act. Usage: receiver.py PORT SIGNING_SECRET"""

import base64
import hmac
import re
import sys
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

MAX_AGE_SECONDS = 300


def is_genuine(body: bytes, header: str, secret: str) -> bool:
    parts = re.fullmatch(r"t=([0-9]{1,12}),v1=([A-Za-z0-9_-]{43})", header)
    if parts is None or abs(time.time() - int(parts[1])) > MAX_AGE_SECONDS:
        return False
    key = base64.urlsafe_b64decode(secret.removeprefix("whsec_") + "=")
    digest = hmac.digest(key, f"{parts[1]}.".encode() + body, "sha256")
    return hmac.compare_digest(base64.urlsafe_b64encode(digest).decode(), parts[2] + "=")


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(min(int(self.headers.get("Content-Length", 0)), 262_144))
        genuine = is_genuine(body, self.headers.get("BusinessMode-Signature", ""), sys.argv[2])
        print(f"verified {body.decode()}" if genuine else "refused a request", flush=True)
        self.send_response_only(204 if genuine else 401)
        self.end_headers()


if __name__ == "__main__":
    HTTPServer(("127.0.0.1", int(sys.argv[1])), Receiver).serve_forever()
