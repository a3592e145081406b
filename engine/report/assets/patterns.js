// The table of patterns, the chart by size, and the facts of the run.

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
  return [html("h2", {}, "Run"), html("dl", { class: "facts" }, facts.map(pair))];
}

function patternsView() {
  const action = content.live && ((row) => button("Records", () => openRecords(row), { "data-key": row.id }));
  const cells = [{ name: "pattern", paint: (row) => paint(row.drawing) }];
  const list = listing("patterns", ["search", "min_count", "min_size", "max_size"], cells, { action });
  const size = (title, name) => field(title, name, { type: "number", min: 1 });
  const support = supportSlider("min_count", () => part.overview.counts);
  const bar = controls(searchBox(), support, size("Size from", "min_size"), size("Size up to", "max_size"), checkbox("All measures", "measures"));
  const side = html("aside"), element = html("section", {}, bar.element, html("div", { class: "beside" }, list.element, side));

  function update() {
    const { sizes, facts } = part.overview;
    put(side, sizes.length > 0 && html("div", { class: "card" }, sizeChart(sizes)), html("div", { class: "card" }, runFacts(facts)));
    bar.update();
    list.update();
  }

  return { element, update, leave: list.leave };
}
