"""Exports a tuned certificate of each built-in method, and times the user's coqc on the whole file."""

import resource
import time

import lyapunov
from lyapunov.documents.coq.compiler import axioms_used, installed_version
from lyapunov.documents.coq.export import END_OF_STATEMENT, coq_source
from lyapunov.methods.registry import BUILT_IN

CONSTANTS = {"L": 1, "mu": "1/10", "n": 1000}
OTHER_CONSTANTS = {"svrg++": {"L": 1, "n": 1000}, "stochastic-agda": {"L": 1, "mu": "1/10", "sigma2": 1}}


def seconds_in_coq() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    print(f"{installed_version()}; seconds of CPU\n")
    print("| method | lines to read | export | Coq |\n| --- | ---: | ---: | ---: |")
    for name in BUILT_IN:
        certificate = lyapunov.certify(name, **OTHER_CONSTANTS.get(name, CONSTANTS))
        began = time.process_time()
        source = coq_source(certificate)
        exporting, began = time.process_time() - began, seconds_in_coq()
        axioms_used(source)
        lines = sum(bool(line.strip()) for line in source.partition(END_OF_STATEMENT)[0].splitlines())
        print(f"| `{name}` | {lines} | {exporting:.1f} | {seconds_in_coq() - began:.0f} |", flush=True)


if __name__ == "__main__":
    main()
