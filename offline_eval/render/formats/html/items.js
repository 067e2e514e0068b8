"use strict";

// Only one page of items is ever in the document, so that 30,000 of them stay quick.
const PAGE = 25;
const LONG_TEXT = 30;
const MOST_CHOICES = 40;
const collator = new Intl.Collator(undefined, { numeric: true });

// A cell is a number, a text, null, or the parts of a text with the severity of each.
const plain = (cell) => (Array.isArray(cell) ? cell.map(([text]) => text).join("") : cell);
const folded = (text) => text.normalize("NFKC").toLowerCase().replace(/[‘’ʼ]/g, "'").replace(/[“”„]/g, '"');
const add = (parent, tag, values = {}) => parent.appendChild(Object.assign(document.createElement(tag), values));

// No control may be restored by Back: the table would not follow it.
function control(parent, name, tag, values, onInput) {
  const label = add(parent, "label", { textContent: name });
  const element = add(label, tag, { ...values, autocomplete: "off", ariaLabel: name });
  element.addEventListener("input", onInput);
  addEventListener("pageshow", onInput);
  return element;
}

function picker(parent, name, choices, onInput) {
  const select = control(parent, name, "select", {}, onInput);
  for (const choice of choices) add(select, "option", { textContent: choice, value: choice });
  return select;
}

function fill(element, cell, heading) {
  element.dir = "auto";
  element.dataset.label = heading;
  if (typeof cell === "number") element.className = "number";
  else if (cell && plain(cell).length > LONG_TEXT) element.className = "long";
  for (const [text, severity] of Array.isArray(cell) ? cell : [[cell ?? "", ""]]) {
    if (severity) add(element, "mark", { textContent: text, className: severity, title: severity });
    else element.append(String(text));
  }
}

// A table that sorts and pages. Returns the function that gives it new headings and rows.
function grid(parent) {
  const pager = add(parent, "div", { className: "controls" });
  const previous = add(pager, "button", { textContent: "Previous", onclick: () => draw(start - PAGE) });
  const next = add(pager, "button", { textContent: "Next", onclick: () => draw(start + PAGE) });
  const status = add(pager, "output");
  const table = add(add(parent, "div", { className: "scroll" }), "table");
  const [head, body] = [table.createTHead().insertRow(), table.createTBody()];
  let [headings, rows, start, column, direction] = [[], [], 0, -1, 1];

  function draw(from) {
    start = from;
    const end = Math.min(start + PAGE, rows.length);
    body.replaceChildren();
    for (const cells of rows.slice(start, end)) {
      const line = body.insertRow();
      cells.forEach((cell, index) => fill(line.insertCell(), cell, headings[index]));
    }
    status.value = end ? `${start + 1} to ${end} of ${rows.length.toLocaleString("en")}` : "No match";
    [previous.disabled, next.disabled] = [start === 0, end === rows.length];
  }

  function compare(first, second) {
    const [a, b] = [plain(first[column]), plain(second[column])];
    // A missing value is no low value: it goes last either way.
    if (a === null || b === null) return (a === null) - (b === null);
    return direction * (typeof a === "number" ? a - b : collator.compare(a, b));
  }

  return function show(newHeadings, newRows) {
    [headings, rows] = [newHeadings, column < 0 ? newRows : [...newRows].sort(compare)];
    head.replaceChildren();
    headings.forEach((name, index) => {
      const heading = add(head, "th", { className: typeof rows[0]?.[index] === "number" ? "number" : "" });
      if (index === column) heading.ariaSort = direction > 0 ? "ascending" : "descending";
      add(heading, "button", { textContent: name }).onclick = () => {
        [direction, column] = [index === column ? -direction : 1, index];
        show(headings, newRows);
        head.children[index].firstChild.focus();
      };
    });
    draw(0);
  };
}

function part(box, name, title) {
  const own = add(box, "div", { className: name });
  add(own, "h3", { textContent: title });
  return [own, add(own, "div", { className: "controls" })];
}

function allItems(box, { headings, rows, filters }) {
  const [own, controls] = part(box, "all", "All items");
  const search = control(controls, "Search", "input", { type: "search" }, filter);
  const columns = filters.map((index) => {
    const values = [...new Set(rows.map((cells) => String(cells[index] ?? "")))].sort(collator.compare);
    const few = values.length <= MOST_CHOICES;
    return [index, few ? picker(controls, headings[index], ["", ...values], filter) : control(controls, headings[index], "input", { size: 8 }, filter)];
  });
  const [show, texts] = [grid(own), []];
  function filter() {
    const words = folded(search.value).split(/\s+/).filter(Boolean);
    const chosen = columns.filter(([, input]) => input.value);
    const text = (row) => (texts[row] ??= folded(rows[row].map(plain).join("\n")));
    const matches = (cells, row) =>
      chosen.every(([index, input]) => String(cells[index]) === input.value.trim()) && words.every((word) => text(row).includes(word));
    show(headings, rows.filter(matches));
  }
}

function twoSystems(box, { headings, rows, pairing: [subject, key, score], shared, own: texts }) {
  const names = [...new Set(rows.map((cells) => cells[subject]))];
  if (names.length < 2) return;
  const [own, controls] = part(box, "pair", "Compare two systems");
  const pickers = ["First", "Second"].map((name) => picker(controls, name, names, update));
  pickers[1].selectedIndex = 1;
  const [show, named] = [grid(own), headings.includes("ID") ? headings.indexOf("ID") : key];
  function update() {
    const [first, second] = pickers.map((each) => each.value);
    const others = new Map(rows.filter((cells) => cells[subject] === second).map((cells) => [cells[key], cells]));
    const lines = rows.filter((cells) => cells[subject] === first && others.has(cells[key])).map((one) => {
      const other = others.get(one[key]);
      const gap = one[score] === null || other[score] === null ? null : Math.round(100 * (one[score] - other[score])) / 100;
      return [one[named], gap, ...shared.slice(0, 1).map((i) => one[i]), ...[one, other].flatMap((cells) => [score, ...texts.slice(0, 1)].map((i) => cells[i]))];
    });
    lines.sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
    const sides = [first, second].flatMap((name) => [score, ...texts.slice(0, 1)].map((i) => `${headings[i]}: ${name}`));
    show([headings[named], "Difference", ...shared.slice(0, 1).map((i) => headings[i]), ...sides], lines);
  }
}

function oneSegment(box, { headings, rows, pairing: [subject, key, score], shared, own: texts }) {
  const [own, controls] = part(box, "segment", "One segment, by all systems");
  const keys = [...new Set(rows.map((cells) => cells[key]))].sort((a, b) => a - b);
  const input = picker(controls, headings[key], keys, update);
  const [given, show] = [add(own, "dl"), grid(own)];
  function update() {
    const found = rows.filter((cells) => String(cells[key]) === input.value).sort((a, b) => b[score] - a[score]);
    given.replaceChildren();
    for (const index of shared) {
      add(given, "dt", { textContent: headings[index] });
      add(given, "dd", { textContent: plain(found[0][index]), dir: "auto" });
    }
    const columns = [subject, score, ...texts];
    show(columns.map((index) => headings[index]), found.map((cells) => columns.map((index) => cells[index])));
  }
}

for (const box of document.querySelectorAll(".items")) {
  const table = JSON.parse(box.querySelector("script").textContent);
  if (table.pairing) [twoSystems, oneSegment].forEach((build) => build(box, table));
  allItems(box, table);
}

addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
});
