import json
import math
import unittest
from email.message import Message
from pathlib import Path

from verifier import Refused, Verifier

GROUPS = json.loads((Path(__file__).parent.parent / "vectors.json").read_bytes())
VECTORS = [group["base"] | changes for group in GROUPS for changes in group["cases"]]


def outcome(vector, headers, **changes):
    arguments = {
        "body": vector["body"].encode(),
        "now": vector["now"],
        "max_age": vector["maxAge"],
        "max_skew": vector["maxSkew"],
    }
    try:
        verifier = Verifier(vector["scheme"], vector["secret"], vector["headerPrefix"])
        verifier.verify(headers=headers, **arguments | changes)
    except (Refused, TypeError, ValueError) as error:
        secret = vector["secret"] or ""
        assert len(secret) <= 8 or secret not in str(error)
        return error.reason if isinstance(error, Refused) else "misuse"
    return "accepted"


class VerifierTest(unittest.TestCase):
    def test_every_vector_has_its_outcome(self):
        for vector in VECTORS:
            with self.subTest(scheme=vector["scheme"], name=vector["name"]):
                message, lists = Message(), {}
                for name, value in vector["headers"]:
                    message.set_raw(name, value)  # as http.server has them
                    lists.setdefault(name, []).append(value)
                self.assertEqual(outcome(vector, message), vector["expect"])
                self.assertEqual(outcome(vector, lists), vector["expect"])

                joined = {name: ",".join(values) for name, values in lists.items()}  # as WSGI
                self.assertEqual(
                    outcome(vector, joined) == "accepted", vector["expect"] == "accepted"
                )

    def test_a_decoded_body_or_a_policy_that_lets_any_age_pass_is_the_callers_mistake(self):
        genuine = VECTORS[0]
        for change in (
            {"body": genuine["body"]},
            {"body": json.loads(genuine["body"])},
            {"now": math.nan},
            {"max_age": math.inf},
            {"max_skew": "60"},
        ):
            with self.subTest(change):
                self.assertEqual(outcome(genuine, dict(genuine["headers"]), **change), "misuse")
