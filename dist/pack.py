"""Packs the programs that `build` has made: an archive and a wheel for each target.

Usage: pack.py NATIVE_PROGRAM TARGET...
The same files give the same bytes: no time, owner or path of this machine goes in.
"""

import base64
import gzip
import hashlib
import io
import json
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections import defaultdict
from pathlib import Path
from typing import Any

OUT = Path("target/dist")
Files = dict[str, bytes]

# A static program runs beside any C library.
WHEEL_PLATFORMS = {
    "x86_64-unknown-linux-gnu": [
        "manylinux2014_x86_64",
        "manylinux_2_17_x86_64",
        "musllinux_1_1_x86_64",
    ],
    "aarch64-unknown-linux-gnu": [
        "manylinux2014_aarch64",
        "manylinux_2_17_aarch64",
        "musllinux_1_1_aarch64",
    ],
    "x86_64-pc-windows-gnu": ["win_amd64"],
    "x86_64-apple-darwin": ["macosx_11_0_x86_64"],
    "aarch64-apple-darwin": ["macosx_11_0_arm64"],
}
COMPLETIONS = {
    "bash": "refseal.bash",
    "elvish": "refseal.elv",
    "fish": "refseal.fish",
    "powershell": "_refseal.ps1",
    "zsh": "_refseal",
}
# The notices of the system's libraries that are linked in, where Debian and Ubuntu keep them.
SYSTEM_NOTICES = {
    "linux": ["doc/libc6/copyright", "common-licenses/LGPL-2.1"],
    "windows": ["doc/mingw-w64-common/copyright"],
}
NOTICE_NAMES = ("LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE", "UNLICENSE")
FIRST_ZIP_SECOND = 315532800


def output(*command: str) -> bytes:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def manuals(program: str) -> Files:
    files = {
        f"completions/{name}": output(program, "completions", shell)
        for shell, name in COMPLETIONS.items()
    }
    with tempfile.TemporaryDirectory() as folder:
        output(program, "man", folder)
        return files | {f"man/{page.name}": page.read_bytes() for page in Path(folder).iterdir()}


def packages(target: str) -> list[dict[str, Any]]:
    """The crates in the program for `target`, itself included."""
    tree = output(
        "cargo",
        "tree",
        "--locked",
        "-p",
        "refseal",
        "-e",
        "normal,no-proc-macro",
        "--prefix",
        "none",
        "--target",
        target,
    )
    linked = {tuple(line.split()[:2]) for line in tree.decode().splitlines()}
    metadata = output(
        "cargo", "metadata", "--locked", "--format-version", "1", "--filter-platform", target
    )
    return [
        it for it in json.loads(metadata)["packages"] if (it["name"], f"v{it['version']}") in linked
    ]


def third_party(target: str, crates: list[dict[str, Any]]) -> bytes:
    """Each crate with its licence, then each distinct notice under the crates that have it."""
    lines = [
        "This program contains Rust's standard library (MIT OR Apache-2.0) and these crates,",
        "whose source is on crates.io:",
        "",
    ]
    notices = defaultdict(list)
    for crate in (it for it in crates if it["source"]):
        lines.append(f"{crate['name']} {crate['version']}: {crate['license']}")
        for path in sorted(Path(crate["manifest_path"]).parent.rglob("*")):
            if path.is_file() and path.name.upper().startswith(NOTICE_NAMES):
                notices[path.read_text("utf-8", "replace").strip()].append(crate["name"])
    for name in SYSTEM_NOTICES.get(target.split("-")[2], []):
        notices[Path("/usr/share", name).read_text("utf-8").strip()].append("the C library")
    for text, owners in notices.items():
        lines += ["", "=" * 79, ", ".join(dict.fromkeys(owners)), "", text]
    return "\n".join([*lines, ""]).encode()


def mode(path: str) -> int:
    return 0o755 if Path(path).name in ("refseal", "refseal.exe") else 0o644


def write_zip(path: Path, files: Files) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100000 | mode(name)) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)


def write_tar(path: Path, files: Files) -> None:
    with (
        gzip.GzipFile(path, "wb", 6, mtime=0) as packed,
        tarfile.open(fileobj=packed, mode="w") as archive,
    ):
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode, member.mtime = len(data), mode(name), FIRST_ZIP_SECOND
            archive.addfile(member, io.BytesIO(data))


def wheel_version(own: dict[str, Any]) -> str:
    """Cargo's `1.0.0-rc.1` is Python's `1.0.0rc1` (PEP 440)."""
    release, _, candidate = str(own["version"]).partition("-")
    return release + candidate.replace(".", "")


def wheel(own: dict[str, Any], tags: list[str], program: Files, licences: Files) -> Files:
    """The files of a wheel (PEP 427), whose one script is the program."""
    start = f"refseal-{wheel_version(own)}"
    info = f"{start}.dist-info"
    metadata = [
        "Metadata-Version: 2.4",
        "Name: refseal",
        f"Version: {wheel_version(own)}",
        f"Summary: {own['description']}",
    ]
    metadata += [
        f"License-Expression: {own['license']}",
        *(f"License-File: {name}" for name in licences),
    ]
    metadata += [
        "Description-Content-Type: text/markdown",
        "",
        Path("README.md").read_text("utf-8"),
    ]
    form = [
        "Wheel-Version: 1.0",
        "Generator: refseal",
        "Root-Is-Purelib: false",
        *(f"Tag: py3-none-{tag}" for tag in tags),
        "",
    ]
    files = {f"{start}.data/scripts/{name}": data for name, data in program.items()}
    files |= {f"{info}/licenses/{name}": data for name, data in licences.items()}
    files |= {
        f"{info}/METADATA": "\n".join(metadata).encode(),
        f"{info}/WHEEL": "\n".join(form).encode(),
    }
    record = ""
    for name, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
        record += f"{name},sha256={digest},{len(data)}\n"
    return files | {f"{info}/RECORD": f"{record}{info}/RECORD,,\n".encode()}


def pack(target: str, documents: Files) -> None:
    crates = packages(target)
    own = next(it for it in crates if it["name"] == "refseal")
    is_windows = "windows" in target
    name = "refseal.exe" if is_windows else "refseal"
    program = {name: (OUT / target / name).read_bytes()}
    licences = {name: Path(name).read_bytes() for name in ("LICENSE-APACHE", "LICENSE-MIT")}
    licences["LICENSE-THIRD-PARTY"] = third_party(target, crates)

    top = f"refseal-{own['version']}-{target}"
    files = {
        f"{top}/{name}": data for name, data in sorted((program | licences | documents).items())
    }
    archive = OUT / f"{top}.{'zip' if is_windows else 'tar.gz'}"
    (write_zip if is_windows else write_tar)(archive, files)
    tags = WHEEL_PLATFORMS[target]
    wheel_path = OUT / f"refseal-{wheel_version(own)}-py3-none-{'.'.join(tags)}.whl"
    write_zip(wheel_path, wheel(own, tags, program, licences))
    print(archive, wheel_path, sep="\n")


if __name__ == "__main__":
    shared = manuals(sys.argv[1]) | {
        name: Path(name).read_bytes() for name in ("CHANGELOG.md", "README.md")
    }
    for each in sys.argv[2:]:
        pack(each, shared)
