"""The inbox's own faults. Java's ExamplesTest runs it against the real sender."""

import hmac
import logging
import os
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from unittest.mock import patch

from inbox import HANDLERS, RETRY_SECONDS, Inbox, process_one, receive, record_payment
from verifier import Verifier

SECRET = "a secret for these tests"
HERE = Path(__file__).parent
logging.disable()


def envelope(event_id, data='{"invoice":4711}'):
    return f'{{"id":"{event_id}","type":"invoice.paid","version":1,"data":{data}}}'


class InboxTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.path = f"{folder.name}/inbox.db"
        self.inbox = Inbox(self.path)

    def post(self, body, secret=SECRET, age=0):
        t = str(int(time.time()) - age)
        digest = hmac.digest(secret.encode(), f"{t}.{body}".encode(), "sha256").hex()
        headers = {
            "X-Webhook-Id": "unsigned",
            "X-Webhook-Timestamp": t,
            "X-Webhook-Signature": f"sha256={digest}",
        }
        return receive(self.inbox, [Verifier("hex", SECRET)], body.encode(), headers)

    def rows(self, query):
        with self.inbox.transaction() as db:
            return db.execute(query).fetchall()

    def process(self, now=0):
        while process_one(self.inbox, now):
            pass

    def test_what_is_refused_is_not_stored(self):
        self.assertEqual(self.post(envelope("a"), secret="another secret, as long"), 401)
        self.assertEqual(self.post("not JSON", secret="another secret, as long"), 401)
        self.assertEqual(self.post(envelope("a"), age=400), 401)
        self.assertEqual(self.post('{"invoice":4711}'), 400)
        self.assertEqual(self.rows("SELECT id FROM inbox"), [])

    def test_a_number_too_long_for_python_is_still_stored(self):
        self.assertEqual(self.post(envelope("a", f'{{"n":{"9" * 5000}}}')), 204)

    def test_an_event_that_cannot_be_stored_is_not_acknowledged(self):
        self.rows("PRAGMA max_page_count = 1")  # a full disk
        self.assertEqual(self.post(envelope("a", f'{{"note":"{"x" * 50_000}"}}')), 503)

    def test_failed_work_is_undone_holds_nothing_up_and_is_tried_later(self):
        def fail_after_writing(db, event):
            record_payment(db, event)
            if event["id"] == "a":
                raise RuntimeError

        self.post(envelope("a"))
        self.post(envelope("b"))
        with patch.dict(HANDLERS, {("invoice.paid", 1): fail_after_writing}):
            self.process()
        self.assertEqual(self.rows("SELECT event_id FROM payments"), [("b",)])

        self.process(RETRY_SECONDS)
        self.assertEqual(self.rows("SELECT event_id FROM payments"), [("b",), ("a",)])

    def test_a_crash_in_the_middle_of_the_work_neither_loses_nor_repeats_it(self):
        self.assertEqual(self.post(envelope("a")), 204)
        crash = """
import os, sys, inbox
def crash(db, event):
    inbox.record_payment(db, event)
    os._exit(9)
inbox.HANDLERS["invoice.paid", 1] = crash
inbox.process_one(inbox.Inbox(sys.argv[1]), 0)
"""
        crashed = subprocess.run([sys.executable, "-c", crash, self.path], cwd=HERE, check=False)
        self.assertEqual(crashed.returncode, 9)

        self.process()
        self.assertEqual(self.post(envelope("a")), 204)
        self.process(RETRY_SECONDS)
        self.assertEqual(self.rows("SELECT * FROM payments"), [("a", "4711")])

    def test_a_bad_setting_stops_start_up_and_is_named(self):
        for secret, arguments, cause in (
            ("", [self.path], "WEBHOOK_SECRET"),
            (SECRET, [self.path, "--scheme=HEX"], "The scheme is"),
            (SECRET, [self.path, "--scheme=hex", "--header-prefix=a b"], "header prefix"),
            (SECRET, [f"{self.path}/below", "--scheme=hex"], "unable to open"),
        ):
            with self.subTest(cause):
                stopped = subprocess.run(
                    [sys.executable, HERE / "inbox.py", "0", *arguments],
                    env=os.environ | {"WEBHOOK_SECRET": secret},
                    capture_output=True,
                    text=True,
                    timeout=60,
                    check=False,
                )
                self.assertEqual(stopped.returncode, 2)
                self.assertIn(cause, stopped.stderr)
