"use strict";

// Only one page of items is ever in the document, so that 30,000 of them stay quick.
const PAGE = 25;
const LONG_TEXT = 30;
const MOST_CHOICES = 40;
const PHONE_WIDTH = 640;
// Latin, Greek and Cyrillic accents, and the vowel marks of Hebrew and Arabic.
const ACCENTS = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]/g;
const RIGHT_TO_LEFT = /[\u05d0-\u05f2\u0620-\u064a\u066e-\u06d3\u0710-\u07b1\ufb1d-\ufdfb\ufe70-\ufefc]/g;
const CODES = /(<[^<>]{1,200}>|\{[^{}]{1,80}\}|%(?:\d+\$|\(\w+\))?[a-z@]|%\d+)/g;
const collator = new Intl.Collator(undefined, { numeric: true });

// A cell is a number, a text, null, or the parts of a text with the severity of each.
const plain = (cell) => (Array.isArray(cell) ? cell.map(([text]) => text).join("") : cell);
const folded = (text) =>
  text.normalize("NFKD").replace(ACCENTS, "").toLowerCase().replace(/[‘’ʼ]/g, "'").replace(/[“”„]/g, '"');
const add = (parent, tag, values = {}) => parent.appendChild(Object.assign(document.createElement(tag), values));
const count = (text, pattern) => text.match(pattern)?.length ?? 0;

// By most of its letters. A browser goes by the first, which may be a tag's or a name's.
function direction(text) {
  const words = text.replace(CODES, "");
  return 3 * count(words, RIGHT_TO_LEFT) > count(words, /\p{L}/gu) ? "rtl" : "ltr";
}

// The page keeps each control's value, and each table's sort, with its place in the history, so that Back restores it.
let controlCount = 0;
const restorers = [];
const remember = (key, value) => history.replaceState({ ...history.state, [key]: value }, "");
function control(parent, name, tag, values, onInput) {
  const label = add(parent, "label", { textContent: name });
  const element = add(label, tag, { ...values, autocomplete: "off", ariaLabel: name });
  const key = controlCount++;
  const property = element.type === "checkbox" ? "checked" : "value";
  element.addEventListener("input", () => {
    onInput();
    remember(key, element[property]);
  });
  restorers.push([() => (element[property] = history.state?.[key] ?? element[property]), onInput]);
  return element;
}

addEventListener("pageshow", () => {
  for (const [restore] of restorers) restore();
  for (const update of new Set(restorers.map(([, onInput]) => onInput))) update?.();
});

// A link inside the page makes a new place in the history, which starts with no state.
let lastState = null;
addEventListener("click", () => (lastState = history.state), true);
addEventListener("hashchange", () => history.state || history.replaceState(lastState, ""));

function fit(scroller) {
  scroller.classList.remove("cards");
  // Two translations are compared side by side, on anything but a phone.
  const isTooWide = scroller.scrollWidth > scroller.clientWidth && !scroller.closest(".pair");
  scroller.classList.toggle("cards", innerWidth <= PHONE_WIDTH || isTooWide);
}

function picker(parent, name, choices, onInput) {
  const select = control(parent, name, "select", {}, onInput);
  for (const choice of choices) add(select, "option", { textContent: choice, value: choice });
  return select;
}

// For each UTF-16 unit of the text, whether it lies in a hit.
function hitsIn(text, terms) {
  const hits = new Array(text.length).fill(false);
  if (!terms.length) return hits;
  const places = [];
  let searched = "";
  let place = 0;
  for (const character of text) {
    searched += folded(character);
    while (places.length < searched.length) places.push(place);
    place += character.length;
  }
  for (const term of terms) {
    for (let at = searched.indexOf(term); at >= 0; at = searched.indexOf(term, at + 1)) {
      hits.fill(true, places[at], places[at + term.length] ?? text.length);
    }
  }
  return hits;
}

// For each UTF-16 unit of the text, the number of the code that it lies in, or 0.
function codesIn(text) {
  const codes = new Array(text.length).fill(0);
  [...text.matchAll(CODES)].forEach((code, index) => codes.fill(index + 1, code.index, code.index + code[0].length));
  return codes;
}

// Calls `each` with every stretch between `start` and `stop` in which the values are equal.
function runs(values, start, stop, each) {
  while (start < stop) {
    let end = start + 1;
    while (end < stop && values[end] === values[start]) end += 1;
    each(values[start], start, end);
    start = end;
  }
}

// In right-to-left text a tag or placeholder keeps its own direction, whole: marks go inside it.
function fillText(element, cell, terms = []) {
  const whole = String(plain(cell) ?? "");
  const hits = hitsIn(whole, terms);
  const severities = (Array.isArray(cell) ? cell : [[whole, ""]]).flatMap(([text, severity]) => new Array(text.length).fill(severity));
  element.dir = direction(whole);
  runs(element.dir === "rtl" ? codesIn(whole) : [], 0, whole.length, (code, start, stop) => {
    const outer = code ? add(element, "bdi", { dir: "ltr" }) : element;
    runs(severities, start, stop, (severity, start, stop) => {
      const inner = severity ? add(outer, "mark", { className: severity, title: severity }) : outer;
      runs(hits, start, stop, (isHit, start, stop) => {
        (isHit ? add(inner, "mark", { className: "hit" }) : inner).append(whole.slice(start, stop));
      });
    });
  });
}

function fill(element, cell, heading, terms) {
  element.dataset.label = heading;
  if (typeof cell === "number") element.className = "number";
  else if (cell && plain(cell).length > LONG_TEXT) element.className = "long";
  fillText(element, cell, terms);
}

