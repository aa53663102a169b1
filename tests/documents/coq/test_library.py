import re

import pytest

from lyapunov.documents.coq.units import library

ONE, MINUS_ONE, X = "(CInt 1)", "(CInt (-1))", "(CVar 0)"
SQUARE = "(FDot InX (VAtom 0) (VAtom 0))"
NEGATED = "(FMul (CInt (-1)) {})"
VALUE = "(FAtom 0)"
UNIT = "Between false (CInt 0) true (CInt 1)"  # 0 < x ≤ 1


def square(weight=ONE, block="InX", atom=0):
    return f"Squares {weight} {block} [VAtom {atom}] [(O, O, {ONE})]"


def form(middle):
    """‖u‖² + middle·⟨u, v⟩ + ‖v‖², as a claim and as a line."""
    claim = f"(FAdd {SQUARE} (FAdd (FMul {middle} (FDot InX (VAtom 0) (VAtom 1))) (FDot InX (VAtom 1) (VAtom 1))))"
    return claim, f"Squares {ONE} InX [VAtom 0; VAtom 1] [(O, O, {ONE}); (O, 1%nat, {middle}); (1%nat, 1%nat, {ONE})]"


# The range, the facts, the claim, the lines of its proof, and whether the checker should accept them.
CHECKS = [
    ("", "", SQUARE, square(), True),
    ("", "", NEGATED.format(SQUARE), square(MINUS_ONE), False),
    ("", "", SQUARE, square(atom=1), False),
    ("", "", SQUARE, square(block="InY"), False),
    (UNIT, "", f"(FMul {X} {SQUARE})", square(), False),
    (UNIT, "", f"(FMul {X} {SQUARE})", square(X), True),
    ("", "", f"(FMul {X} {SQUARE})", square(X), False),
    (UNIT, "", *form(f"(CMul (CInt 2) {X})"), True),
    (UNIT, "", *form(f"(CMul (CRat (201 # 100)) {X})"), False),
    ("Above true (CInt 0)", "", *form(X), False),
    ("", f"(false, {VALUE})", VALUE, f"Fact {ONE} 0", True),
    ("", f"(false, {VALUE})", VALUE, f"Fact {ONE} 1", False),
    ("", f"(false, {VALUE})", NEGATED.format(VALUE), f"Fact {MINUS_ONE} 0", False),
    ("", f"(true, {VALUE})", NEGATED.format(VALUE), f"Fact {MINUS_ONE} 0", True),
]
DIP = f"(CPow (CSub (CMul (CInt 3) {X}) {ONE}) 2)"  # zero at 1/3, so only halving shows a sign near it
# The range, whether zero is allowed, the number, and whether it has that sign.
SIGNS = [
    (UNIT, False, X, True),
    (UNIT.replace("false", "true"), False, X, False),
    (UNIT, True, f"(CSub {ONE} {X})", True),
    (UNIT, False, f"(CSub {ONE} {X})", False),
    (UNIT, False, f"(CAdd {DIP} (CRat (1 # 1000)))", True),
    (UNIT, True, f"(CSub {DIP} (CRat (1 # 1000)))", False),
    (f"Inverse {X}; Above true {ONE}", True, f"(CSub {ONE} (CVar 1))", True),
    (f"Inverse {X}; Above false (CInt 0)", True, f"(CSub {ONE} (CVar 1))", False),
]


def test_the_checker_accepts_only_sound_lines_and_signs(coq_errors):
    tests = [(f"check [{box}] [{facts}] {claim} [{lines}]", sound) for box, facts, claim, lines, sound in CHECKS]
    tests += [(f"has_sign [{box}] {str(zero).lower()} {number}", sound) for box, zero, number, sound in SIGNS]
    tests += [
        (f"divisors_positive [Inverse {X}; Above {str(zero).lower()} (CInt 0)]", not zero) for zero in (True, False)
    ]
    goals = [f"Goal {test} = {str(sound).lower()}. vm_compute; reflexivity. Qed." for test, sound in tests]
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
