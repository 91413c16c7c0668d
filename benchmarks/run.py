"""Runs the benchmarks: `python benchmarks/run.py [AREA ...]`. An area is a module here with `generate_jobs()`."""

import compileall
import importlib
import sys
from pathlib import Path

from timing import print_report

import workings

if __name__ == "__main__":
    compileall.compile_dir(Path(workings.__file__).parent, quiet=1)
    areas = sorted(path.stem for path in Path(__file__).parent.glob("*.py") if path.stem not in ("run", "timing"))
    for area in sys.argv[1:] or areas:
        print(f"\n## {area.capitalize()}\n")
        print_report(importlib.import_module(area).generate_jobs())
