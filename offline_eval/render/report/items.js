"use strict";
// Only one page of items is ever in the document, so that 30,000 of them stay quick.
const PAGE = 25;
const LONG_TEXT = 30;
const collator = new Intl.Collator(undefined, { numeric: true });

// A cell is a number, a text, null, or the parts of a text with the severity of each.
const plain = (cell) => (Array.isArray(cell) ? cell.map(([text]) => text).join("") : cell);

function fill(element, cell) {
  element.dir = "auto";
  if (typeof cell === "number") element.className = "number";
  else if (cell && plain(cell).length > LONG_TEXT) element.className = "long";
  for (const [text, severity] of Array.isArray(cell) ? cell : [[cell ?? "", ""]]) {
    const part = document.createElement(severity ? "mark" : "span");
    if (severity) part.className = part.title = severity;
    part.textContent = text;
    element.append(part);
  }
}

function comparison(column, direction) {
  return (first, second) => {
    const [a, b] = [plain(first.cells[column]), plain(second.cells[column])];
    // A missing value is no low value: it goes last either way.
    if (a === null || b === null) return (a === null) - (b === null);
    return direction * (typeof a === "number" ? a - b : collator.compare(a, b));
  };
}

function setUp(box) {
  const [search, previous, next, status, head, body, data] = [
    "input", ".previous", ".next", "output", "thead", "tbody", "script",
  ].map((selector) => box.querySelector(selector));
  const table = JSON.parse(data.textContent);
  const rows = table.rows.map((cells) => ({ cells }));
  let shown = rows;
  let start = 0;

  function draw(from) {
    start = from;
    const end = Math.min(start + PAGE, shown.length);
    body.replaceChildren();
    for (const { cells } of shown.slice(start, end)) {
      const line = body.insertRow();
      for (const cell of cells) fill(line.insertCell(), cell);
    }
    status.value = end ? `${start + 1} to ${end} of ${shown.length.toLocaleString("en")}` : "No match";
    previous.disabled = start === 0;
    next.disabled = end === shown.length;
  }

  function filter() {
    const words = search.value.normalize().toLowerCase().split(/\s+/).filter(Boolean);
    const text = (row) => (row.text ??= row.cells.map(plain).join("\n").toLowerCase());
    shown = rows.filter((row) => words.every((word) => text(row).includes(word)));
    draw(0);
  }

  const headings = head.insertRow();
  table.headings.forEach((name, column) => {
    const heading = headings.appendChild(document.createElement("th"));
    if (typeof rows[0].cells[column] === "number") heading.className = "number";
    heading.appendChild(document.createElement("button")).textContent = name;
    heading.addEventListener("click", () => {
      const ascending = heading.getAttribute("aria-sort") !== "ascending";
      for (const other of headings.children) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
      rows.sort(comparison(column, ascending ? 1 : -1));
      filter();
    });
  });
  search.addEventListener("input", filter);
  previous.addEventListener("click", () => draw(start - PAGE));
  next.addEventListener("click", () => draw(start + PAGE));
  draw(0);
}

document.querySelectorAll(".items").forEach(setUp);
addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
});
