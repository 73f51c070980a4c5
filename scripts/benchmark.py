#!/usr/bin/env python3
"""Measures the simulator's speed and memory. It needs no GPU, and a build: scripts/run.sh --version."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
PAIRS = ("sgemm", "nbody", "softmax-f16", "histogram")
SIDES = {"cuda": "kernel", "vulkan": "shader"}
ALL_CORES = sorted(os.sched_getaffinity(0))


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mib: float


def cost_of(command: list[str], cores: int) -> Cost:
    start = time.monotonic()
    process = subprocess.Popen(
        ["taskset", "--cpu-list", ",".join(map(str, ALL_CORES[:cores])), *command],
        env=os.environ | {"CUDA_VISIBLE_DEVICES": ""},
        stdout=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{' '.join(command)} failed")
    return Cost(time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def median_cost(command: list[str], repeats: int, cores: int) -> Cost:
    costs = [cost_of(command, cores) for _ in range(repeats)]
    return Cost(*[statistics.median(cost[part] for cost in costs) for part in range(3)])


def measure(program: str, pair: str, api: str, repeats: int, cores: int, *flags: str) -> Cost:
    """The median of runs that follow one which fills the cache, and shows that every block runs."""
    command = [program, "check", str(ROOT / "benchmarks" / pair), "--device", "sim", "--api", api, *flags]
    if b"--search" in subprocess.check_output([program, "check", "--help"]):  # An older build has none.
        command += ["--search", "0"]
    with tempfile.TemporaryDirectory() as folder:
        cost_of([*command, "--json", f"{folder}/results.json"], len(ALL_CORES))
        coverage = json.loads(Path(folder, "results.json").read_text())["results"][0].get("coverage")
    if coverage and coverage["blocks_run"] < coverage["blocks"]:
        raise SystemExit(f"{' '.join(command)} ran only a sample of its blocks")
    return median_cost(command, repeats, cores)


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def kernels(program: str, other: str | None, repeats: int) -> None:
    heading("On one core", "CPU time", *(("The other build", "Times less") if other else ()))
    gains = []
    for pair in PAIRS:
        for api, side in SIDES.items():
            own = measure(program, pair, api, repeats, 1).cpu_seconds
            cells = [f"{pair}, the {side}", f"{own:.2f} s"]
            if other:
                theirs = measure(other, pair, api, 1, 1).cpu_seconds
                gains.append(theirs / own)
                cells += [f"{theirs:.2f} s", f"{gains[-1]:.1f}"]
            row(*cells)
    if gains:
        row("The geometric mean", "", "", f"{statistics.geometric_mean(gains):.1f}")


def cores(program: str, repeats: int) -> None:
    heading("sgemm's shader at n = 768", "Time", "Times as fast as on one")
    counts = sorted({1, min(2, len(ALL_CORES)), len(ALL_CORES)})
    times = [measure(program, "sgemm", "vulkan", repeats, n, "--set", "n=768").seconds for n in counts]
    for count, seconds in zip(counts, times):
        row(f"{count} core{'s' * (count > 1)}", f"{seconds:.2f} s", f"{times[0] / seconds:.1f}")


def sizes(program: str, repeats: int) -> None:
    heading("A sum in shared memory", "Buffers", "CPU time", "Peak memory")
    for count in (1 << 18, 10 << 18, 100 << 18):
        cost = measure(program, "reduce", "vulkan", repeats, len(ALL_CORES), "--set", f"n={count}")
        row(f"{count:,} elements", f"{count >> 18} MiB", f"{cost.cpu_seconds:.2f} s", f"{cost.peak_mib:.0f} MiB")


def search(program: str, repeats: int) -> None:
    heading("`check --device sim` on two cores", "Without the search", "With it")
    for example in sorted(path.parent for path in (ROOT / "examples").glob("*/pair.toml")):
        check = [program, "check", str(example), "--device", "sim"]
        cost_of(check, len(ALL_CORES))
        costs = [median_cost(command, repeats, 2) for command in ([*check, "--search", "0"], check)]
        row(example.name, *(f"{cost.seconds:.2f} s" for cost in costs))


def programs(program: str, repeats: int) -> None:
    heading("`simulate`, after the compile", "Time", "CPU time", "Peak memory")
    simulate = [program, "simulate", str(ROOT / "benchmarks/programs/work.cu")]
    cost_of([*simulate, "sum"], len(ALL_CORES))
    work = {"Inverts a 1920 × 1080 image": [*simulate, "invert"], "Sums 2^20 floats": [*simulate, "sum"]}
    work["Sums them 16 times"] = [*simulate, "sum", "16"]
    work["The same, with `--first 1`"] = [*simulate[:2], "--first", "1", simulate[2], "sum", "16"]
    work |= {f"Launches of one warp: {n:,}": [*simulate, "launches", str(n)] for n in (1, 100_000)}
    for name, command in work.items():
        cost = median_cost(command, repeats, len(ALL_CORES))
        row(name, f"{cost.seconds:.2f} s", f"{cost.cpu_seconds:.2f} s", f"{cost.peak_mib:.0f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help="of kernels, cores, sizes, search and programs; all by default")
    parser.add_argument("--program", default=str(ROOT / "build/lanewise"))
    parser.add_argument("--against", metavar="PROGRAM", help="another build, to compare kernels with")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    tables: dict[str, Callable[[], None]] = {
        "kernels": lambda: kernels(options.program, options.against, options.repeats),
        "cores": lambda: cores(options.program, options.repeats),
        "sizes": lambda: sizes(options.program, options.repeats),
        "search": lambda: search(options.program, options.repeats),
        "programs": lambda: programs(options.program, options.repeats),
    }
    if unknown := set(options.tables) - set(tables):
        parser.error(f"there is no table {unknown.pop()}")
    for name in options.tables or tables:
        tables[name]()


if __name__ == "__main__":
    main()
