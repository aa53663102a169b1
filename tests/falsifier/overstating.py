"""A check that several test files share."""

import json
from fractions import Fraction

import lyapunov
from lyapunov.checker.reading import FORMAT


def assert_stands_until_overstated(certificate, field, by, cases=12):
    """Returns the counterexample to the certificate with that field scaled, once it has been replayed."""
    own, document = certificate.checked.claim.method, certificate.to_json()
    honest = lyapunov.falsify(certificate, cases=cases)
    assert (honest.status, honest.cases) == ("not refuted", cases), str(honest)
    document["guarantee"][field] = str(Fraction(document["guarantee"][field]) * Fraction(by))
    found = lyapunov.falsify(document, method=own, cases=100).counterexample
    saved = json.loads(json.dumps(found.to_json()))
    assert saved["format"] == FORMAT
    assert lyapunov.falsify(saved, method=own).counterexample.sides == found.sides
    return found
