"""Measure accuracy, and rewrite the tables in docs/accuracy.md and docs/gallery.md.

Usage: python -m scripts.accuracy DATA [SECTION...], where DATA is as in docs/contributing.md.
Sections that run together share the faces that they find.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from headturn.parallel import shared_workers
from scripts.accuracy import ablation, enrolment, finding, headline, presets, solidity, tracking
from scripts.accuracy.lab import Lab

SECTIONS = {
    "headline": headline,
    "presets": presets,
    "ablation": ablation,
    "finding": finding,
    "tracking": tracking,
    "solidity": solidity,
    "enrolment": enrolment,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sections", nargs="*", help=f"{', '.join(SECTIONS)}; by default, all")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"there is no section {unknown.pop()}; choose from {', '.join(SECTIONS)}")
    with TemporaryDirectory() as scratch, shared_workers():
        lab = Lab(arguments.data.resolve(), Path(scratch))
        for name in arguments.sections or SECTIONS:
            started_s = time.perf_counter()
            SECTIONS[name].rewrite(lab)
            print(f"{name} took {time.perf_counter() - started_s:.0f} s.\n", flush=True)


if __name__ == "__main__":
    main()
