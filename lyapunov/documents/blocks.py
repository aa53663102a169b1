"""A document, before it has a format. Plain strings are text, which each format escapes; only `Math` is LaTeX."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Math:
    tex: str


Text = Sequence[str | Math]


def say(sentence: str) -> list[str | Math]:
    """One of our own sentences, with its mathematics between dollar signs. A user's text never comes through here."""
    return [Math(part) if i % 2 else part for i, part in enumerate(sentence.split("$")) if part]


def as_text(item: object, limit: int = 400) -> str:
    """Anything of a user's, as one line."""
    line = "".join(c if c.isprintable() else " " for c in str(item))
    return line if len(line) <= limit else line[:limit] + "…"


@dataclass(frozen=True)
class Heading:
    title: str


@dataclass(frozen=True)
class Paragraph:
    text: Text
    lead: Text = ()


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Text]


@dataclass(frozen=True)
class Display:
    """Formulas, each as the pieces of LaTeX between which a line may break. `tags` has a name for each, or none."""

    formulas: Sequence[Sequence[str]]
    tags: Sequence[str] = ()


@dataclass(frozen=True)
class NumberTable:
    header: Sequence[Text]
    rows: Sequence[Sequence[Text]]


@dataclass(frozen=True, eq=False)
class Figure:
    draw: Callable[[str], bytes]  # from a format, "svg" or "pdf"
    description: str  # for a reader who cannot see it
    caption: Text


@dataclass(frozen=True)
class Command:
    """What a reader will paste into a shell or, if `python`, into a program."""

    text: str
    python: bool = False


@dataclass(frozen=True)
class Begin:
    """Opens a "theorem", a "lemma" or a "proof". Only a proof has a `title`, such as "Proof of the lemma"."""

    kind: str
    title: str = ""


@dataclass(frozen=True)
class End:
    kind: str


PlainBlock = Heading | Paragraph | Bullets | Display | NumberTable | Figure | Command
Block = PlainBlock | Begin | End


@dataclass(frozen=True)
class Document:
    title: str
    blocks: Sequence[Block]

    @property
    def figures(self) -> list[Figure]:
        return [block for block in self.blocks if isinstance(block, Figure)]


def paragraph(sentence: str, lead: str = "") -> Paragraph:
    return Paragraph(say(sentence), say(lead))


def environment(kind: str, blocks: Iterable[Block], title: str = "") -> Iterator[Block]:
    yield from (Begin(kind, title), *blocks, End(kind))


def plain(blocks: Iterable[Block]) -> Iterator[PlainBlock]:
    """For a format with no environments and no numbers: their names lead a paragraph, and a tag leads its formula."""
    lead = ""
    for block in blocks:
        if lead and isinstance(block, Paragraph) and not block.lead:
            block = Paragraph(block.text, [lead])
        elif lead:
            yield Paragraph((), [lead])
        lead = f"{block.title or block.kind.capitalize()}." if isinstance(block, Begin) else ""
        if isinstance(block, Display) and block.tags:
            tagged = zip(block.tags, block.formulas, strict=True)
            yield Display([[rf"\mathrm{{{tag}{{:}}}}\quad {first}", *rest] for tag, (first, *rest) in tagged])
        elif not isinstance(block, Begin | End):
            yield block
