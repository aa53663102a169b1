"""A Python-Markdown extension that turns the manual's TeX into MathML as the site is built, so no script is fetched."""

import re
from html import unescape

from markdown import Extension, Markdown
from markdown.inlinepatterns import InlineProcessor
from markdown.preprocessors import Preprocessor

from .html import display, mathml

_DISPLAY = re.compile(r"^\$\$(.+?)\$\$$", re.DOTALL | re.MULTILINE)
_ALIGNMENT = re.compile(r"\\(?:begin|end)\{aligned\}|(?<!\\)&")
# As on GitHub, no space just inside a dollar sign and no digit after the last, so that prices stay text.
_INLINE = r"(?<![\\$])\$(?![\s$])([^$]+?)(?<!\s)\$(?!\d)"


class _Displays(Preprocessor):
    def run(self, lines: list[str]) -> list[str]:
        return _DISPLAY.sub(self._convert, "\n".join(lines)).split("\n")

    def _convert(self, found: re.Match[str]) -> str:
        return self.md.htmlStash.store(display(_ALIGNMENT.sub("", found[1]).split(r"\\")))


class _Inlines(InlineProcessor):
    def handleMatch(self, found: re.Match[str], data: str) -> tuple[str, int, int]:
        return self.md.htmlStash.store(mathml(unescape(found[1]))), found.start(), found.end()


class MathML(Extension):
    def extendMarkdown(self, md: Markdown) -> None:
        # After fenced and inline code have been set aside, and before backslashes are read as escapes.
        md.preprocessors.register(_Displays(md), "displayed_tex", 22)
        md.inlinePatterns.register(_Inlines(_INLINE, md), "inline_tex", 185)


makeExtension = MathML
