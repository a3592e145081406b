// The cells of a table: numbers by what they mean, and counts by class folded into one.

const SHARES = /^(test_)?(support|confidence)$|_support$|^rate$/;
const titleOf = (name) => name.replaceAll("_", " ");
const sortedColumn = ({ columns, order }, by) =>
  columns.find((column) => column.name === by) ?? columns.find((column) => column.name === order);

// A bar for the rate, with a mark at the rate of all records.
function rateBar(rate) {
  const [bar, mark] = [html("span", { class: "bar" }), html("span", { class: "mark" })];
  bar.style.width = `${100 * rate}%`;
  mark.style.left = `${100 * part.overview.overall.rate}%`;
  return html("span", { class: "gauge", "aria-hidden": "true" }, bar, mark);
}

function numberCell(columns, name, row) {
  const numberIn = (wanted) => row.numbers[columns.findIndex((column) => column.name === wanted)];
  const number = numberIn(name);
  if (name === "p_value") return chance(number, numberIn("log10_p"));
  return SHARES.test(name) ? [name === "rate" && number !== null && rateBar(number), percent(number)] : decimal(number);
}

// What the same figure is in all the records.
function overallText(name) {
  const { rate, mean } = part.overview.overall;
  return name === "rate" ? `${percent(rate)} overall` : name === "mean" ? `${decimal(mean)} overall` : null;
}

function classCell({ columns, classes }, row) {
  const { class_sizes: sizes } = part.overview.overall, counts = row.numbers.slice(columns.length);
  const held = classes.map((name, i) => [name, counts[i], sizes[i]]).filter(([, count]) => count > 0);
  held.sort((a, b) => b[1] - a[1]);
  if (!held.length) return "–";
  const line = ([name, count, size]) => [html("bdi", {}, name), ` ${whole(count)} of ${whole(size)}`];
  const list = html("ul"), unfold = () => put(list, held.slice(1).map((each) => html("li", {}, line(each))));
  const summary = html("summary", {}, line(held[0]), held.length > 1 && `, and ${held.length - 1} more`);
  return held.length > 1 ? html("details", { toggle: unfold }, summary, list) : line(held[0]);
}

function glossary(columns) {
  return html("dl", {}, columns.map(({ name, help }) => [html("dt", {}, html("bdi", {}, titleOf(name))), html("dd", {}, help)]));
}
