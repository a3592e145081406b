// A page of a table's rows. A heading asks for the best rows by its column.

const PAGE = 25;

// `cells` are the columns before the numbers: a `name`, and a function to `paint` each.
function table(name, cells, { hover = () => {}, action = null }) {
  let answer = null, marked = null, hasNext = false;
  const head = html("thead"), body = html("tbody"), place = html("span", { role: "status" });
  const page = () => Math.max(0, Math.floor(Number(state.get(`${name}_page`))) || 0);
  const back = button("Previous", () => page() > 0 && turn(page() - 1)), on = button("Next", () => hasNext && turn(page() + 1));
  const scroller = html("div", { class: "scroller" }, html("table", {}, head, body));
  const element = html("div", { class: "card" }, scroller, html("div", { class: "pager" }, back, place, on));

  function turn(to) {
    state.set({ [`${name}_page`]: to });
    scroller.scrollTop = 0;
    if (element.getBoundingClientRect().top < 0) element.scrollIntoView();
  }

  function heading(column, sorted) {
    const sort = () => state.set({ [`${name}_by`]: column.name, [`${name}_page`]: "" });
    const label = button(html("bdi", {}, titleOf(column.name)), sort, { title: column.help, "data-key": column.name });
    const direction = column !== sorted ? "none" : column.name.includes("p_value") || column.name === "log10_p" ? "ascending" : "descending";
    const overall = overallText(column.name);
    return html("th", { class: "number", "aria-sort": direction }, label, overall && html("small", {}, overall));
  }

  function line(row, columns, i) {
    const events = { mouseenter: () => hover(row), mouseleave: () => hover(null), focus: () => hover(row) };
    const number = ({ name }) => html("td", { class: "number", "data-name": titleOf(name) }, numberCell(answer.columns, name, row));
    return html(
      "tr",
      { class: row === marked ? "row marked" : "row", tabindex: !action && "0", "data-key": `row ${i}`, ...events },
      cells.map((cell) => html("td", { class: "drawn", "data-name": cell.name }, cell.paint(row))),
      columns.map(number),
      answer.classes.length > 0 && html("td", { class: "classes" }, classCell(answer, row)),
      action && html("td", { class: "action" }, action(row)),
    );
  }

  // `more` is whether rows after these can be asked for.
  function show(given, more) {
    answer = given;
    const { rows, sure } = answer, sorted = sortedColumn(answer, state.get(`${name}_by`));
    const columns = answer.columns.filter((column) => column.shown || column === sorted || state.get("measures"));
    const first = Math.max(0, Math.min(page(), Math.ceil(rows.length / PAGE) - 1)) * PAGE;
    const last = Math.min(first + PAGE, rows.length);
    const lines = rows.slice(first, last).map((row, i) => line(row, columns, first + i));
    if (typeof sure === "number" && sure <= last && (sure < last || last === rows.length)) {
      const text = `From here on, this page may lack some ${name} that match. vatmine explore has them all.`;
      lines.splice(Math.max(0, sure - first), 0, html("tr", { class: "gap" }, html("td", { colspan: 99 }, text)));
    }
    const named = cells.map((cell) => html("th", { class: "drawn" }, cell.name));
    const classes = answer.classes.length > 0 && html("th", { class: "classes" }, `in ${answer.classes.length} classes`);
    renew(head, html("tr", {}, named, columns.map((column) => heading(column, sorted)), classes, action && html("td")));
    renew(body, lines);
    const total = content.live ? `${answer.counted ? "" : "at least "}${answer.total}` : `${whole(rows.length)}${answer.counted && sure === null ? "" : " on this page"}`;
    const isWhole = answer.counted && typeof sure !== "number";
    place.textContent = rows.length ? `${whole(first + 1)}–${whole(last)} of ${total}` : isWhole ? "Nothing matches" : content.live ? "None found so far" : "None on this page";
    hasNext = last < rows.length || more;
    back.setAttribute("aria-disabled", first === 0);
    on.setAttribute("aria-disabled", !hasNext);
  }

  function reveal(row) {
    marked = row;
    state.set({ [`${name}_page`]: Math.floor(answer.rows.indexOf(row) / PAGE) });
    body.querySelector(".marked")?.scrollIntoView({ block: "center" });
  }

  return { element, show, reveal, page };
}
