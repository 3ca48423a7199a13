"""Times a command and samples the memory of its process tree. Needs Linux's /proc."""

import contextlib
import os
import signal
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

SAMPLE_SECONDS = 0.2
GRACE_SECONDS = 5


@dataclass
class Usage:
    seconds: float = 0
    peak_pss_kb: int = 0
    """Shared pages are divided among their users, so the sum counts each once."""
    peak_rss_kb: int = 0
    exit_code: int = 0


def measure(command: list[str], folder: Path, log: Path) -> Usage:
    usage = Usage()
    began = time.monotonic()
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    ended = threading.Event()

    def wait() -> None:
        usage.exit_code = process.wait()
        usage.seconds = time.monotonic() - began
        ended.set()

    threading.Thread(target=wait).start()
    tree = {process.pid}
    try:
        while not ended.wait(SAMPLE_SECONDS):
            tree = descendants(tree)
            sizes = [memory_kb(pid) for pid in tree]
            usage.peak_pss_kb = max(usage.peak_pss_kb, sum(pss for pss, _ in sizes))
            usage.peak_rss_kb = max(usage.peak_rss_kb, sum(rss for _, rss in sizes))
    finally:
        # The group is the one made above. Workers left running would slow the next tool.
        for last_word in (signal.SIGTERM, signal.SIGKILL):
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, last_word)
            ended.wait(GRACE_SECONDS)
    return usage


def descendants(known: set[int]) -> set[int]:
    """Those of `known` that still live, and all below them. An orphan stays in the tree."""
    parents = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError, IndexError):
            parents[int(name)] = int(
                Path(f"/proc/{name}/stat").read_bytes().rsplit(b")", 1)[1].split()[1]
            )
    tree = known & parents.keys()
    while children := {pid for pid, parent in parents.items() if parent in tree} - tree:
        tree |= children
    return tree


def memory_kb(pid: int) -> tuple[int, int]:
    """PSS and RSS; both are 0 for a process that has just ended."""
    try:
        rows = map(str.split, Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines())
    except OSError:
        return 0, 0
    sizes = {row[0]: row[1] for row in rows}
    return int(sizes.get("Pss:", 0)), int(sizes.get("Rss:", 0))
