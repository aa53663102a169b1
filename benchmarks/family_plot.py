"""AGDA, stochastic AGDA and VR-AGDA at their certified steps on one data set, in docs/images/family.png.

Run it with `python benchmarks/family_plot.py`.
"""

from pathlib import Path

import lyapunov
from lyapunov.documents.plots import BLUE, GREEN, ORANGE, PURPLE, new_axes, save_figure

IMAGE = Path(__file__).parent.parent / "docs" / "images" / "family.png"
# Without the six correlated blood tests, the stochastic methods reach their floor within the budget.
DATA = {"drop": ["s1", "s2", "s3", "s4", "s5", "s6"]}
EPS, PASSES = 1e-18, 120
CURVES = (
    ("AGDA: a linear rate", GREEN, "agda", None),
    ("stochastic AGDA, constant steps: a floor", ORANGE, "stochastic-agda", "constant"),
    ("stochastic AGDA, diminishing steps: 1/k", PURPLE, "stochastic-agda", "diminishing"),
    ("VR-AGDA: a linear rate", BLUE, "vr-agda", None),
)


def main() -> None:
    title = "Certified steps on the diabetes data (age, sex, bmi, bp)"
    figure, axes = new_axes(title, "passes over the data", "A + B, mean over seeds")
    for label, colour, method, variant in CURVES:
        run = lyapunov.run(method, variant=variant, eps=EPS, budget=PASSES, seeds=32, **DATA)
        print(f"{label}: {run.verdict}: {run.reason}")
        axes.plot(run.passes, run.quantity, color=colour, label=label)
    axes.set(xlim=(0, PASSES), ylim=(1e-12, 1e3))
    axes.legend(frameon=False, loc="upper right", fontsize=9)
    save_figure(figure, IMAGE)


if __name__ == "__main__":
    main()
