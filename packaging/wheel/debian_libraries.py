"""Gets the libraries that a build lacks from Debian's or Ubuntu's packages, without installing them."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from pathlib import Path

# pkg-config's name, and the package's
PACKAGES = {
    "glib-2.0": "libglib2.0-dev",
    "libarchive": "libarchive-dev",
    "libcjson": "libcjson-dev",
    "libdw": "libdw-dev",
    "libmagic": "libmagic-dev",
    "libmicrohttpd": "libmicrohttpd-dev",
    "libseccomp": "libseccomp-dev",
    "md4c": "libmd4c-dev",
    "md4c-html": "libmd4c-html0-dev",
}
LIBRARIES = "lib/x86_64-linux-gnu"


def missing_packages() -> list[str]:
    if not shutil.which("pkg-config"):
        return ["pkgconf", *PACKAGES.values()]
    return [
        package for name, package in PACKAGES.items() if subprocess.call(["pkg-config", "--exists", name])
    ]


def download(packages: list[str], work: Path) -> list[Path]:
    """apt works out what else this system lacks, and keeps all its state in `work`."""
    for folder in ("lists", "archives"):
        (work / folder / "partial").mkdir(parents=True)
    apt = ["apt-get", "-qq", f"-oDir::State::lists={work}/lists", f"-oDir::Cache={work}"]
    apt += ["-oDebug::NoLocking=1", f"-oDir::State::extended_states={work}/states"]
    subprocess.call([*apt, "update"])  # one unreachable source fails it, and does no harm
    subprocess.run([*apt, "install", "--download-only", "--no-install-recommends", *packages], check=True)
    return sorted((work / "archives").glob("*.deb"))


def relocate(root: Path) -> None:
    """The packages expect to lie at /, beside those that are installed."""
    for link in (root / "usr" / LIBRARIES).glob("*.so"):
        if not link.exists():
            target = Path("/usr", LIBRARIES, link.readlink())
            unpacked = root / target.relative_to("/")
            link.unlink()
            link.symlink_to(unpacked if unpacked.exists() else target)
    for description in root.glob("usr/**/pkgconfig/*.pc"):
        if not description.is_symlink():
            description.write_text(re.sub(r"(?<==)/usr\b", f"{root}/usr", description.read_text()))


def provide_libraries(work: Path) -> dict[str, str]:
    """Returns the environment variables that let the build find them."""
    packages = missing_packages()
    if not packages:
        return {}
    if not shutil.which("apt-get"):
        raise SystemExit(f"Install a cudagrade wheel, or this system's equivalents of: {' '.join(packages)}")
    root = work / "root"
    for package in download(packages, work):
        subprocess.run(["dpkg-deb", "--extract", package, root], check=True)
    relocate(root)
    paths = {
        "PATH": [root / "usr/bin"],
        "PKG_CONFIG_PATH": [root / "usr" / LIBRARIES / "pkgconfig", root / "usr/share/pkgconfig"],
        "LD_LIBRARY_PATH": [root / "usr" / LIBRARIES, root / LIBRARIES],
        "CPATH": [root / "usr/include", root / "usr/include/x86_64-linux-gnu"],
    }
    found = {name: ":".join(filter(None, [*map(str, ours), os.getenv(name)])) for name, ours in paths.items()}
    return {**found, "PKG_CONFIG": shutil.which("pkg-config") or str(root / "usr/bin/pkgconf")}
