"""The checksum that identifies generated files.

Each output embeds a checksum of its own content. It is therefore recognised in any copy or clone without a manifest,
and an edited file no longer counts as generated, so it is never overwritten.
"""

import hashlib
import re
from pathlib import Path

CHECKSUM_PLACEHOLDER = "workings:" + "0" * 16
GENERATED_FILE_NOTICE = f"Written by workings build. Edit the sheet file, not this one. {CHECKSUM_PLACEHOLDER}"

_CHECKSUM_FIELD = re.compile(rb"workings:[0-9a-f]{16}")


def insert_checksum(content: bytes) -> bytes:
    """Return `content` with each `CHECKSUM_PLACEHOLDER` replaced by its checksum."""
    return content.replace(CHECKSUM_PLACEHOLDER.encode(), b"workings:" + compute_checksum(content))


def compute_checksum(content: bytes) -> bytes:
    """Return the checksum of `content`, ignoring its checksum fields and the line endings that Git may convert."""
    return hashlib.sha256(_CHECKSUM_FIELD.sub(b"", content).replace(b"\r\n", b"\n")).hexdigest()[:16].encode()


def is_generated_file(path: Path) -> bool:
    content = read_content(path)
    return b"workings:" + compute_checksum(content) in content


def read_content(path: Path) -> bytes:
    """Return the bytes of `path`, or `b""` if it is absent, a directory or unreadable."""
    try:
        return path.read_bytes()
    except OSError:
        return b""
