// Appended to a report by report_cli_test.cpp. Uses the operations table as a reader would, and
// logs what it then shows.

addEventListener("load", () => {
  const section = /** @type {HTMLElement} */ (document.querySelector("#operations"));
  const input = /** @type {HTMLInputElement} */ (section.querySelector("input"));
  const ratio = [...section.querySelectorAll("button")].find((button) => button.textContent === "Vulkan/CUDA");

  /** @param {string} step */
  function log(step) {
    const rows = [...section.querySelectorAll("tbody")[0].rows].filter((row) => row.offsetHeight > 0);
    const names = rows.map((row) => row.cells[0].textContent?.split("/")[0]);
    console.log(`${step}: ${names.join(" ")} (${section.querySelector("output")?.value})`);
  }

  ratio?.focus();
  console.log(`focusable: ${document.activeElement === ratio}`);
  for (const step of ["ascending", "descending", "as run"]) {
    ratio?.click();
    log(step);
  }
  input.value = "LATENCY f32";
  input.dispatchEvent(new Event("input"));
  log("filtered");

  for (const fold of document.querySelectorAll("details")) fold.open = true;
  console.log(`fits a phone: ${innerWidth === 390 && document.documentElement.scrollWidth <= innerWidth}`);
  const tables = [...document.querySelectorAll(".grid")].filter((grid) => grid.scrollWidth > grid.clientWidth);
  console.log(`off a phone's screen: ${[...new Set(tables.map((grid) => grid.closest("section")?.id))].join(" ")}`);
});
