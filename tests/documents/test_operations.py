"""An operation is printed by its shape, whatever its operator. One that is not understood is refused."""

import re
from enum import Enum
from fractions import Fraction

import pytest

import lyapunov
from lyapunov import InputError, Point, Step
from lyapunov.documents.coq import coq_source
from lyapunov.documents.printer.atoms import written_out
from lyapunov.documents.printer.names import unmarked
from lyapunov.documents.printer.oracle import PrintingOracle
from lyapunov.kernel.trace import Trace
from lyapunov.language.oracle import F, Operator, Shape

SIDEWAYS = Enum("Unknown", {"SIDEWAYS": "sideways"}).SIDEWAYS
ROUNDING = Operator("R", drawn="rounding")
BARRIER = Operator("b", backward="barrier-slope", value="barrier-gap")


@lyapunov.method(x=Point(), eta=Step())
def rounded_barrier(f, x, eta):
    return {"x": f.backward(BARRIER, "x", x - eta * f.sample().apply(ROUNDING, "x", (f.grad(x),)), eta)}


def test_operators_that_the_documents_have_never_met():
    trace = Trace(rounded_barrier, {"eta": Fraction(1)}, operators=(F, BARRIER, ROUNDING))
    f, (pair,) = PrintingOracle(trace), trace.space.pairs.values()

    def plain(vector):
        return re.sub(r"[\s{}]", "", unmarked(vector.tex))

    assert plain(written_out(f, trace.points["x+"])) == "x-R_i(x')-b'(x^+)"
    assert plain(written_out(f, trace.points["x'"])) == r"\nablaf(x)"
    assert plain(f.backward(BARRIER, "x", f.point("x"), pair.step)) == r"\mathrmprox_b\,(x)"
    (gap,) = trace.space.gap(BARRIER, trace.points["x"]).terms
    assert plain(f.value(gap)) == "D_b(x)"


def with_gradients_changed(monkeypatch, module, **change):
    def changed(claim, *_):
        (path,) = claim.step.paths
        operations = tuple(o._replace(**change) if o.is_gradient else o for o in path.operations)
        return claim.step._replace(paths=(path._replace(operations=operations),))

    monkeypatch.setattr(f"lyapunov.documents.{module}.step_in_symbols", changed)


def test_a_derivation_refuses_an_unknown_shape(certified, monkeypatch):
    with_gradients_changed(monkeypatch, "derivation.algorithm", shape=SIDEWAYS)
    with pytest.raises(InputError, match="sideways operation of f"):
        lyapunov.derive(certified("gd-short"))


@pytest.mark.parametrize("change", [{"shape": SIDEWAYS}, {"shape": Shape.BACKWARD}, {"operator": ROUNDING}], ids=str)
def test_coq_refuses_an_operation_that_its_library_lacks(change, certified, monkeypatch):
    with_gradients_changed(monkeypatch, "coq.update", **change)
    with pytest.raises(InputError, match=r"does not cover a .* operation of"):
        coq_source(certified("gd-short"))


def test_a_vector_of_an_unknown_kind_is_not_printed():
    trace = Trace(rounded_barrier, {"eta": Fraction(1)}, operators=(F, BARRIER, ROUNDING))
    with pytest.raises(InputError, match="of the kind 'curl'"):
        written_out(PrintingOracle(trace), trace.space.atom("curl", "x"))
