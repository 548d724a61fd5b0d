"""The program in this package, and the `cudagrade` command that becomes it."""

from __future__ import annotations

import os
import signal
import sys
from pathlib import Path

PROGRAM = Path(__file__).with_name("bin") / "cudagrade"


def environment() -> dict[str, str]:
    """Chooses this Python, and the nvcc of NVIDIA's wheels if it is there, unless the user has chosen."""
    chosen = {"CUDAGRADE_PYTHON": sys.executable, **os.environ}
    for folder in filter(None, sys.path):
        nvcc = Path(folder, "nvidia/cu13/bin/nvcc")
        if nvcc.exists():
            return {"CUDAGRADE_NVCC": str(nvcc), **chosen}
    return chosen


def main() -> None:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execve(PROGRAM, ["cudagrade", *sys.argv[1:]], environment())