// A table that sorts and pages. Returns the function that gives it new headings and rows.
function grid(parent, termsFor = () => []) {
  const pager = add(parent, "div", { className: "controls" });
  const previous = add(pager, "button", { textContent: "Previous", onclick: () => draw(start - PAGE) });
  const next = add(pager, "button", { textContent: "Next", onclick: () => draw(start + PAGE) });
  const status = add(pager, "output");
  const table = add(add(parent, "div", { className: "scroll" }), "table");
  const [head, body] = [table.createTHead().insertRow(), table.createTBody()];
  let [headings, rows, start, column, order] = [[], [], 0, -1, 1];
  const key = controlCount++;
  restorers.push([() => ([column, order] = history.state?.[key] ?? [column, order]), null]);

  function draw(from) {
    start = from;
    const end = Math.min(start + PAGE, rows.length);
    body.replaceChildren();
    for (const cells of rows.slice(start, end)) {
      const line = body.insertRow();
      cells.forEach((cell, index) => fill(line.insertCell(), cell, headings[index], termsFor(index)));
    }
    status.value = end ? `${start + 1} to ${end} of ${rows.length.toLocaleString("en")}` : "No match";
    [previous.disabled, next.disabled] = [start === 0, end === rows.length];
    fit(table.parentElement);
  }

  function compare(first, second) {
    const [a, b] = [plain(first[column]), plain(second[column])];
    // A missing value is no low value: it goes last either way.
    if (a === null || b === null) return (a === null) - (b === null);
    return order * (typeof a === "number" ? a - b : collator.compare(a, b));
  }

  return function show(newHeadings, newRows) {
    [headings, rows] = [newHeadings, column < 0 ? newRows : [...newRows].sort(compare)];
    head.replaceChildren();
    headings.forEach((name, index) => {
      const heading = add(head, "th", { className: typeof rows[0]?.[index] === "number" ? "number" : "" });
      if (index === column) heading.ariaSort = order > 0 ? "ascending" : "descending";
      add(heading, "button", { textContent: name }).onclick = () => {
        [order, column] = [index === column ? -order : 1, index];
        remember(key, [column, order]);
        show(headings, newRows);
        head.children[index].firstChild.focus();
      };
    });
    draw(0);
  };
}

function part(box, name, title) {
  const own = add(box, "div", { className: name });
  add(own, "h3", { textContent: title, id: `${box.id}-${name}` });
  if (name !== "all") add(box.closest("section").querySelector("nav"), "a", { textContent: title, href: `#${box.id}-${name}` });
  return [own, add(own, "div", { className: "controls" })];
}

// Words, and phrases in quotes.
const termsOf = (query) => [...folded(query).matchAll(/"([^"]+)"?|[^\s"]+/g)].map((match) => match[1] ?? match[0]);

function allItems(box, { headings, rows, filters, searched, flagged, marks }) {
  const [own, controls] = part(box, "all", "All items");
  const search = control(controls, "Search", "input", { type: "search", placeholder: 'words or "a phrase"' }, filter);
  const columns = filters.map((index) => {
    const values = [...new Set(rows.map((cells) => String(cells[index] ?? "")))];
    const isPicked = headings[index] === "Languages" || (values.length <= MOST_CHOICES && headings[index] !== "ID");
    const input = isPicked
      ? picker(controls, headings[index], ["", ...values.sort(collator.compare)], filter)
      : control(controls, headings[index], "input", { size: 8 }, filter);
    // A typed name may be a part of one. A number, or a name from the list, is meant whole.
    const fits = (cell, wanted) =>
      isPicked || typeof cell === "number" ? String(cell) === wanted : (cell ?? "").toLowerCase().includes(wanted.toLowerCase());
    return [index, input, fits];
  });
  const isFlagged = new Set(flagged);
  const onlyFlagged = flagged.length ? control(controls, "Flagged only", "input", { type: "checkbox" }, filter) : {};
  if (marks.length) {
    const key = add(own, "p", { className: "note key", textContent: "Words in which the judge sees an error:" });
    for (const severity of marks) key.append(" ", Object.assign(document.createElement("span"), { className: severity, textContent: severity }));
  }
  let terms = [];
  const show = grid(own, (index) => (searched.includes(index) ? terms : []));
  const texts = rows.map((cells) => folded(searched.map((index) => plain(cells[index])).join("\n")));
  function filter() {
    terms = termsOf(search.value);
    const chosen = columns.map(([index, input, fits]) => [index, input.value.trim(), fits]).filter(([, wanted]) => wanted);
    const matches = (cells, row) =>
      (!onlyFlagged.checked || isFlagged.has(row)) &&
      chosen.every(([index, wanted, fits]) => fits(cells[index], wanted)) &&
      terms.every((term) => texts[row].includes(term));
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
      fillText(add(given, "dd"), plain(found[0][index]));
    }
    const columns = [subject, score, ...texts];
    show(columns.map((index) => headings[index]), found.map((cells) => columns.map((index) => cells[index])));
  }
}

for (const box of document.querySelectorAll(".items")) {
  const table = JSON.parse(box.querySelector("script").textContent);
  allItems(box, table);
  if (table.pairing) [twoSystems, oneSegment].forEach((build) => build(box, table));
}

for (const cell of document.querySelectorAll("td[dir=auto]")) {
  const text = cell.textContent;
  cell.replaceChildren();
  fillText(cell, text);
}

for (const event of ["pageshow", "resize"]) {
  addEventListener(event, () => document.querySelectorAll(".scroll").forEach(fit));
}

addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
});
