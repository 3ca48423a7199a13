"""The benchmark's own instruments."""

import sys
import tempfile
import unittest
from pathlib import Path

from bench.measure import measure
from bench.tool import projected_rate


class Instruments(unittest.TestCase):
    def test_memory_held_by_a_child_counts_and_the_limit_stops_the_tree(self) -> None:
        hold = "import time; held = b'x' * (64 << 20); time.sleep(60)"
        command = ["sh", "-c", '"$0" -c "$1"; true', sys.executable, hold]
        with tempfile.TemporaryDirectory() as folder:
            usage = measure(command, Path(folder), Path(folder) / "log", limit=3)
        self.assertTrue(usage.stopped)
        self.assertGreater(usage.peak_pss_kb, 64 << 10)
        self.assertGreaterEqual(usage.peak_rss_kb, usage.peak_pss_kb)

    def test_a_projection_charges_the_set_up_once(self) -> None:
        self.assertEqual(projected_rate(planned=100, tested=10, set_up=100, elapsed=110), 0.5)
