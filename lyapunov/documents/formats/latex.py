"""LaTeX as a fragment for a paper, or as a file that compiles alone; and the PDF that it gives."""

import re
import shutil
import subprocess
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from ...language.errors import InputError
from ..blocks import (
    Begin,
    Block,
    Bullets,
    Command,
    Display,
    Document,
    End,
    Figure,
    Heading,
    Math,
    NumberTable,
    Paragraph,
    Text,
)
from ..printer.formulas import display_rows
from ..printer.names import SIGNS
from .commands import pasteable_lines

SECONDS = 120
_LONG_WORD = 24
_ROWS_KEPT_TOGETHER, _ROWS_OF_A_TABLE = 6, 36
_SPECIAL = {c: "\\" + c for c in "#$%&_{}"} | {
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "`": r"\`{}", "ß": r"\ss{}", "ø": r"\o{}",
    "Ł": r"\L{}",
    "–": r"\textendash{}", "—": r"\textemdash{}", "’": "'", "°": r"$^{\circ}$",
}  # fmt: skip
_TYPEWRITTEN = {" ": r"\ ", "'": r"\textquotesingle", "`": r"\textasciigrave"}
_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\usepackage{amsmath,amssymb,amsthm,graphicx}
\addtolength{\topmargin}{-2cm}
\addtolength{\textheight}{4cm}
\addtolength{\oddsidemargin}{-2cm}
\addtolength{\textwidth}{4cm}
\begin{document}
% To use this as an appendix, copy from here to "end of the appendix".
"""
_OPENING = r"""% This needs amsmath, amssymb and amsthm, and graphicx for any plot.
\ifcsname theorem\endcsname\else\newtheorem{theorem}{Theorem}\fi
\ifcsname lemma\endcsname\else\newtheorem{lemma}{Lemma}\fi
\begingroup
\allowdisplaybreaks
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.4\baselineskip}
\setlength{\emergencystretch}{3em}
\setlength{\abovedisplayskip}{0.4\baselineskip plus 2pt}
\setlength{\belowdisplayskip}{\abovedisplayskip}
"""
_BULLETS = r"\vspace{-\parskip}\begin{itemize}\setlength{\itemsep}{0pt}\setlength{\parskip}{0pt}"
_ENDING = "% end of the appendix\n\\end{document}\n"


def escape(text: str) -> str:
    """A long word may break anywhere. A character that pdflatex has no glyph for is shown as its code point."""
    words = [
        (r"\allowbreak{}" if len(word) > _LONG_WORD else "").join(map(_character, word)) for word in text.split(" ")
    ]
    # The hyphens of a flag are no dash, and no place for a break. TeX would join -{}- again when it hyphenates.
    joined = " ".join(words).replace("--", r"\mbox{-}\mbox{-}")
    # TeX curls every ' into a closing quote, which is right only for an apostrophe.
    return re.sub(r"(?<!\w)'|'(?!\w)", r"\\textquotesingle{}", joined)


def _typewritten(line: str) -> str:
    """Each sign in a box of its own, so that no two form a ligature."""
    cells = (_TYPEWRITTEN.get(c) or _character(c) for c in line)
    return r"\mbox{\ttfamily\small " + "".join(cell if cell.isalnum() else rf"\mbox{{{cell}}}" for cell in cells) + "}"


def _character(c: str) -> str:
    if c in _SPECIAL or c in SIGNS:
        return _SPECIAL.get(c) or f"${SIGNS[c]}${{}}"
    accented_latin = ord(c) < 0x180 and unicodedata.normalize("NFD", c)[0].isascii()
    return c if accented_latin and c.isprintable() else f"{{[}}U+{ord(c):04X}{{]}}"


def latex_source(document: Document, files: Mapping[Figure, str], name: str = "derivation") -> str:
    return _PREAMBLE + latex_fragment(document, files, name) + _ENDING


def latex_fragment(document: Document, files: Mapping[Figure, str], name: str) -> str:
    """Each label begins with the `name`, so that a paper can take several. A figure that has no file is left out."""
    labels = _Labels(name)
    blocks = [block for block in document.blocks if not isinstance(block, Figure) or block in files]
    written = [_block(block, files, labels) for block in blocks]
    # A blank line would part the name of an environment from its first words.
    opens = [False, *(isinstance(block, Begin) for block in blocks)]
    body = "\n".join(text.lstrip() if is_first else text for text, is_first in zip(written, opens, strict=False))
    # TeX drops the braces around an accented letter, so that a subscript after them would be its second.
    body = re.sub(r"\{(?=\\(hat|tilde|bar)\{[^{}]*(\{[^{}]*\})?\}_)", "{{}", body)
    return f"{_OPENING}\\section{{{escape(document.title)}}}\n{body}\n\\endgroup\n"


class _Labels:
    """Such as name:theorem, name:F1 and name:eq. From its second use on, a label has a count."""

    def __init__(self, name: str) -> None:
        self._name, self._uses = name, Counter[str]()

    def next(self, kind: str) -> str:
        self._uses[kind] += 1
        return rf"\label{{{self._name}:{kind}{f'-{self._uses[kind]}' if self._uses[kind] > 1 else ''}}}"


def _numbered(display: Display, labels: _Labels) -> str:
    """A formula with a tag shows that, and any other display has one number. A short formula stays on one page."""
    groups = [[formula] for formula in display.formulas] if display.tags else [list(display.formulas)]
    rows = []
    for formulas, tag in zip(groups, display.tags or [""], strict=True):
        *first, last = display_rows(formulas)
        rows += [rf"&{row} \notag" for row in first]
        rows.append(f"&{last} " + (rf"\tag{{{tag}}}" if tag else "") + labels.next(tag or "eq"))
    body, *others = rows
    for row in others:
        is_held = row.startswith(r"&\qquad") and len(rows) <= _ROWS_KEPT_TOGETHER
        body += (" \\\\*\n" if is_held else " \\\\\n") + row
    return f"\\begin{{align}}\n{body}\n\\end{{align}}"


def _tables(table: NumberTable) -> Iterator[str]:
    """A long one is cut into pieces that each fit a page."""
    header, *rows = (" & ".join(map(_inline, row)) + r" \\" for row in (table.header, *table.rows))
    for start in range(0, len(rows), _ROWS_OF_A_TABLE):
        yield rf"\begin{{center}}\begin{{tabular}}{{{'r' * len(table.header)}}}"
        yield from (header, r"\hline\noalign{\smallskip}", *rows[start : start + _ROWS_OF_A_TABLE])
        yield r"\end{tabular}\end{center}"


def _inline(text: Text) -> str:
    return "".join(rf"\({part.tex.strip()}\)" if isinstance(part, Math) else escape(part) for part in text)


def _block(block: Block, files: Mapping[Figure, str], labels: _Labels) -> str:
    match block:
        case Begin("proof", title):
            return "\n\\begin{proof}" + (f"[{escape(title)}]" if title else "")
        case Begin(kind):
            return f"\n\\begin{{{kind}}}{labels.next(kind)}"
        case End(kind):
            return f"\\end{{{kind}}}"
        case Heading(title):
            return f"\n\\subsection{{{escape(title)}}}"
        case Paragraph(text, lead):
            return "\n" + (rf"{{\bfseries\boldmath {_inline(lead)}}} " if lead else "") + _inline(text)
        case Bullets(items):
            return "\n".join([_BULLETS, *(rf"\item {_inline(item)}" for item in items), r"\end{itemize}"])
        case Command():
            return "\n" + "\\\\*\n".join(map(_typewritten, pasteable_lines(block)))
        case Display():
            return _numbered(block, labels)
        case NumberTable():
            return "\n".join(_tables(block))
    image = rf"\includegraphics[width=\linewidth,height=0.85\textheight,keepaspectratio]{{{files[block]}}}"
    return f"\n\\begin{{minipage}}{{\\linewidth}}\\centering\n{image}\n\n{_inline(block.caption)}\n\\end{{minipage}}"


def require_pdflatex() -> str:
    program = shutil.which("pdflatex")
    if program is None:
        raise InputError("a PDF needs pdflatex, which is not on the PATH; install TeX, or write .tex or .html instead")
    return program


def pdf_bytes(document: Document) -> bytes:
    command = [require_pdflatex(), "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "derivation.tex"]
    with TemporaryDirectory() as name:
        folder = Path(name)
        files = {figure: f"figure{i}.pdf" for i, figure in enumerate(document.figures)}
        (folder / "derivation.tex").write_text(latex_source(document, files), encoding="utf-8")
        for figure, file in files.items():
            (folder / file).write_bytes(figure.draw("pdf"))
        try:
            run = subprocess.run(command, cwd=folder, capture_output=True, timeout=SECONDS, stdin=subprocess.DEVNULL)
        except subprocess.TimeoutExpired:
            raise InputError(f"pdflatex took more than {SECONDS} seconds; write .tex instead") from None
        if run.returncode:
            log = run.stdout.decode(errors="replace").splitlines()
            cause = next((line[2:] for line in log if line.startswith("! ")), "it gave no reason")
            raise InputError(f"pdflatex failed ({cause}); write .tex to see the source")
        return (folder / "derivation.pdf").read_bytes()
