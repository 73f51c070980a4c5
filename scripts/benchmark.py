#!/usr/bin/env python3
"""Measures the simulator's speed and memory. It needs no GPU, and a build: scripts/run.sh --version.

With Oclgrind on PATH, it is given the same reduction for comparison.
"""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
LANEWISE = str(ROOT / "build/lanewise")
PAIR = ROOT / "benchmarks/reduce"
ELEMENTS = 1 << 18


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mib: float


def cost_of(command: list[str], cache: str) -> Cost:
    variables = os.environ | {"XDG_CACHE_HOME": cache, "CUDA_VISIBLE_DEVICES": ""}
    start = time.monotonic()
    process = subprocess.Popen(command, cwd=PAIR, env=variables, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{' '.join(command)} failed")
    return Cost(time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def print_row(name: str, command: list[str], repeats: int = 5) -> None:
    """A single run is measured with an empty cache, and several after one that fills it."""
    with tempfile.TemporaryDirectory() as cache:
        if repeats > 1:
            cost_of(command, cache)
        costs = [cost_of(command, cache) for _ in range(repeats)]
    seconds, cpu_seconds, peak_mib = map(statistics.median, zip(*costs))
    print(f"| {name} | {seconds:.2f} s | {cpu_seconds:.2f} s | {peak_mib:.0f} MiB |", flush=True)


def main() -> None:
    print("| Work | Time | CPU time | Peak memory |\n|---|---|---|---|")
    if shutil.which("oclgrind-kernel"):
        checks = ["--num-threads", "1", "--data-races", "--uninitialized"]
        print_row(f"Oclgrind, {ELEMENTS:,} elements", ["oclgrind-kernel", *checks, "reduce.sim"], 1)
    for api, side in (("vulkan", "The shader"), ("cuda", "The kernel")):
        for count in (ELEMENTS, 10 * ELEMENTS, 100 * ELEMENTS):
            flags = ["--device", "sim", "--api", api, "--set", f"n={count}"]
            print_row(f"{side}, {count:,} elements", [LANEWISE, "check", ".", *flags])
    softmax = str(ROOT / "examples/softmax")
    print_row("`check examples/softmax --portability`", [LANEWISE, "check", softmax, "--portability"])
    print_row("`run`, with no GPU and an empty cache", [LANEWISE, "run"], 1)


if __name__ == "__main__":
    main()
