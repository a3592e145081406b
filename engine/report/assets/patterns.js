// The table of patterns, the chart by size, and the records behind a pattern.

function recordList(pattern) {
  const list = html("ol", { class: "records" });
  const item = ({ id, drawing }) =>
    html("li", {}, html("bdi", { class: "id" }, id), drawing ? paint(drawing) : "too large to draw");
  const more = button("More records", async () => {
    more.disabled = true;
    list.append(...((await ask("records", { id: pattern.id, skip: list.children.length })) ?? []).map(item));
    more.disabled = false;
    more.hidden = list.children.length >= pattern.count;
  });
  more.click();
  return [html("h3", {}, `In ${counted(pattern.count, "record")}`), list, more];
}

function openRecords(pattern) {
  const close = button("Close", () => dialog.close(), { class: "close" });
  const attributes = { "aria-label": "Records", close: () => dialog.remove() };
  const dialog = html("dialog", attributes, close, paint(pattern.drawing), recordList(pattern));
  document.body.append(dialog);
  dialog.showModal();
}

function sizeChart(sizes) {
  const row = ([size, share, text]) => {
    const bar = html("span", { class: "bar" });
    bar.style.width = `${100 * share}%`;
    return html("li", {}, html("span", {}, size), html("span", {}, bar), html("span", {}, text));
  };
  return [html("h2", {}, "Patterns by size"), html("ul", { class: "sizes" }, sizes.map(row))];
}

function runFacts(facts) {
  const pair = ([name, value]) => [html("dt", {}, name), html("dd", {}, html("bdi", {}, value))];
  return [html("h2", {}, "Run"), html("dl", {}, facts.map(pair))];
}

function patternsView() {
  let held = content.patterns, keepPlace = false;
  const columns = [
    { name: "pattern", key: (row) => row.labels.join(" "), cell: (row) => paint(row.drawing) },
    ...held.columns.map((name, i) => numberColumn(name, (row) => row.numbers[i])),
  ];
  const list = table(columns, { action: content.live && ((row) => button("Records", () => openRecords(row))) });
  const search = searchBox(changed), support = supportSlider(content.overview.records, changed);
  const [least, most] = ["Size from", "Size up to"].map((name) => field(name, { type: "number", min: 1 }, changed));
  const caption = note(), exports = note(), side = html("aside");
  const main = html("div", {}, controls(search, support, least, most), caption, list.element, exports);
  const element = html("section", { class: "beside" }, main, side);
  const fetchRows = asker(element, "patterns", (answer) => ((held = answer), show()));
  const selection = () => ({ search: search.value(), min_count: support.value(), min_size: least.value(), max_size: most.value() });

  function show() {
    const found = content.live ? () => true : searching(search.value(), held.rows);
    const fits = (row) => row.count >= support.value() && row.size >= least.value() && row.size <= (most.value() || Infinity);
    list.show(held.rows.filter((row) => fits(row) && found(row)), keepPlace);
    put(caption, held.caption, " ", held.hurried && button("Search all", () => fetchRows({ ...selection(), patient: 1 })));
    const link = (format) => [" ", html("a", { href: address(`export.${format}`, selection()), download: "" }, format)];
    put(exports, content.live && ["Export every pattern that matches:", ["csv", "tsv", "jsonl", "txt"].map(link)]);
  }

  function changed() {
    keepPlace = false;
    content.live ? fetchRows(selection()) : show();
  }

  function overview() {
    const { sizes, facts, counts } = content.overview;
    put(side, sizes.length > 0 && html("div", { class: "card" }, sizeChart(sizes)), html("div", { class: "card" }, runFacts(facts)));
    const chosen = support.element.querySelector("input").value > 0 ? support.value() : 0;
    support.offer(content.live ? counts : distinct(held.rows.map((row) => row.count)), chosen);
  }

  overview();
  show();
  return { element, refresh: () => (overview(), (keepPlace = true), fetchRows(selection())) };
}
