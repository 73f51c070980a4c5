// Sorts and filters the tables. The page is complete without it, so it adds its own controls.

const collator = new Intl.Collator("en", { numeric: true });

/**
 * Rows with no number go last, in either direction.
 * @param {HTMLTableRowElement[]} rows
 * @param {HTMLTableCellElement} heading
 * @param {1 | -1} direction
 */
function sorted(rows, heading, direction) {
  const isNumeric = heading.classList.contains("number");
  return [...rows].sort((first, second) => {
    const [a, b] = [first, second].map((row) => row.cells[heading.cellIndex]);
    if (!isNumeric) return direction * collator.compare(a.textContent ?? "", b.textContent ?? "");
    const [x, y] = [a.dataset.number, b.dataset.number];
    if (x === undefined || y === undefined) return Number(x === undefined) - Number(y === undefined);
    return direction * (Number(x) - Number(y));
  });
}

/**
 * Each heading becomes a button that goes from ascending to descending to the first order.
 * @param {HTMLTableElement} table
 */
function addSorting(table) {
  const body = table.tBodies[0];
  const rows = [...body.rows];
  const headings = [...table.rows[rows[0].rowIndex - 1].cells];
  for (const heading of headings.filter((cell) => !cell.matches(".plot, .figure"))) {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const was = heading.getAttribute("aria-sort");
      for (const other of headings) other.removeAttribute("aria-sort");
      if (was === "descending") return body.append(...rows);
      heading.setAttribute("aria-sort", was ? "descending" : "ascending");
      body.append(...sorted(rows, heading, was ? -1 : 1));
    });
  }
}

/**
 * One box for a section's tables. A row stays if it holds every word typed.
 * @param {Element} section
 */
function addFilter(section) {
  const rows = [...section.querySelectorAll("tbody")].flatMap((body) => [...body.rows]);
  const texts = rows.map((row) => [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase());
  const input = Object.assign(document.createElement("input"), { type: "search", placeholder: "shfl f32 latency" });
  const label = document.createElement("label");
  const count = document.createElement("output");
  const bar = Object.assign(document.createElement("p"), { className: "filter" });
  label.append("Filter", input);
  bar.append(label, count);
  section.querySelector(".filterable")?.before(bar);

  const apply = () => {
    const words = input.value.toLowerCase().split(/\s+/);
    rows.forEach((row, i) => (row.hidden = !words.every((word) => texts[i].includes(word))));
    count.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
  };
  input.addEventListener("input", apply);
  apply();
}

for (const table of document.querySelectorAll("table")) {
  if (table.closest(".sortable")) addSorting(table);
}
for (const section of document.querySelectorAll("section")) {
  if (section.querySelector(".filterable")) addFilter(section);
}
