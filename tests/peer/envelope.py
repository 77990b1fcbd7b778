"""The head and the envelope of spec/signatures.md."""

from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from cbor2 import CBORTag
from pycose.algorithms import CoseAlgorithm, EdDSA
from pycose.keys.curves import Ed25519
from pycose.keys.okp import OKPKey
from pycose.messages.signmessage import SignMessage

import sshsig
from certificate import Signer, read_signer
from schema import check, decode, encode, take
from verdict import CannotJudgeError, require

MAGIC = encode("refseal")
SEAL = "application/vnd.refseal.seal+cbor"
LONGEST_ENVELOPE = 4_194_304


class FullySpecified(EdDSA):
    """RFC 9864's name for the same algorithm, which pycose does not know."""

    identifier = -19
    fullname = "ED25519"


CoseAlgorithm.register_attribute()(FullySpecified)


@dataclass
class Envelope:
    payload: bytes
    signers: list[Signer]
    timestamped: bool
    keyless: int


def split_head(data: bytes) -> tuple[Any, bytes]:
    """A file's envelope, of which only the shape is checked, and its body."""
    require(data.startswith(MAGIC), "no magic")
    version, rest = take(data.removeprefix(MAGIC))
    if isinstance(version, int) and version > 1 and signed_version(rest) in (None, version):
        raise CannotJudgeError(f"format {version}")
    check("head-version", version)
    envelope, body = take(rest)
    require(len(rest) - len(body) <= LONGEST_ENVELOPE, "the envelope is too long")
    return check("envelope", envelope), body


def signed_version(data: bytes) -> object:
    if not data.startswith(b"\xd8\x62\x84"):
        return None
    protected, _ = take(data[3:])
    header = decode(protected) if isinstance(protected, bytes) else None
    return header.get("refseal") if isinstance(header, dict) else None


def signer_of(header: dict[int, Any]) -> Signer:
    """A signer's key in SSH's wire format, with its certificate."""
    blob = header[4] if header[1] == "sshsig" else sshsig.join(b"ssh-ed25519", header[4])
    signer = read_signer(blob)
    require(sshsig.is_key(signer.key), "a key is not in its one encoding, or cannot sign")
    return signer


def open_envelope(envelope: Any, content_type: str) -> Envelope:
    protected, _, payload, signatures = envelope.value
    require(decode(protected)[3] == content_type, "another content type")
    # Sigstore's bundles are left to cosign, so those signatures never count here.
    every = signatures
    signatures = [one for one in every if decode(one[0])[1] != "sigstore"]
    headers = [decode(header) for header, _, _ in signatures]
    signers = [signer_of(header) for header in headers]
    keys = [signer.key for signer in signers]
    require(len(set(keys)) == len(keys), "a key signs twice")

    for header, key, (own, _, signature) in zip(headers, keys, signatures, strict=True):
        if header[1] == "sshsig":
            signed = encode(["Signature", protected, own, b"", payload])
            verifies = sshsig.verifies(key, signed, signature)
        else:
            alone = CBORTag(envelope.tag, [protected, {}, payload, [[own, {}, signature]]])
            signer: Any = SignMessage.decode(encode(alone)).signers[0]
            signer.key = OKPKey(crv=Ed25519, x=header[4])
            verifies = sshsig.is_strong(header[4], signature) and signer.verify_signature()
        require(verifies, "a signature fails", "bad-signature")

    tokens = [token for _, own, _ in every for token in own.get("refseal-timestamps", [])]
    for digest, token in tokens:
        require(sha256(token).digest() == digest, "a token is damaged", "bad-signature")
    return Envelope(payload, signers, bool(tokens), len(every) - len(signatures))
