#!/usr/bin/env python3
"""Builds a source archive, and an npm package and a wheel that carry this machine's binary."""

import argparse
import base64
import hashlib
import io
import json
import platform
import re
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NOTICES = ["README.md", "LICENSE-APACHE", "LICENSE-MIT"]
VIEWER = "crates/report/assets/viewer"
MACHINES = ["x86_64", "aarch64"]
# A shell, unlike Node, hands its process over, and with it every signal.
LAUNCHER = """\
#!/bin/sh
if [ "$(uname -sm)" != "Linux {machine}" ]; then
  echo "This package of incisor runs on Linux {machine} only. Here, use cargo install." >&2
  exit 3
fi
exec "$(dirname "$(readlink -f "$0")")/../linux-{machine}/incisor" "$@"
"""

Files = dict[str, bytes]


@dataclass(frozen=True)
class Release:
    version: str
    licence: str
    summary: str
    binary: bytes

    @property
    def name(self) -> str:
        return f"incisor-{self.version}"


def read_release(binary: Path) -> Release:
    package = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]
    summary = tomllib.loads((ROOT / "crates/cli/Cargo.toml").read_text())["package"]["description"]
    return Release(package["version"], package["license"], summary, binary.read_bytes())


def notices() -> Files:
    own = {name: (ROOT / name).read_bytes() for name in NOTICES}
    embedded = ["LICENSE", "NOTICE"]
    return own | {f"{name}-viewer": (ROOT / VIEWER / name).read_bytes() for name in embedded}


def mode_of(name: str) -> int:
    return 0o755 if name.endswith("/incisor") else 0o644


def tarball(folder: str, files: Files) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=6) as archive:
        for name, content in sorted(files.items()):
            entry = tarfile.TarInfo(f"{folder}/{name}")
            entry.size, entry.mode = len(content), mode_of(name)
            entry.mtime = int((ROOT / "Cargo.toml").stat().st_mtime)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def source_archive(release: Release) -> Files:
    wanted = ["Cargo.toml", "Cargo.lock", "crates", *NOTICES]
    listed = subprocess.check_output(["git", "ls-files", "-z", *wanted], cwd=ROOT, text=True)
    files = {name: (ROOT / name).read_bytes() for name in listed.split("\0") if name}
    return {f"{release.name}-source.tar.gz": tarball(release.name, files)}


def npm_package(release: Release) -> Files:
    """It installs on any platform, and only its command says where it runs.

    An optional package for the binary would need a registry: Yarn seeks even a bundled one there.
    """
    manifest = {
        "name": "incisor",
        "version": release.version,
        "description": release.summary,
        "license": release.licence,
        "bin": {"incisor": "bin/incisor"},
    }
    own = {
        "package.json": json.dumps(manifest, indent=2).encode(),
        "bin/incisor": LAUNCHER.format(machine=platform.machine()).encode(),
        f"linux-{platform.machine()}/incisor": release.binary,
    }
    return {f"{release.name}.tgz": tarball("package", notices() | own)}


def wheel(release: Release) -> Files:
    glibc = max(int(minor) for minor in re.findall(rb"GLIBC_2\.(\d+)", release.binary))
    tag = f"py3-none-manylinux_2_{glibc}_{platform.machine()}"
    info = f"{release.name}.dist-info"
    files = {f"{info}/licenses/{name}": content for name, content in notices().items()} | {
        f"{release.name}.data/scripts/incisor": release.binary,
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode(),
        f"{info}/METADATA": (
            f"Metadata-Version: 2.4\nName: incisor\nVersion: {release.version}\n"
            f"Summary: {release.summary}\nLicense-Expression: {release.licence}\n"
        ).encode(),
    }
    rows = [f"{name},sha256={digest(content)},{len(content)}\n" for name, content in files.items()]
    files[f"{info}/RECORD"] = "".join([*rows, f"{info}/RECORD,,\n"]).encode()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100000 | mode_of(name)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return {f"{release.name}-{tag}.whl": buffer.getvalue()}


def digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()


def build() -> Path:
    command = ["cargo", "build", "--release", "--locked", "--package=incisor"]
    command.append("--message-format=json-render-diagnostics")
    messages = map(json.loads, subprocess.check_output(command, cwd=ROOT).splitlines())
    return Path(next(it["executable"] for it in messages if it.get("executable")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="pack this binary, and build none")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="default: dist")
    args = parser.parse_args()
    if platform.libc_ver()[0] != "glibc" or platform.machine() not in MACHINES:
        sys.exit("The packages are for Linux with glibc. Elsewhere, use `cargo install`.")
    try:
        release = read_release(args.binary or build())
        args.out.mkdir(parents=True, exist_ok=True)
        for name, content in (
            source_archive(release) | npm_package(release) | wheel(release)
        ).items():
            unfinished = args.out / f".{name}"
            unfinished.write_bytes(content)
            print(unfinished.replace(args.out / name))
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Cannot build the packages: {error}")


if __name__ == "__main__":
    main()
