import re

import pytest

from lyapunov.documents.coq.units import library

ONE, MINUS_ONE = "(whole 1)", "(whole (-1))"
SQUARE = "(FDot InX (VAtom 0) (VAtom 0))"
NEGATED = "(FMul (CInt (-1)) {})"
VALUE = "(FAtom 0)"
# The facts, the claim, the lines of its proof, and whether the checker should accept them.
CHECKS = [
    ("", SQUARE, f"Square {ONE} InX (VAtom 0)", True),
    ("", NEGATED.format(SQUARE), f"Square {MINUS_ONE} InX (VAtom 0)", False),
    ("", SQUARE, f"Square {ONE} InX (VAtom 1)", False),
    ("", SQUARE, f"Square {ONE} InY (VAtom 0)", False),
    ("", f"(FMul CScale {SQUARE})", f"Square {ONE} InX (VAtom 0)", False),
    (f"(false, {VALUE})", VALUE, f"Fact {ONE} 0", True),
    (f"(false, {VALUE})", VALUE, f"Fact {ONE} 1", False),
    (f"(false, {VALUE})", NEGATED.format(VALUE), f"Fact {MINUS_ONE} 0", False),
    (f"(true, {VALUE})", NEGATED.format(VALUE), f"Fact {MINUS_ONE} 0", True),
]


def test_the_checker_accepts_only_sound_lines(coq_errors):
    goals = [
        f"Goal check [{facts}] {claim} [Scaled 0 0 [{lines}]] = {str(sound).lower()}. reflexivity. Qed."
        for facts, claim, lines, sound in CHECKS
    ]
    assert coq_errors("Import ListNotations.", *goals) == ""


def test_the_library_assumes_nothing_and_its_definitions_hold_no_proofs():
    for unit in library().values():
        assert not re.search(r"\b(Admitted|admit|Axiom|Parameter|Conjecture)\b", unit.source), unit.name
        assert unit.definitions == ("Proof." not in unit.source), unit.name
        assert all(library()[name].definitions for name in unit.requires if unit.definitions), unit.name
        assert max(map(len, unit.source.splitlines())) <= 120, unit.name


def test_the_integers_are_asked_for_since_rocq_does_not_load_them_with_the_reals():
    first, *others = library().values()
    assert "ZArith" in first.source.splitlines()[0] and all(unit.requires for unit in others)


@pytest.mark.long
def test_each_file_compiles_with_only_those_that_it_requires(coqc, tmp_path):
    for name, unit in library().items():
        (tmp_path / f"{name}.v").write_text(unit.source, "utf-8")
        result = coqc(tmp_path, "-Q", ".", "Lyapunov", f"{name}.v")
        assert result.returncode == 0, result.stderr
