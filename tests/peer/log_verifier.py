"""A second verifier of logs and their excerpts, which follows spec/log.md.

Its output and its exit status are those of verifier.py. It leaves "timestamps" unchecked, and the
bases and targets under any rule set but RFC 3986.
"""

import argparse
import json
import sys
from itertools import pairwise
from pathlib import Path
from typing import Any

import merkle
import trust
from envelope import Envelope, open_envelope, split_head
from files import fixity
from frames import MAGIC, read_frames
from records import Map, Record, check_facts, open_record, refuse_newer
from schema import check, decode
from verdict import CannotJudgeError, FatalError, Verdict, require

CHECKPOINT = "application/vnd.refseal.checkpoint+cbor"


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    parser.add_argument("--trust", type=Path, required=True)
    parser.add_argument("--checkpoint", type=Path, action="append", default=[])
    parser.add_argument("--excerpt", action="store_true")
    return parser.parse_args(arguments)


class LogVerifier:
    def __init__(self, options: argparse.Namespace) -> None:
        self.folder: Path = options.log
        self.lines = trust.read_lines(options.trust.read_text("utf-8-sig"))
        self.is_excerpt = not (self.folder / "records").exists()
        self.verdict = Verdict()

    def judge(self, envelope: Envelope) -> None:
        if not trust.count_people(self.lines, envelope.signers):
            self.verdict.fail("untrusted", "a signer")
        if envelope.timestamped:
            self.verdict.unchecked.add("timestamps")

    def open(self, body: bytes) -> Record | None:
        try:
            record = open_record(body)
        except FatalError as error:
            self.verdict.fail(error.kind, str(error))
            return None
        self.judge(record.envelope)
        return record

    def checkpoint(self, path: Path) -> Map:
        item, rest = split_head(path.read_bytes())
        envelope = open_envelope(item, CHECKPOINT)
        require(not rest, "bytes follow the checkpoint")
        self.judge(envelope)
        payload: Map = check("checkpoint-payload", refuse_newer(decode(envelope.payload)))
        return payload

    def check_record(self, record: Record, others: list[Record]) -> None:
        own = (record.payload["number"], record.id)
        withheld = [each.withheld for each in others if each.withheld]
        withheld = [each for each in withheld if (each["record"], each["id"]) == own]
        lacks_only_notes = self.is_excerpt and record.facts and record.gaps == ["absent"]
        if record.gaps and not lacks_only_notes and not any("whole" in each for each in withheld):
            self.verdict.fail("bad-signature" if "altered" in record.gaps else "missing", "a part")
        try:
            check_facts(record, self.verdict.unchecked)
        except FatalError as error:
            self.verdict.fail(error.kind, str(error))
        for file in record.stored(with_table=not self.is_excerpt):
            path = self.folder / "content" / file["sha256"].hex()
            self.verdict.files += 1
            if path.is_file() and fixity(path) != file:
                self.verdict.fail("changed", path.name)
            elif not path.is_file() and not withheld:
                self.verdict.fail("missing", path.name)

    def check_log(self, checkpoints: list[Path]) -> None:
        data = (self.folder / "records").read_bytes()
        require(data.startswith(MAGIC), "no magic")
        frames = read_frames(data)
        if frames.damaged or not frames.bodies:
            self.verdict.fail("malformed" if frames.damaged else "truncated", "the frames")
        opened = [self.open(body) for body in frames.bodies]
        records = [record for record in opened if record]
        withholdings = [record for record in records if record.withheld]
        for record in records:
            self.check_record(record, withholdings)
        if opened and opened[0] and opened[0].payload["number"] != 1:
            self.verdict.fail("malformed", "the first record")
        for before, after in pairwise(opened):
            link = after and (after.payload["number"] - 1, after.payload.get("previous"))
            if before and link and link != (before.payload["number"], before.id):
                self.verdict.fail("malformed", "a link")
        for checkpoint in map(self.checkpoint, checkpoints):
            ids = [record.id for record in records[: checkpoint["size"]]]
            if len(ids) < checkpoint["size"] or merkle.root(ids) != checkpoint["root"]:
                self.verdict.fail("truncated", "a checkpoint")

    def check_excerpt(self, checkpoints: list[Path]) -> None:
        roots = [self.checkpoint(path) for path in [self.folder / "checkpoint", *checkpoints]]
        item = check("log-excerpt", refuse_newer(decode((self.folder / "excerpt").read_bytes())))
        expected, last = {"excerpt", "checkpoint", "content"}, 0
        for proved in item.get("records", [item]):
            if record := self.check_proved(proved, roots):
                require(record.payload["number"] > last, "the records are not in order")
                last = record.payload["number"]
                expected |= {f"content/{file['sha256'].hex()}" for file in record.stored(False)}
        for path in self.folder.rglob("*"):
            name = path.relative_to(self.folder).as_posix()
            if name == "README.txt" or name.startswith("timestamps"):
                self.verdict.unchecked.add("aids")
            elif name not in expected:
                self.verdict.fail("added", name)

    def check_proved(self, proved: dict[str, Any], roots: list[Map]) -> Record | None:
        record = self.open(proved["record"])
        if record is None:
            return None
        withholding = self.open(proved["withholding"]) if "withholding" in proved else None
        if withholding and (withholding.withheld or {}).get("id") != record.id:
            self.verdict.fail("malformed", "the withholding is of another record")
        self.check_record(record, [withholding] if withholding else [])
        index = record.payload["number"] - 1
        for each in roots:
            if merkle.proven_root(record.id, index, each["size"], proved["path"]) != each["root"]:
                self.verdict.fail("truncated", "a proof")
        return record


def verify(options: argparse.Namespace) -> Verdict:
    verifier = LogVerifier(options)
    if verifier.is_excerpt and not options.excerpt:
        verifier.verdict.fail("truncated", "an excerpt")
    try:
        (verifier.check_excerpt if verifier.is_excerpt else verifier.check_log)(options.checkpoint)
    except FatalError as error:
        verifier.verdict.fail(error.kind, str(error))
    return verifier.verdict


def main() -> int:
    try:
        verdict = verify(parse(sys.argv[1:]))
    except (CannotJudgeError, OSError) as error:
        print(f"cannot judge: {error}", file=sys.stderr)
        return 2
    print(json.dumps(vars(verdict), default=sorted))
    return verdict.status


if __name__ == "__main__":
    sys.exit(main())
