"""Runs the suites in this folder, and prints each one's rows as a Markdown table."""

import argparse
import importlib
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
SUITES = sorted(path.stem for path in HERE.glob("*.py") if "\ndef rows(" in path.read_text("utf-8"))
VERDICTS = {True: "met", False: "missed", None: ""}


def print_table(suite, quick):
    print(f"\n## {suite}\n\n| What | Measured | Target | |\n|---|---|---|---|", flush=True)
    for row in importlib.import_module(suite).rows(quick):
        print(f"| {row.name} | {row.measured} | {row.target} | {VERDICTS[row.met]} |", flush=True)


def main():
    parser = argparse.ArgumentParser(prog="tools/benchmark")
    parser.add_argument("suites", nargs="*", help=", ".join(SUITES))
    parser.add_argument("--quick", action="store_true", help="use small inputs")
    arguments = parser.parse_args()
    suites = arguments.suites or SUITES
    for unknown in set(suites) - set(SUITES):
        parser.error(f"there is no suite {unknown}; choose from {', '.join(SUITES)}")
    if len(suites) == 1:
        return print_table(suites[0], arguments.quick)
    # A process for each, so that no suite inherits another's heap.
    flags = ["--quick"] * arguments.quick
    return max(subprocess.call([sys.executable, HERE, suite, *flags]) for suite in suites)


if __name__ == "__main__":
    sys.exit(main())
