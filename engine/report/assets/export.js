// The explorer's downloads. The size comes first; the browser then shows the progress, and can cancel.

const FORMATS = { csv: "CSV", tsv: "TSV", jsonl: "JSON Lines", txt: "SPMF text" };

function exportChoices(name, question, size, isCounting) {
  const asked = { ...question, effort: THOROUGH, any_order: size.sorted ? "" : 1 };
  const link = ([format, title]) => {
    const estimate = `${size.counted ? "roughly" : "over"} ${bytes(size.bytes[format])}`;
    return html("li", {}, html("a", { href: address(`${name}.${format}`, asked), download: "" }, title), `, ${estimate}`);
  };
  const number = `${size.counted ? "" : "At least "}${counted(size.total, name.slice(0, -1))}`;
  if (isCounting) return note(`${number}. Still counting…`);
  return [
    html("p", {}, `${number}, in ${size.sorted ? "the table's" : "no particular"} order.`),
    !size.counted && html("p", { class: "notice" }, "There may be vastly more. Raise the least support until they can be counted."),
    html("ul", { class: "formats" }, Object.entries(FORMATS).map(link)),
    note("Sizes go by a sample of the rows. One export runs at a time; cancelling the download stops the work."),
  ];
}

async function openExport(name, question) {
  const place = html("div", { "aria-busy": "true" }, note("Counting…")), leaving = new AbortController();
  openDialog("Export", html("h2", {}, `Export the ${name} that match`), place);
  place.closest("dialog").addEventListener("close", () => leaving.abort());
  for (const effort of [0, THOROUGH]) {
    const size = await request("size", { ...question, effort, table: name }, place, leaving.signal);
    if (size && !size.later) put(place, exportChoices(name, question, size, !size.counted && !effort));
    if (!size || size.counted) break;
    place.classList.add("searching");
  }
  place.removeAttribute("aria-busy");
}
