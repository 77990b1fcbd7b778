"""A second verifier of seals, which follows spec/ and shares no code with refseal.

It checks the signatures, the signers, the Merkle root or an excerpt's proofs, the files, and the
bases and targets under RFC 3986. It prints one JSON object, whose "unchecked" names the rest:
"readers", any other rule set, "containers", "archive", "timestamps", "keyless" and "location".

Exit 1: a check failed. Exit 2: it cannot judge the seal. Exit 3: no check failed, but something
is unchecked. Exit 0 is thus left to a bundle with no files.
"""

import argparse
import json
import sys
import time
from hashlib import sha256
from pathlib import Path

import trust
from addresses import check_location, replay
from files import Folder, fixity, payload
from mirrors import check_mirrors
from seal import Map, Seal, open_seal
from verdict import CannotJudgeError, FatalError, Verdict


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle", type=Path)
    parser.add_argument("--seal", type=Path, required=True)
    parser.add_argument("--trust", type=Path, required=True)
    parser.add_argument("--base")
    parser.add_argument("--id")
    parser.add_argument("--claim", action="append", default=[])
    parser.add_argument("--threshold", type=int, default=1)
    parser.add_argument("--excerpt", action="store_true")
    return parser.parse_args(arguments)


def check_demands(seal: Seal, options: argparse.Namespace, verdict: Verdict) -> None:
    """Steps 5 and 6."""
    lines = trust.read_lines(options.trust.read_text("utf-8-sig"))
    people = trust.count_people(lines, seal.envelope.signers)
    if seal.envelope.keyless:
        verdict.unchecked.add("keyless")
    if people < max(options.threshold, 1):
        verdict.fail("threshold" if people else "untrusted", f"{people} trusted")
    if seal.envelope.timestamped:
        verdict.unchecked.add("timestamps")
    seal_id = sha256(seal.envelope.payload).hexdigest()
    if options.id is not None and options.id.lower() != seal_id:
        verdict.fail("wrong-seal", seal_id)
    for name, _, value in (claim.partition("=") for claim in options.claim):
        if seal.statement.get("claims", {}).get(name) != value:
            verdict.fail("wrong-claim", name)
    if int(time.time()) > seal.statement.get("expires", float("inf")):
        verdict.fail("expired", str(seal.statement["expires"]))
    if seal.is_excerpt and not options.excerpt:
        verdict.fail("excerpt", "only a part of the bundle")
    check_location(seal.statement, options.base, verdict)


def check_files(seal: Seal, options: argparse.Namespace, verdict: Verdict) -> set[str]:
    """Step 7. Returns the paths that are missing or changed."""
    found: dict[str, Map]
    has_payload = "bag" in seal.statement and not seal.is_excerpt
    if has_payload and (options.bundle / "bagit.txt").is_file():
        found = dict(Folder(payload(options.bundle), seal.exclusions, None).contents())
    elif options.bundle.is_dir():
        found = dict(Folder(options.bundle, seal.exclusions, options.seal).contents())
        if "archive" in seal.statement:
            verdict.unchecked.add("archive")
    elif "document" in seal.statement:
        found = {options.bundle.name: {"file": fixity(options.bundle)}}
    else:
        verdict.unchecked.add("archive")
        if "archive" in seal.statement and seal.statement["archive"] != fixity(options.bundle):
            verdict.fail("changed", "the archive")
        return set()

    headers = (entry.header for entry in seal.entries if "member" not in entry.header)
    sealed = {header["path"]: header["content"] for header in headers}
    verdict.files = len(sealed.keys() & found.keys())
    differing = {path for path in sealed | found if sealed.get(path) != found.get(path)}
    for path in sorted(differing):
        kind = "added" if path not in sealed else "missing" if path not in found else "changed"
        verdict.fail(kind, path)
    return differing


def verify(options: argparse.Namespace) -> Verdict:
    verdict = Verdict()
    try:
        seal = open_seal(options.seal.read_bytes())
    except FatalError as error:
        verdict.fail(error.kind, str(error))
        return verdict
    check_demands(seal, options, verdict)
    differing = check_files(seal, options, verdict)
    for entry in seal.entries:
        check_mirrors(seal.statement, entry, verdict)
        if entry.header["path"] not in differing:
            replay(seal.statement, entry, verdict)
    return verdict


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
