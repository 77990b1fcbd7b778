"""The second verifier of logs against the vectors."""

import json
import unittest
from contextlib import chdir

from log_verifier import parse, verify
from schema import SPEC
from verdict import CannotJudgeError

NEED_WHATWG = {"base-misdeclared", "redirect-detached", "resource-detached"}


class Logs(unittest.TestCase):
    def test_logs_get_the_expected_verdicts(self) -> None:
        files = sorted(SPEC.glob("vectors/log/*/expected.json"))
        self.assertGreaterEqual(len(files), 60)
        for file in files:
            with self.subTest(file.parent.name), chdir(file.parent):
                expected = json.loads(file.read_bytes())
                options = parse(["log", "--trust", "../signer.pub", *expected["options"]])
                if expected["ok"] is None:
                    self.assertRaises(CannotJudgeError, verify, options)
                    continue
                verdict = verify(options)
                kinds = {problem["kind"] for problem in verdict.problems}
                if file.parent.name in NEED_WHATWG:
                    self.assertEqual((kinds, verdict.unchecked), (set(), {"whatwg"}))
                else:
                    wanted = {problem["kind"] for problem in expected["problems"]}
                    self.assertEqual(kinds, wanted, verdict.problems)
