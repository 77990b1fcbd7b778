"""The section "Frames" of spec/log.md."""

from dataclasses import dataclass
from zlib import crc32

MAGIC = b"refseal log\n"
LONGEST_BODY = 4_194_304


@dataclass
class Frames:
    bodies: list[bytes]
    damaged: bool = False


def head(length: int) -> bytes:
    return length.to_bytes(4) + crc32(length.to_bytes(4)).to_bytes(4)


def mirror(mark: bytes) -> bytes:
    return bytes(byte ^ 0xFF for byte in reversed(mark))


def is_sound(mark: bytes) -> bool:
    length = int.from_bytes(mark[:4])
    return length <= LONGEST_BODY and mark == head(length)


def is_unfinished(data: bytes) -> bool:
    length = int.from_bytes(data[:4].ljust(4, b"\0"))
    foot = data[8 + length :]
    return (
        length <= LONGEST_BODY
        and head(length).startswith(data[:8])
        and mirror(head(length)).startswith(foot)
        and not any(is_sound(mirror(data[at : at + 8])) for at in range(len(data)))
    )


def is_torn(data: bytes, start: int) -> bool:
    written = len(data.rstrip(b"\0"))
    sector = written + -written % 512
    if written <= start or is_unfinished(data[start:]):
        return True
    return sector - written <= 3 and sector <= len(data) and is_unfinished(data[start:sector])


def read_frames(data: bytes) -> Frames:
    """The frames of a file that starts with the magic."""
    frames, start = Frames([]), len(MAGIC)
    while start < len(data):
        mark = data[start : start + 8]
        end = start + 8 + int.from_bytes(mark[:4])
        if not is_sound(mark) or data[end : end + 8] != mirror(mark):
            frames.damaged = not is_torn(data, start)
            break
        frames.bodies.append(data[start + 8 : end])
        start = end + 8
    return frames
