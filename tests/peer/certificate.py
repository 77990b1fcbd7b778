"""The section "SSH certificates" of spec/signatures.md."""

from dataclasses import dataclass, field
from io import BytesIO

import sshsig
from verdict import require

SUFFIX = b"-cert-v01@openssh.com"
USER = 1


@dataclass
class Signer:
    """A key, and what its certificate says if that is one that could count."""

    key: bytes
    authority: bytes = b""
    principals: list[str] = field(default_factory=list)
    lifetime: range = range(0)


def read_signer(blob: bytes) -> Signer:
    stream = BytesIO(blob)

    def exactly(length: int) -> bytes:
        data = stream.read(length)
        require(len(data) == length, "a key is cut short")
        return data

    def string() -> bytes:
        return exactly(int.from_bytes(exactly(4)))

    name = string()
    if not name.endswith(SUFFIX):
        return Signer(blob)
    is_fido = name.startswith(b"sk-")
    name = name.removesuffix(SUFFIX) + (b"@openssh.com" if is_fido else b"")
    string()
    key = sshsig.join(name, *(string() for _ in range(2 - (b"ed25519" in name) + is_fido)))
    kind, _, names = int.from_bytes(exactly(12)[8:]), string(), sshsig.split(string())
    lifetime = range(int.from_bytes(exactly(8)), int.from_bytes(exactly(8)))
    critical, _, _, authority = string(), string(), string(), string()
    signed, signature = blob[: stream.tell()], string()
    require(not stream.read(), "bytes follow a certificate")
    is_signed = sshsig.is_key(authority) and sshsig.signs(
        authority, signed, signature, is_authority=True
    )
    if kind != USER or critical or not is_signed:
        return Signer(key)
    return Signer(key, authority, [name.decode() for name in names], lifetime)
