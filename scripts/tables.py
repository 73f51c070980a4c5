#!/usr/bin/env python3
"""Rewrites the tables in the docs from the results in docs/results/.

A table stands between `<!-- table: NAME -->` and `<!-- end -->`. With --check, nothing is written,
and the exit code is 1 if a table is out of date. It needs build/lanewise, which describes the
operations and the lessons.
"""

import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
RESULTS = ROOT / "docs/results"
APIS = ("cuda", "vulkan")
OP_TARGET = 1.15
DOUBLING_TOLERANCE = 0.25

Json = dict[str, Any]


def load(folder: str) -> list[Json]:
    """One report for each card."""
    return [json.loads(path.read_text()) for path in sorted((RESULTS / folder).glob("*.json"))]


def table(headings: list[str], rows: Iterable[list[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(c.replace("|", "\\|") for c in line) + " |" for line in lines)


def for_each_card(folder: str, render: Callable[[Json], str]) -> str:
    def caption(system: Json) -> str:
        cuda, vulkan = system["cuda"], system["vulkan"]
        copy = max(system["copy_gb_per_s"].values())
        return f"{cuda['device']}; {cuda['driver']}; {vulkan['driver']}; copies at {copy:,.0f} GB/s:"

    return "\n\n".join(f"{caption(report['system'])}\n\n{render(report)}" for report in load(folder))


def grouped(results: Iterable[Json], key: Callable[[Json], str]) -> dict[str, list[Json]]:
    groups: dict[str, list[Json]] = {}
    for result in results:
        groups.setdefault(key(result), []).append(result)
    return groups


def name(result: Json) -> str:
    return f"{result['exercise']}/{result['variant']}"


def microseconds(timed: Json) -> str:
    return f"{timed['median_us']:,.1f}"


def over_library(result: Json) -> list[str]:
    return [f"{result['baseline']['speedup'][api]['value']:.2f}" for api in APIS]


def raced_against(library: str, report: Json) -> list[Json]:
    return [r for r in report["results"] if r["baseline"] and r["baseline"]["build"].startswith(library)]


def form_trials() -> str:
    """The best time of each method, whatever its tile and split."""
    def method(form: str) -> str:
        return re.split("[-/]", form)[0]

    def cell(side: Json, wanted: str) -> str:
        times = [time for form, time in side["forms_us"].items() if method(form) == wanted]
        time = f"{min(times):,.0f}" if times else ""
        return f"**{time}**" if wanted == method(side["form"]) else time

    methods = ("staged", "pipelined", "packed", "direct", "bulk")
    return table(["Case", "Card", "API", *(f"`{m}` µs" for m in methods)],
                 ([f"{name(r)}, {case_label(r)}", card_of(report), {"cuda": "CUDA", "vulkan": "Vulkan"}[api],
                   *(cell(r[api], m) for m in methods)]
                  for report in load("shapes") for r in report["results"] for api in APIS
                  if r[api]["form"] and r["variant"] == "f16"))


def power_of_two(n: int) -> str:
    return f"2^{n.bit_length() - 1}"


def case_label(result: Json) -> str:
    params = result["params"]
    if "m" in params:
        return "×".join(str(params[side]) for side in "mnk")
    return f"{power_of_two(params['n'])}, {params['distribution']}"


def card_of(report: Json) -> str:
    card: str = report["system"]["cuda"]["device"].split()[1]
    return card


def headline() -> str:
    """Each variant that was swept: its default case on each card, and its best and worst in Vulkan on any."""
    def speeds(result: Json) -> str:
        return " / ".join(over_library(result))

    def row(variant: str) -> list[str]:
        defaults = [next(r for r in report["results"] if name(r) == variant) for report in cards]
        cases = sorted([*defaults, *swept[variant]], key=lambda r: float(r["baseline"]["speedup"]["vulkan"]["value"]))
        return [f"{variant} ({case_label(defaults[0])})", defaults[0]["baseline"]["build"].split(",")[0],
                *map(speeds, defaults), *(f"{speeds(r)} ({case_label(r)})" for r in (cases[-1], cases[0]))]

    cards = load(".")
    swept = grouped((r for folder in ("sizes", "distributions", "shapes", "deep") for report in load(folder)
                     for r in report["results"]), name)
    return table(["Speed in CUDA / in Vulkan", "Over", *(f"On an {card_of(report)}" for report in cards),
                  "At Vulkan's best", "At Vulkan's worst"], map(row, swept))


def race(library: str, *folders: str) -> str:
    """A row for each case, and for each card the library's time and our speeds."""
    cards = [card_of(report) for report in load(folders[0])]
    rows = grouped((r for folder in folders for report in load(folder) for r in raced_against(library, report)),
                   lambda r: name(r) if library == "CUB" else f"{name(r)}, {case_label(r)}")
    headings = [f"{card}: {heading}" for card in cards for heading in (f"{library} µs", "CUDA's speed", "Vulkan's")]
    return table(["Case", *headings], ([case, *(cell for r in results for cell in (microseconds(r["baseline"]), *over_library(r)))]
                                       for case, results in rows.items()))


def textures() -> str:
    return table(["Card", "Variant", "CUDA µs", "Vulkan µs", "Values whose bits differ", "Worst error, in millionths"],
                 ([card_of(report), r["variant"], *(microseconds(r[api]) for api in APIS),
                   *(str(r["facts"][fact]) for fact in ("values_whose_bits_differ", "worst_error_in_millionths"))]
                  for report in load("texture") for r in report["results"]))


def sweep(param: str, show: Callable[[Any], str]) -> Callable[[Json], str]:
    def render(report: Json) -> str:
        variants = grouped(report["results"], name)
        values = [r["params"][param] for r in next(iter(variants.values()))]
        return table(["CUDA / Vulkan, over CUB", *map(show, values)],
                     ([variant, *(" / ".join(over_library(r)) for r in results)]
                      for variant, results in variants.items()))

    return render


def suspects(report: Json) -> str:
    def label(result: Json) -> str:
        shown = [f"{k}={v}" for k, v in result["params"].items() if k in ("stride", "offset", "ways")]
        return " ".join([name(result), *shown])

    return table(["Case", "CUDA µs", "Vulkan µs", "Vulkan/CUDA"],
                 ([label(r), *(microseconds(r[api]) for api in APIS), f"{r['ratio']['value']:.2f}"]
                  for r in report["results"]))


def listed(pattern: str) -> list[Json]:
    listing = subprocess.run([ROOT / "build/lanewise", "list", pattern, "--json", "-"],
                             check=True, capture_output=True, text=True).stdout
    exercises: list[Json] = json.loads(listing)["exercises"]
    return exercises


def look_up() -> str:
    def row(operation: Json) -> list[str]:
        forms = [(variant["name"], variant["about"]) for variant in operation["variants"]]
        if len(forms) > 1 and all(about == forms[0][1] for _, about in forms):
            forms = [("builtin", forms[0][1])]
        return [operation["name"], f"`{forms[0][1]['cuda']}`",
                "<br>".join(f"{form}: `{about['glsl']}`" for form, about in forms),
                "<br>".join(about["extension"] or "basic" for _, about in forms),
                forms[0][1]["meaning"]]

    return table(["Exercise", "CUDA", "GLSL forms", "Extension", "Where they differ"],
                 map(row, listed("op-*")))


def lessons() -> str:
    """What each naive port did on each device."""
    def heading(vulkan: Json) -> str:
        return f"{vulkan['device'].split(' (')[0].replace('llvmpipe', 'lavapipe')}, {vulkan['subgroup_size']} lanes"

    reports = load("lessons")
    statuses = [{name(r): r["status"] for r in report["results"]} for report in reports]
    return table(["Read", "The fault", *(heading(report["system"]["vulkan"]) for report in reports)],
                 ([f"[{e['name']}](lessons.md#{e['name']})", e["summary"],
                   *(status[f"{e['name']}/naive"] for status in statuses)] for e in listed("pitfall-*")))


def op_ratio(result: Json) -> float:
    """Where a cost is too small to have a ratio, that of the whole chain."""
    ratio: float = result["facts"].get("op_ratio", result["ratio"]["value"])
    return ratio


def worst_ratio(form: list[Json]) -> float:
    return round(max(map(op_ratio, form)), 2)


def best_first(forms: list[list[Json]]) -> list[list[Json]]:
    """Of the forms within 2% of the best, the first is named: the built-in one, if it is there."""
    least = min(map(worst_ratio, forms))
    best = next(form for form in forms if worst_ratio(form) <= 1.02 * least)
    return [best, *(form for form in forms if form is not best)]


def forms_by_row(report: Json) -> dict[str, list[list[Json]]]:
    """For each operation and type, each form's results by mode. A matrix product's variants are its types."""
    def row_of(result: Json) -> str:
        params = result["params"]
        return f"{name(result)} {params['shape']}" if "shape" in params else f"{result['exercise']} {params['type']}"

    rows = grouped(report["results"], row_of)
    return {row: best_first(list(grouped(results, name).values())) for row, results in rows.items()}


def doubles(result: Json) -> bool:
    return all(abs(doubling - 2) <= DOUBLING_TOLERANCE for doubling in result["facts"]["doubling"].values())


def costs(report: Json) -> str:
    def ratio(result: Json) -> str:
        return f"{op_ratio(result):.2f}" if doubles(result) else "?"

    def cell(result: Json) -> str:
        cuda, vulkan = (f"{ns:.3g}" if ns < 1000 else f"{ns:,.0f}"
                        for ns in (result["facts"]["ns_per_op"][api] for api in APIS))
        if not doubles(result):
            return "?"
        return f"{cuda} / {vulkan} ({f'**{ratio(result)}**' if worst_ratio([result]) > OP_TARGET else ratio(result)})"

    return table(
        ["Operation", "Use", "Latency, ns", "Throughput, ns", "Other forms' ratios"],
        ([row, "builtin" if "shape" in best[0]["params"] else best[0]["variant"], *map(cell, best),
          "; ".join(f"{form[0]['variant']} " + ", ".join(map(ratio, form)) for form in others)]
         for row, (best, *others) in forms_by_row(report).items()))


def op_summary(report: Json) -> str:
    best = [forms[0] for forms in forms_by_row(report).values()]
    missed = sum(worst_ratio(form) > OP_TARGET for form in best)
    met = sum(worst_ratio(form) <= OP_TARGET and all(map(doubles, form)) for form in best)
    cases = report["results"]
    return (f"Of {len(best)} rows, {met} have a GLSL form within {OP_TARGET}× of CUDA's time in both modes, "
            f"{missed} do not, and {len(best) - met - missed} have a cost that is in doubt. In "
            f"{sum(map(doubles, cases))} of {len(cases)} cases, doubling the chain multiplied both APIs' times by "
            f"2 ± {DOUBLING_TOLERANCE}.")


TABLES: dict[str, Callable[[], str]] = {
    "headline": headline,
    "primitives": lambda: race("CUB", "."),
    "products": lambda: race("cuBLAS", "."),
    "forms": form_trials,
    "shapes": lambda: race("cuBLAS", "shapes", "deep"),
    "textures": textures,
    "sizes": lambda: for_each_card("sizes", sweep("n", power_of_two)),
    "distributions": lambda: for_each_card("distributions", sweep("distribution", str)),
    "suspects": lambda: for_each_card("suspects", suspects),
    "look-up": look_up,
    "lessons": lessons,
    "op-summary": lambda: for_each_card("ops", op_summary),
    "mma-costs": lambda: for_each_card("mma", costs),
    "op-costs": lambda: for_each_card("ops", costs),
}


def main() -> int:
    stale = []
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        old = page.read_text(encoding="utf-8")
        new = re.sub(r"(<!-- table: ([\w-]+) -->\n).*?(<!-- end -->)",
                     lambda found: f"{found[1]}{TABLES[found[2]]()}\n{found[3]}", old, flags=re.DOTALL)
        if new != old and "--check" in sys.argv:
            stale.append(page.name)
        elif new != old:
            page.write_text(new, encoding="utf-8")
    if stale:
        print(f"out of date: {', '.join(stale)}; run scripts/tables.py", file=sys.stderr)
    return 1 if stale else 0


if __name__ == "__main__":
    sys.exit(main())
