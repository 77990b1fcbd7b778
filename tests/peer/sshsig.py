"""The section "SSH signatures" of spec/signatures.md."""

from hashlib import sha256, sha512

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, padding, rsa, utils
from cryptography.hazmat.primitives.hashes import SHA256, SHA384, SHA512

# RFC 8032 §5.1
P = 2**255 - 19
D = -121665 * pow(121666, -1, P)
CURVES = {
    b"nistp256": (ec.SECP256R1(), SHA256()),
    b"nistp384": (ec.SECP384R1(), SHA384()),
    b"nistp521": (ec.SECP521R1(), SHA512()),
}
FIDO = {
    b"sk-ssh-ed25519@openssh.com": b"ssh-ed25519",
    b"sk-ecdsa-sha2-nistp256@openssh.com": b"ecdsa-sha2-nistp256",
}


def join(*fields: bytes) -> bytes:
    return b"".join(len(field).to_bytes(4) + field for field in fields)


def split(data: bytes) -> list[bytes]:
    """The strings that make up `data`, or none if it is anything else."""
    fields, rest = [], data
    while rest:
        end = 4 + int.from_bytes(rest[:4])
        fields.append(rest[4:end])
        rest = rest[end:]
    return fields if join(*fields) == data else []


def positive(mpint: bytes) -> int:
    """The number, or 0 unless it is positive and in its shortest form."""
    number = int.from_bytes(mpint, signed=True)
    return number if number > 0 and len(mpint) == number.bit_length() // 8 + 1 else 0


def is_strong(key: bytes, signature: bytes) -> bool:
    """OpenSSL accepts points of small order. The factors are zero at orders 4, 1 or 2, and 8."""
    points = (int.from_bytes(point, "little") % 2**255 for point in (key, signature[:32]))
    return all(y * (y**2 - 1) * (D * y**4 + 2 * y**2 - 1) % P for y in points)


def without_application(key: list[bytes]) -> list[bytes]:
    return [FIDO[key[0]], *key[1:-1]] if key and key[0] in FIDO else key


def is_key(blob: bytes) -> bool:
    match without_application(split(blob)):
        case [b"ssh-ed25519", point]:
            return len(point) == 32
        case [b"ssh-rsa", e, n]:
            return positive(e) > 0 and 2048 <= positive(n).bit_length() <= 8192
        case [name, curve, point] if curve in CURVES and name == b"ecdsa-sha2-" + curve:
            return len(point) == 1 + 2 * -(-CURVES[curve][0].key_size // 8) and point[0] == 4
    return False


def verifies(blob: bytes, message: bytes, signature: bytes) -> bool:
    data = b"SSHSIG" + join(b"refseal", b"", b"sha512", sha512(message).digest())
    return signs(blob, data, signature)


def signs(blob: bytes, data: bytes, signature: bytes, *, is_authority: bool = False) -> bool:
    """An authority may also use RSA with SHA-256, and either `s` of ECDSA."""
    key = split(blob)
    if key[0] in FIDO:
        data = sha256(key[-1]).digest() + signature[-5:] + sha256(data).digest()
        signature = signature[:-5]
    try:
        name, value = split(signature)
        if is_authority and (key[0], name) == (b"ssh-rsa", b"rsa-sha2-256"):
            e, n = map(positive, key[1:])
            rsa.RSAPublicNumbers(e, n).public_key().verify(
                value, data, padding.PKCS1v15(), SHA256()
            )
            return True
        expected = b"rsa-sha2-512" if key[0] == b"ssh-rsa" else key[0]
        is_lenient = is_authority and b"ecdsa" in name
        return name == expected and (check(without_application(key), data, value) or is_lenient)
    except (InvalidSignature, ValueError):
        return False


def check(key: list[bytes], data: bytes, value: bytes) -> bool:
    """Raises if the signature is wrong. Says whether it also keeps the stricter rules."""
    if key[0] == b"ssh-ed25519":
        ed25519.Ed25519PublicKey.from_public_bytes(key[1]).verify(value, data)
        return is_strong(key[1], value)
    if key[0] == b"ssh-rsa":
        e, n = map(positive, key[1:])
        rsa.RSAPublicNumbers(e, n).public_key().verify(value, data, padding.PKCS1v15(), SHA512())
        return e < 2**33 and len(value) == -(-n.bit_length() // 8)
    curve, digest = CURVES[key[1]]
    r, s = map(positive, split(value))
    point = ec.EllipticCurvePublicKey.from_encoded_point(curve, key[2])
    point.verify(utils.encode_dss_signature(r, s), data, ec.ECDSA(digest))
    return s <= curve.group_order // 2
