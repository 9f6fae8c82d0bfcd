"""The command line of a benchmark script that has several sections."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from benchmarks.inputs import Inputs
from benchmarks.measure import sakin_run


def run_sections(
    description: str, sections: Sequence[Callable], set_up: Callable = lambda inputs, stack: inputs
) -> None:
    """Each section is called with what `set_up` returns."""
    by_name = {section.__name__: section for section in sections}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder with pages/, text/ and language/")
    parser.add_argument("sections", nargs="*", default=list(by_name), help=", ".join(by_name))
    arguments = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        inputs = Inputs(arguments.data.resolve(), Path(scratch))
        sakin_run(inputs.one_page)  # compiles the kernels
        given = set_up(inputs, stack)
        for name in arguments.sections:
            print(f"\n## {name}: {by_name[name].__doc__}")
            by_name[name](given)
