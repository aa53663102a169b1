from pathlib import Path

import pytest

from lyapunov import InputError
from lyapunov.documents.derivation.pages import pages, refuted

DOCS = Path(__file__).parents[2] / "docs"


def test_no_generated_page_is_stale():
    stale = [page for page, text in pages().items() if (DOCS / page).read_text(encoding="utf-8") != text]
    assert not stale, "run: python -m lyapunov.documents.derivation.pages docs"


def test_a_case_that_refutes_nothing_is_not_published(monkeypatch):
    harmless = refuted._game("1 0 1; 1 0 1", "1 1 1/1000 9/10 1/10 10 100 2 0", (0, 0, 0, 0))
    monkeypatch.setitem(refuted._CASES, "phi1-factor", harmless)
    with pytest.raises(InputError, match="phi1-factor is not shown"):
        next(refuted.misprints())
