# SPDX-License-Identifier: Apache-2.0
"""A complete webhook receiver: it verifies, stores, answers, and then does each event's work once.

The signing secret comes from WEBHOOK_SECRET, and during a rotation the next one from
WEBHOOK_NEXT_SECRET. It listens on loopback: put it behind the proxy that ends your TLS.
"""

import argparse
import json
import logging
import os
import re
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from verifier import Headers, Refused, Verifier

MAX_BODY_BYTES = 262_144
RETRY_SECONDS = 60
SCHEMA = """
PRAGMA synchronous = EXTRA;
CREATE TABLE IF NOT EXISTS inbox (
    id TEXT PRIMARY KEY,
    body BLOB NOT NULL,
    state TEXT NOT NULL DEFAULT 'waiting', -- then 'done', or 'ignored' if there is no handler
    not_before REAL NOT NULL DEFAULT 0
);
CREATE INDEX IF NOT EXISTS waiting ON inbox (not_before) WHERE state = 'waiting';
CREATE TABLE IF NOT EXISTS payments (event_id TEXT NOT NULL, invoice TEXT NOT NULL);
"""

log = logging.getLogger("inbox")
Handler = Callable[[sqlite3.Connection, dict[str, Any]], None]


def record_payment(db: sqlite3.Connection, event: dict[str, Any]) -> None:
    db.execute("INSERT INTO payments VALUES (?, ?)", (event["id"], str(event["data"]["invoice"])))


# Your work, by type and version. A handler writes through db, and never commits.
HANDLERS: dict[tuple[str, int], Handler] = {("invoice.paid", 1): record_payment}


class Inbox:
    def __init__(self, path: str) -> None:
        self._db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self._db.executescript(SCHEMA)
        self._turn = threading.Lock()
        self.arrived = threading.Event()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._turn, self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield self._db


def verify(verifiers: list[Verifier], body: bytes, headers: Headers) -> None:
    for verifier in verifiers:
        try:
            return verifier.verify(body, headers, now=time.time(), max_age=300, max_skew=60)
        except Refused as refused:
            if refused.reason != "mismatch" or verifier is verifiers[-1]:
                raise
    raise ValueError("There is no secret to verify with.")


def receive(inbox: Inbox, verifiers: list[Verifier], body: bytes, headers: Headers) -> int:
    """Gives the status to answer with. A 204 means that the event is on disk."""
    try:
        verify(verifiers, body, headers)
    except Refused as refused:
        log.warning("refused %s", refused)
        return 401
    try:
        # Only the id is needed yet, so no number in the data can make this fail.
        event_id = json.loads(body, parse_int=str)["id"]
    except (ValueError, KeyError, TypeError):
        log.error("refused a body with no id: the endpoint's bodyFormat must be envelope")
        return 400
    try:
        with inbox.transaction() as db:
            # The primary key decides between duplicates, also when they arrive together.
            db.execute(
                "INSERT INTO inbox (id, body) VALUES (?, ?) ON CONFLICT (id) DO NOTHING",
                (event_id, body),
            )
    except sqlite3.Error as error:
        log.error("could not store %s: %s", event_id, error)
        return 503
    inbox.arrived.set()
    return 204


def process_one(inbox: Inbox, now: float) -> bool:
    """Does one event's work and marks it, in one transaction. False if none is due."""
    with inbox.transaction() as db:
        row = db.execute(
            "SELECT id, body FROM inbox WHERE state = 'waiting' AND not_before <= ?"
            " ORDER BY not_before LIMIT 1",
            (now,),
        ).fetchone()
        if row is None:
            return False
        event_id, body = row
        db.execute("SAVEPOINT work")
        try:
            event = json.loads(body, parse_float=Decimal)
            handler = HANDLERS.get((event["type"], event["version"]))
            if handler:
                handler(db, event)
            state = "done" if handler else "ignored"
        except Exception:
            # It is tried again later, and holds no other event up.
            log.exception("the work for %s failed", event_id)
            db.execute("ROLLBACK TO work")
            state = "waiting"
        db.execute(
            "UPDATE inbox SET state = ?, not_before = ? WHERE id = ?",
            (state, now + RETRY_SECONDS, event_id),
        )
    log.info("%s: %s", event_id, state)
    return True


class Server(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, port: int, inbox: Inbox, verifiers: list[Verifier], echo: bool) -> None:
        super().__init__(("127.0.0.1", port), Request)
        self.inbox, self.verifiers, self.echo = inbox, verifiers, echo


class Request(BaseHTTPRequestHandler):
    server: Server
    timeout = 10

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if not re.fullmatch("[0-9]{1,18}", length):
            status = 411
        elif int(length) > MAX_BODY_BYTES:
            status = 413
        else:
            body = self.rfile.read(int(length))
            status = receive(self.server.inbox, self.server.verifiers, body, self.headers)
            if self.server.echo and status == 204:
                log.info("verified %s", body.decode())
        self.send_response_only(status)
        self.end_headers()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("port", type=int)
    parser.add_argument("database", help="an SQLite file, made if it is missing")
    parser.add_argument("--scheme", default="timestamped", help="or standard, svix or hex")
    parser.add_argument("--header-prefix", default="BusinessMode")
    parser.add_argument("--echo", action="store_true", help="print each body, for trying it out")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")

    verifiers: list[Verifier] = []
    for variable in ("WEBHOOK_SECRET", "WEBHOOK_NEXT_SECRET"):
        secret = os.environ.get(variable, "")
        try:
            if secret or not verifiers:
                verifiers.append(Verifier(options.scheme, secret, options.header_prefix))
        except ValueError as error:
            parser.error(f"cannot verify with {variable}. {error}")
    try:
        inbox = Inbox(options.database)
        server = Server(options.port, inbox, verifiers, options.echo)
    except (sqlite3.Error, OSError, OverflowError) as error:
        parser.error(f"cannot use {options.database} and port {options.port}: {error}")
    threading.Thread(target=server.serve_forever, daemon=True).start()
    log.info("listening on 127.0.0.1:%d", server.server_address[1])

    # Stopping at any point is safe: what was not committed is sent or processed again.
    while True:
        inbox.arrived.clear()
        try:
            while process_one(inbox, time.time()):
                pass
        except sqlite3.Error as error:
            log.error("could not process events: %s", error)
        inbox.arrived.wait(1)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        pass
