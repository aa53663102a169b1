"""Files in and out."""

import json
import os
from pathlib import Path
from uuid import uuid4

from ..language.errors import InputError

PathLike = str | os.PathLike[str]
MAX_BYTES = 4_000_000


def read_json(path: PathLike) -> object:
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
    if not content.strip():
        raise InputError(f"{path} is empty")
    try:
        return json.loads(content, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON, or is cut short: {error}") from error


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """A reader would see the first of two values, and the checker the last."""
    found = dict(pairs)
    if len(found) < len(pairs):
        raise ValueError("a key is repeated")
    return found


def require_writable(path: PathLike) -> None:
    """Refuse an output path before any long work."""
    # Path drops a final slash or dot, and would then name a file.
    if os.path.basename(path) in ("", ".", "..") or Path(path).is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if not Path(path).absolute().parent.is_dir():
        raise InputError(f"cannot write {path}: its folder does not exist")


def write_atomically(path: PathLike, content: str | bytes) -> None:
    require_writable(path)
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"cannot write {path}: it is not an ordinary file")
    draft = target.with_name(f".{uuid4().hex}.tmp")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)
