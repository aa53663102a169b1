"""Peak memory and CPU time of reading a 151 MB CSV into a problem, beside the file's size and pandas' own reader."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

# Short numbers are the hard case: as floats they take more room than they did as text.
SHAPES = {"short numbers": (500_000, 46, "%.3f"), "long numbers": (150_000, 50, "%.17g")}
READERS = {
    "load_problem": "import solvers; solvers.load_problem(path)",
    "pandas.read_csv": "import pandas; pandas.read_csv(path).to_numpy(float)",
}
MEASURE = """
import resource, sys
path = sys.argv[1]
{reader}
usage = resource.getrusage(resource.RUSAGE_SELF)
print(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), usage.ru_utime + usage.ru_stime)
"""
BLOCK_ROWS = 10_000


def write(path: Path, rows: int, features: int, number_format: str) -> None:
    rng = np.random.default_rng(0)
    with path.open("w") as file:
        print(*(f"x{j}" for j in range(features)), "label", sep=",", file=file)
        for _ in range(rows // BLOCK_ROWS):
            block = rng.normal(size=(BLOCK_ROWS, features))
            labels = block[:, 0] + rng.logistic(size=BLOCK_ROWS) > 0
            np.savetxt(file, np.column_stack([block, labels]), [number_format] * features + ["%d"], ",")


def main() -> None:
    print("| file | MB | reader | peak MB | peak / size | CPU s |\n| --- | --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data.csv"
        for name, shape in SHAPES.items():
            write(path, *shape)
            size = path.stat().st_size
            for reader, code in READERS.items():
                output = subprocess.check_output([sys.executable, "-c", MEASURE.format(reader=code), path], text=True)
                peak, seconds = map(float, output.split())
                print(
                    f"| {name} | {size / 1e6:.0f} | {reader} | {peak / 1e6:.0f} | {peak / size:.1f} | {seconds:.1f} |"
                )


if __name__ == "__main__":
    main()
