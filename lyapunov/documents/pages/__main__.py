import argparse
from pathlib import Path

from ...certificates.files import write_atomically
from . import pages

parser = argparse.ArgumentParser(description="Write the generated pages of the manual.")
parser.add_argument("folder", type=Path, help="the manual, usually docs")
folder = parser.parse_args().folder
for page, text in pages().items():
    (folder / page).parent.mkdir(parents=True, exist_ok=True)
    write_atomically(folder / page, text)
