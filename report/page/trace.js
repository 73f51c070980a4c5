// Steps through the traces of the result that the page holds.

/**
 * @typedef {{name: string, lanes: string[], places: string[], read: boolean}} TracedValue
 * @typedef {{name: string, values: string[]}} SharedArray
 * @typedef {{file: string, line: number, source: string, launch: number, lanes: string,
 *            rounds: number[], values: TracedValue[], shared: SharedArray[]}} TraceStep
 * @typedef {{trace: TraceStep[], traced_files: {name: string, text: string}[]}} TracedSide
 * @typedef {{label: string, text: string, kind: string}} DrawnCell
 */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/**
 * @param {string} title
 * @param {DrawnCell[]} cells
 */
function drawCells(title, cells) {
  const list = make("ol", "cells", ...cells.map((cell) => make("li", cell.kind, make("small", "", cell.label), cell.text)));
  const letters = Math.max(2, ...cells.flatMap((cell) => [cell.text.length, cell.label.length]));
  list.style.setProperty("--letters", String(Math.min(letters, 14)));
  return [make("h3", "", title), list];
}

/** @param {TraceStep} step */
function drawLanes(step) {
  const lanes = [...step.lanes].map((mark, lane) => ({ label: "", text: String(lane), kind: mark === "#" ? "on" : "off" }));
  const running = lanes.filter((lane) => lane.kind === "on").length;
  return drawCells(`${running} of ${lanes.length} lanes run this line`, lanes);
}

/** @param {TracedValue} value */
function drawValue(value) {
  const isVariable = value.places.length === 0;
  const kind = isVariable || value.read ? "on" : "written";
  const cells = value.lanes.map((text, lane) => ({
    label: (value.places[lane] ?? "").slice(value.name.length) || `lane ${lane}`,
    text,
    kind: text ? kind : "off",
  }));
  const title = isVariable ? `${value.name} becomes` : `${value.read ? "Read from" : "Stored to"} ${value.name}`;
  const active = cells.filter((cell) => cell.text);
  const areAlike = active.length > 1 && active.every((cell) => cell.text === active[0].text && (isVariable || cell.label === active[0].label));
  return drawCells(title, areAlike ? [{ ...active[0], label: isVariable ? "in each lane" : active[0].label }] : cells);
}

/**
 * An array of rows is drawn flat, so only elements with one index are marked as touched.
 * @param {SharedArray} array
 * @param {TraceStep} step
 */
function drawShared(array, step) {
  /** @param {number} index */
  const kindAt = (index) => {
    const touching = step.values.filter((value) => value.places.includes(`${array.name}[${index}]`));
    return touching.some((value) => !value.read) ? "written" : touching.length > 0 ? "on" : array.values[index] ? "" : "off";
  };
  const cells = array.values.map((text, index) => ({ label: `[${index}]`, text: text || "unset", kind: kindAt(index) }));
  return drawCells(`Shared memory afterwards: ${array.name}`, cells);
}

/**
 * @param {TraceStep[]} trace
 * @param {number} index
 */
function sharedAt(trace, index) {
  const earlier = trace.slice(0, index + 1).filter((step) => step.launch === trace[index].launch && step.shared.length > 0);
  return earlier.at(-1)?.shared ?? [];
}

/**
 * @param {HTMLElement} listing
 * @param {TracedSide} side
 * @param {TraceStep} step
 */
function showLine(listing, side, step) {
  const text = side.traced_files.find((file) => file.name === step.file)?.text ?? "";
  const first = text ? 1 : step.line;
  listing.replaceChildren(...(text || step.source).trimEnd().split("\n").map((line, i) => {
    const row = make("span", "", line || " ");
    row.dataset.line = String(first + i);
    if (first + i === step.line) row.setAttribute("aria-current", "step");
    return row;
  }));
  const current = /** @type {HTMLElement | null} */ (listing.querySelector("[aria-current]"));
  if (current) listing.scrollTop = current.offsetTop - listing.clientHeight / 2;
}

/**
 * @param {string} title
 * @param {TracedSide} side
 */
function stepperFor(title, side) {
  const { trace } = side;
  const back = make("button", "", "Back");
  const next = make("button", "", "Next");
  const slider = Object.assign(make("input", ""), { type: "range", min: "0", max: String(trace.length - 1), value: "0" });
  slider.setAttribute("aria-label", "Step");
  const position = make("output", "");
  const file = make("h3", "");
  const listing = make("pre", "listing");
  const state = make("div", "panel state");

  /** @param {number} wanted */
  function show(wanted) {
    const index = Math.max(0, Math.min(wanted, trace.length - 1));
    const step = trace[index];
    slider.value = String(index);
    back.disabled = index === 0;
    next.disabled = index === trace.length - 1;
    const launch = trace[0].launch === trace[trace.length - 1].launch ? "" : `, launch ${step.launch}`;
    const rounds = step.rounds.length > 0 ? `, round ${step.rounds.join(".")} of the loop` : "";
    position.value = `Step ${index + 1} of ${trace.length}: line ${step.line}${launch}${rounds}`;
    file.textContent = step.file.split("/").at(-1) ?? "";
    showLine(listing, side, step);
    state.replaceChildren(...drawLanes(step), ...step.values.flatMap(drawValue), ...sharedAt(trace, index).flatMap((array) => drawShared(array, step)));
  }

  back.addEventListener("click", () => show(slider.valueAsNumber - 1));
  next.addEventListener("click", () => show(slider.valueAsNumber + 1));
  slider.addEventListener("input", () => show(slider.valueAsNumber));
  const section = make("section", "", make("h2", "", title), make("div", "stepper", back, next, slider, position), make("div", "stage", make("div", "panel", file, listing), state));
  section.addEventListener("keydown", (event) => {
    const move = event.key === "ArrowRight" ? 1 : event.key === "ArrowLeft" ? -1 : 0;
    if (move !== 0 && event.target !== slider) show(slider.valueAsNumber + move);
  });
  document.querySelector("main")?.append(section);
  show(0);
}

const holder = /** @type {HTMLElement} */ (document.querySelector("#result"));
const traced = JSON.parse(holder.textContent ?? "");
for (const [key, title] of [["cuda", "CUDA: warp"], ["vulkan", "Vulkan: subgroup"]]) {
  if (traced[key]?.trace.length > 0) stepperFor(`${title} ${holder.dataset.warp}`, traced[key]);
}
for (const finding of traced.findings) {
  document.querySelector("main")?.append(make("p", "panel bad", `${finding.kind}: ${finding.message}`));
}
