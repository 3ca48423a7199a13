"""The benchmark's own instruments."""

import sys
import tempfile
import unittest
from pathlib import Path

from bench.measure import measure
from bench.tool import work_in


class Instruments(unittest.TestCase):
    def test_memory_held_by_a_child_counts(self) -> None:
        hold = "import time; held = b'x' * (64 << 20); time.sleep(2)"
        command = ["sh", "-c", '"$0" -c "$1"; true', sys.executable, hold]
        with tempfile.TemporaryDirectory() as folder:
            usage = measure(command, Path(folder), Path(folder) / "log")
        self.assertGreater(usage.peak_pss_kb, 64 << 10)
        self.assertGreaterEqual(usage.peak_rss_kb, usage.peak_pss_kb)

    def test_only_mutants_for_which_tests_ran_count(self) -> None:
        statuses = ["Killed", "Survived", "Timeout", "NoCoverage", "CompileError", "Ignored"]
        mutants = [
            {"status": status, "location": {"start": {"line": line}}}
            for line, status in enumerate(statuses)
        ]
        work = work_in({"files": {"a.js": {"mutants": mutants}}})
        self.assertEqual((work.tested, work.lines), (3, {("a.js", line) for line in range(5)}))
