"""What a reader needs to run the computer's part of a proof again."""

import shlex
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from ...certificates.certificate import Certificate
from ...certificates.theorem import Theorem
from ...methods.registry import is_built_in
from ..blocks import Block, Command, Paragraph, as_text


def rechecking(proved: Certificate | Theorem, file: Path | None, own_method: str | None) -> Iterator[Block]:
    """With no `file` that it was read from, the hash is that of the file which it is saved as."""
    file = file if file and file.is_file() else None  # a pipe is empty once it has been read
    name = file.name if file else "theorem.json" if isinstance(proved, Theorem) else "certificate.json"
    digest = sha256(file.read_bytes() if file else proved.file_text().encode()).hexdigest()
    method = [] if is_built_in(proved.checked.claim.method) else ["--method", own_method or "FILE.py:NAME"]
    held = f"The file {as_text(name, 120)} holds this proof. It has" if file else f"Saved as {name}, this proof has"
    text = f"{held} this SHA-256 hash, and this command rechecks every step of it in exact fractions."
    yield Paragraph([text], ["Rechecking."])
    yield Command(digest)
    yield Command(shlex.join(["lyapunov", "verify", f"./{name}" if name.startswith("-") else name, *method]))
