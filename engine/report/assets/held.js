// A report's answer to a question of a table, from the rows that it holds. `held.py` chooses those.

const reach = (sure) => (sure === undefined ? 0 : sure < 0 ? Infinity : sure);

// How far down an order the page has every row that matches these terms.
function sureFor(table, by, terms) {
  const ofLabel = (label) => reach(table.sure_by_label.find((each) => each[0] === label && each[1] === by)?.[2]);
  return Math.max(reach(table.sure[by]), ...terms.map((term) => Math.min(...[...term].map(ofLabel))));
}

// Whether the page has every row that matches: in some order, the gaps begin only below what a filter lets through.
function holdsEvery(table, terms, least) {
  return Object.entries(table.orders).some(([by, order]) => {
    const sure = sureFor(table, by, terms);
    return sure === Infinity || (by in least && table.rows[order[sure - 1]]?.[by] < least[by]);
  });
}

// `sure` is how many of the first rows are the first of the whole family too.
function heldAnswer(table, asked) {
  const [search, left, right] = [asked.search, asked.if ?? "", asked.then ?? ""].map(parseSearch);
  const least = { count: Number(asked.min_count), confidence: Number(asked.min_confidence ?? 0) / 100 };
  const size = table.columns.findIndex((column) => column.name === "size");
  const fitsSize = (row) => row.numbers[size] >= asked.min_size && row.numbers[size] <= (asked.max_size || Infinity);
  const fitsRule = (row) =>
    row.confidence >= least.confidence &&
    holdsAll(row.antecedent.groups.flat(), left.terms) &&
    holdsAll(row.consequent.groups.flat(), right.terms);
  const passes = (row) => row.count >= least.count && (row.antecedent ? fitsRule(row) : fitsSize(row)) && matches(row, search);

  const { by } = sortedColumn(table, asked.by), terms = [search, left, right].flatMap((each) => each.terms);
  const order = table.orders[by], rows = order.map((i) => table.rows[i]).filter(passes);
  const isAbsent = part.overview.has_all_labels && terms.some((term) => !term.size);
  const floor = isAbsent || least.count > table.floor ? -1 : table.floor;
  const isWhole = isAbsent || holdsEvery(table, terms, least), hasGaps = !isWhole || floor >= 0;
  const isSure = (row) => passes(row) && (floor < 0 || (by === "count" && row.count > floor));
  const sure = hasGaps ? order.slice(0, isWhole ? Infinity : sureFor(table, by, terms)).filter((i) => isSure(table.rows[i])).length : null;
  const isFiltered = terms.length > 0 || rows.length < table.rows.length || floor !== table.floor;
  const total = isFiltered ? { total: whole(rows.length), counted: !hasGaps } : {};
  return { ...table, ...total, rows, floor, sure, remarks: [search, left, right].flatMap((each) => each.remarks) };
}
