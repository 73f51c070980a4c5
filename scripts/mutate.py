#!/usr/bin/env python3
"""Measures how many small faults in the examples' shaders `check` finds, with and without its search."""

import argparse
import random
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
NUMBER = r"(?<![\w.\]])\d+(?:\.\d+)?(?![\w.])"
CHANGES = {
    "bound": {
        r" < ": [" <= ", " > ", " + 1 < ", " < 1 + ", " != "],
        r" > ": [" >= ", " < "],
        r" == ": [" != ", " <= ", " >= "],
    },
    "operator": {
        r" \+ ": [" - ", " * "],
        r" - ": [" + "],
        r" \* ": [" + ", " / "],
        r" / ": [" * ", " - "],
        r" \+= ": [" = ", " -= ", " += 2 * "],
        r" && ": [" || "],
        r" \|\| ": [" && "],
        r"\bmax\(": ["min("],
        r"Max\(": ["Min(", "Add("],
        r"Add\(": ["Max("],
        r"\b(abs|floor|exp)\(": ["("],
    },
    "constant": {
        NUMBER: [r"(\g<0> + 1)", r"(\g<0> - 1)", r"(\g<0> + 2)"],
        r"-3\.4e38": ["0"],
        r"gl_WorkGroupSize\.x|gl_NumSubgroups|gl_SubgroupSize": [r"(\g<0> + 1)", r"(\g<0> - 1)"],
    },
    "barrier": {r"\bbarrier\(\);": ["", "memoryBarrierShared();", "subgroupBarrier();"]},
}
OUTCOMES = ("Found without the search", "Found only with it", "Exit 3, as for an endless loop", "Passed")


class Mutant(NamedTuple):
    kind: str
    shader: Path
    line: int
    text: str


def mutants_of(shader: Path) -> Iterator[Mutant]:
    """Each changes one thing in an indented line."""
    for number, line in enumerate(shader.read_text().splitlines()):
        code = line.split("//")[0] if line.startswith(" ") else ""
        for kind, changes in CHANGES.items():
            for pattern, replacements in changes.items():
                for found in re.finditer(pattern, code):
                    for replacement in replacements:
                        text = code[: found.start()] + found.expand(replacement) + code[found.end() :]
                        yield Mutant(kind, shader, number, text)


def outcome_of(program: str, mutant: Mutant) -> str | None:
    """None if it does not compile. One folder serves all, so that the kernels are compiled once."""
    lines = mutant.shader.read_text().splitlines()
    lines[mutant.line] = mutant.text
    original = mutant.shader.read_bytes()
    mutant.shader.write_text("\n".join(lines) + "\n")
    check = [program, "check", str(mutant.shader.parent), "--device", "sim"]
    try:
        for command, caught in zip([[*check, "--search", "0", "--timeout", "5"], check], OUTCOMES):
            code = subprocess.run(command, capture_output=True, check=False).returncode
            if code != 0:
                return {1: caught, 2: None, 3: OUTCOMES[2]}[code]
    finally:
        mutant.shader.write_bytes(original)
    return OUTCOMES[3]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default=str(ROOT / "build/lanewise"))
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    counts: Counter[tuple[str, str]] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        examples = Path(shutil.copytree(ROOT / "examples", Path(folder, "examples")))
        shaders = sorted([*examples.glob("*/*.comp"), *examples.glob("*/*.hlsl")])
        for shader in shaders:
            check = [options.program, "check", str(shader.parent), "--device", "sim"]
            subprocess.run(check, capture_output=True, check=True)
        mutants = [mutant for shader in shaders for mutant in mutants_of(shader)]
        random.Random(options.seed).shuffle(mutants)
        for mutant in mutants:
            if counts.total() == options.count:
                break
            if outcome := outcome_of(options.program, mutant):
                counts[mutant.kind, outcome] += 1
                print(f"{outcome}: {mutant.shader.name}:{mutant.line + 1}: {mutant.text.strip()}", flush=True)
    print("\n| Changed | " + " | ".join(OUTCOMES) + " |\n" + "|---" * (len(OUTCOMES) + 1) + "|")
    for kind in CHANGES:
        print(f"| {kind} | " + " | ".join(str(counts[kind, outcome]) for outcome in OUTCOMES) + " |")


if __name__ == "__main__":
    main()
