// Appended to a trace of puzzle-tree by report_cli_test.cpp. Steps through it as a reader would, and
// logs what it then shows.

addEventListener("load", () => {
  const [, forward] = document.querySelectorAll("button");
  const where = () => document.querySelector("output")?.value ?? "";
  const grids = () => [...document.querySelectorAll(".state .cells")];
  const headings = () => [...document.querySelectorAll(".state h3")].map((heading) => heading.textContent);
  const running = () => grids()[0].querySelectorAll(".on").length;
  const line = () => document.querySelector("[aria-current]")?.textContent ?? "";
  let fits = innerWidth === 390;
  const step = () => {
    forward.click();
    fits &&= document.documentElement.scrollWidth <= innerWidth;
  };

  console.log(`${where().split(" of")[0]}: ${running()} lanes, ${headings()[1]}`);
  while (!line().includes("barrier") && !forward.disabled) step();
  console.log(`after the barrier: ${grids().at(-1)?.querySelectorAll("li:not(.off)").length} set`);
  while (!forward.disabled) step();
  console.log(`last: ${running()} lanes, ${headings().at(-2)}`);
  const last = where();
  document.querySelector("button")?.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft", bubbles: true }));
  console.log(`back by a key: ${where() !== last}`);
  console.log(`images: ${document.images.length}`);
  console.log(`fits a phone: ${fits}`);
});
