"""Grades a small class, exports it, and runs the command of the export's README.txt with the real compare50.

python tests/export/with_compare50.py CUDAGRADE
"""

import csv
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]

# Its own command would first ask the network for a newer version.
COMPARE50 = "import compare50.__main__ as m; m.check_version = lambda: None; m.main()"

ANOTHER_WAY = """
struct Sums {
    __device__ static float of(float x, float y) { return x + y; }
};
"""


def write_class(folder: Path) -> None:
    """Bo has renamed José's variables. Cy and Di share nothing but the starter."""
    right = (PROJECT / "reference/vector-add.cu").read_text()
    starter = (PROJECT / "exercises/vector-add/starter.cu").read_text()
    for name, text in {
        "José Díaz": ("// Ejercicio de José\n" + right).encode("cp1252"),
        "Bo O'Lee": re.sub(r"\bi\b", "position", right).encode(),
        "Cy": starter.encode(),
        "Di": (starter + ANOTHER_WAY).encode(),
    }.items():
        (folder / name).mkdir(parents=True)
        (folder / name / "vector-add.cu").write_bytes(text)


def reported_pairs(export: Path, command: str, report: str) -> list[set[str]]:
    """The names in each match, best first."""
    program = f"{shlex.quote(sys.executable)} -c {shlex.quote(COMPARE50)}"
    done = subprocess.run(
        command.replace("compare50", program, 1),
        shell=True,
        cwd=export,
        check=True,
        capture_output=True,
        text=True,
    )
    assert "Found 4 submissions" in done.stdout and "Excluded" not in done.stdout, done.stdout
    with (export / "students.csv").open(encoding="utf-8") as index:
        names = {row["folder"]: row["name"] for row in csv.DictReader(index)}
    pages = [page.read_text() for page in sorted((export / report).glob("match_*.html"))]
    return [{name for folder, name in names.items() if folder in page} for page in pages]


def main(cudagrade: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch)
        write_class(top / "class")
        for words in ("grade class --out results --device cpu", "export similarity results --out similar"):
            subprocess.run([cudagrade, *words.split()], cwd=top, check=True, capture_output=True)
        export = top / "similar/vector-add"
        (command,) = re.findall("^compare50 .*", (export / "README.txt").read_text(), re.MULTILINE)
        pairs = reported_pairs(export, command, "compare50-report")
        assert pairs[0] == {"José Díaz", "Bo O'Lee"} and {"Cy", "Di"} not in pairs, pairs
        assert {"Cy", "Di"} in reported_pairs(export, "compare50 submissions/* -o no-starter", "no-starter")


if __name__ == "__main__":
    main(str(Path(sys.argv[1]).resolve()))
