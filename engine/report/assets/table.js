// A table that sorts by any column and shows a page of rows at a time.

const PAGE = 25;
const collator = new Intl.Collator("en", { numeric: true });

// A column has a `name`, a `key` to sort by and a `cell` to show.
function numberColumn(name, key = (row) => row[name]) {
  const format = { support: percent, confidence: percent }[name] ?? ((n) => (Number.isInteger(n) ? whole(n) : decimal(n)));
  return { name, numeric: true, key: (row) => key(row) ?? Number.MAX_VALUE, cell: (row) => format(key(row)) };
}

function table(columns, { hover = () => {}, action = null } = {}) {
  let rows = [], first = 0, marked = null, descending = true;
  let by = columns.find((column) => column.name === "count");
  const body = html("tbody"), place = html("span", { role: "status" });
  const back = button("Previous", () => turn(first - PAGE)), on = button("Next", () => turn(first + PAGE));
  const cell = (tag, column, ...parts) =>
    html(tag, { class: column.numeric ? "number" : "drawn", "data-name": column.name }, parts);
  const heads = columns.map((column) => cell("th", column, button(html("bdi", {}, column.name), () => sortBy(column))));

  function line(row) {
    const cells = columns.map((column) => cell("td", column, column.cell(row)));
    const events = { mouseenter: () => hover(row), mouseleave: () => hover(null), focus: () => hover(row) };
    const attributes = { class: row === marked && "marked", tabindex: !action && "0", ...events };
    return html("tr", attributes, cells, action && html("td", { class: "action" }, action(row)));
  }

  function turn(to) {
    first = Math.max(0, Math.min(to, Math.floor((rows.length - 1) / PAGE) * PAGE));
    const last = Math.min(first + PAGE, rows.length);
    put(body, rows.slice(first, last).map(line));
    place.textContent = rows.length ? `${whole(first + 1)}–${whole(last)} of ${whole(rows.length)}` : "Nothing matches";
    back.disabled = first === 0;
    on.disabled = last === rows.length;
  }

  function show(given, keepPlace = false) {
    const compare = by.numeric ? (a, b) => a - b : collator.compare;
    rows = given.toSorted((a, b) => compare(by.key(a), by.key(b)) * (descending ? -1 : 1));
    const direction = descending ? "descending" : "ascending";
    heads.forEach((head, i) => head.setAttribute("aria-sort", columns[i] === by ? direction : "none"));
    turn(keepPlace ? first : 0);
  }

  function sortBy(column) {
    descending = column === by ? !descending : Boolean(column.numeric);
    by = column;
    show(rows);
  }

  function reveal(row) {
    marked = row;
    turn(Math.floor(rows.indexOf(row) / PAGE) * PAGE);
    body.querySelector(".marked").scrollIntoView({ block: "nearest" });
  }

  const head = html("thead", {}, html("tr", {}, heads, action && html("td")));
  const scroller = html("div", { class: "scroller" }, html("table", {}, head, body));
  return { element: html("div", { class: "card" }, scroller, html("div", { class: "pager" }, back, place, on)), show, reveal };
}
