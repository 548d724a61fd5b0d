"""Prints a workbook's visible sheets for workbook.c: for each its name, a newline, its CSV and a form feed.

The arguments are the file and the most MiB that it may unpack to. A failure is the last line of stderr.
"""

import csv
import io
import re
import resource
import sys
import zipfile
from datetime import datetime, timedelta
from pathlib import Path

try:
    import openpyxl
except ImportError:
    sys.exit(f"{sys.executable} lacks openpyxl, which is python3-openpyxl for apt and openpyxl for pip")

MAX_MEMORY_BYTES = 1 << 30
MAX_CPU_SECONDS = 20


def shown(value: object, number_format: str) -> str:
    """A format can hold meaning: 85% is stored as 0.85, and the id 0077 as 77."""
    if isinstance(value, datetime):
        return (value + timedelta(milliseconds=500)).isoformat(" ", "seconds")
    if not isinstance(value, (int, float)):
        return "" if value is None else str(value).replace("_x000D_", "")
    if re.fullmatch(r"[0#,.]+ ?%", number_format):
        return f"{100 * value:.15g}%"
    return f"{value:.15g}".zfill(len(number_format) if re.fullmatch("0+", number_format) else 0)


def sheets_of(path: Path, max_mb: int) -> str:
    too_large = ValueError(f"it unpacks to more than the limit of {max_mb} MiB")
    if sum(part.file_size for part in zipfile.ZipFile(path).infolist()) > max_mb << 20:
        raise too_large
    text = io.StringIO()
    for sheet in openpyxl.load_workbook(path.open("rb"), read_only=True, data_only=True).worksheets:
        if sheet.sheet_state != "visible":
            continue
        sheet.reset_dimensions()  # some programs write a size that is too small
        text.write(f"{sheet.title}\n")
        writer = csv.writer(text)
        for row in sheet.iter_rows():
            writer.writerow(shown(cell.value, cell.number_format or "") for cell in row)
            if text.tell() > max_mb << 20:
                raise too_large
        text.write("\f")
    return text.getvalue()


for kind, most in (resource.RLIMIT_AS, MAX_MEMORY_BYTES), (resource.RLIMIT_CPU, MAX_CPU_SECONDS):
    hard = resource.getrlimit(kind)[1]
    resource.setrlimit(kind, (most if hard == resource.RLIM_INFINITY else min(most, hard),) * 2)
try:
    sys.stdout.buffer.write(sheets_of(Path(sys.argv[1]), int(sys.argv[2])).encode())
except Exception as error:  # a damaged file raises nearly any kind
    sys.exit(" ".join(str(error).split()) or type(error).__name__)
