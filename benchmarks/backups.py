"""Times backup and restore against a replay: python -m benchmarks.backups --matches 100000

It fills the empty site that ARENA_DATA_DIR or DATABASE_URL names, then restores over it. Each step
is the real command in a process of its own, so that its peak memory can be read.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ARENA = [sys.executable, "-m", "arena_site"]


def measure(*arguments):
    """Seconds, and peak memory in MB."""
    began = time.perf_counter()
    process = subprocess.Popen([*ARENA, *arguments])
    _pid, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments[0]} failed.")
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def ratings():
    return subprocess.check_output([*ARENA, "export_ratings", "--all"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=100_000)
    matches = parser.parse_args().matches
    generate = [sys.executable, "-m", "benchmarks.large_site", "--matches", str(matches)]
    subprocess.run(generate, check=True)
    before = ratings()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "site.zip")
        steps = {
            "rebuild_ratings": measure("rebuild_ratings"),
            "backup": measure("backup", file),
            "restore": measure("restore", file, "--overwrite"),
        }
        print(f"{matches:,} matches, a file of {file.stat().st_size / 1e6:.1f} MB")
    for name, (seconds, memory) in steps.items():
        ratio = seconds / steps["rebuild_ratings"][0]
        print(f"{name:16} {seconds:7.1f} s {ratio:5.2f} × the replay {memory:6.0f} MB")
    if ratings() != before:
        sys.exit("The restored ratings differ.")


if __name__ == "__main__":
    main()
