#!/usr/bin/env python3
"""Measures `lanewise simulate` on CUDA programs, after their compile. It needs nvcc and a build."""

from benchmark import LANEWISE, ROOT, print_row

SIMULATE = [LANEWISE, "simulate", str(ROOT / "benchmarks/programs/work.cu")]


def main() -> None:
    print("| Program | Time | CPU time | Peak memory |\n|---|---|---|---|")
    print_row("Inverts a 1920 × 1080 image", [*SIMULATE, "invert"])
    print_row("Sums 2^20 floats", [*SIMULATE, "sum"])
    for count in (1, 1000, 100_000):
        print_row(f"Launches of one warp: {count:,}", [*SIMULATE, "launches", str(count)])


if __name__ == "__main__":
    main()
