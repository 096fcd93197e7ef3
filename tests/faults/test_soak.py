"""A small run of benchmarks/soak.py."""

import subprocess
import sys

from support import ROOT


def test_under_random_kills_budgets_are_exact_no_hold_is_lost_and_every_reply_is_logged():
    argv = [sys.executable, ROOT / "benchmarks/soak.py", "--events=1500", "--clients=4"]
    done = subprocess.run([*argv, "--kills=3", "--growth=10"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
