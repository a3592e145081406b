// The search box in a report, by the rules of `search.py` and `choice.py`.

const ARROW = /-+>|=>|→|⇒/;
const wordsOf = (text) =>
  text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toUpperCase().toLowerCase().split(/\s+/).filter(Boolean);
const labelsOf = (row) => row.labels ?? [row.antecedent, row.consequent].flatMap((side) => side.groups.flat());

// Each label that the page knows, with its words.
function knownLabels() {
  const rows = () => [part.patterns.rows, part.rules?.rows ?? [], part.lattice.nodes].flat();
  return (part.known ??= new Map([...part.overview.labels, ...rows().flatMap(labelsOf)].map((label) => [label, wordsOf(label)])));
}

function labelsMatching(term) {
  if (knownLabels().has(term)) return new Set([term]);
  const words = wordsOf(term), sorted = (list) => list.toSorted().join(" ");
  const holding = [...knownLabels()].filter(([, label]) => words.every((each) => label.join("").includes(each)));
  const same = holding.filter(([, label]) => label.join("") === words.join("") || sorted(label) === sorted(words));
  return new Set((same.length ? same : holding).map(([label]) => label));
}

function whyAbsent(term) {
  if (!part.overview.has_all_labels) return `No label on this page matches “${term}”.`;
  const least = whole(part.overview.min_count);
  return `No label of the run matches “${term}”: it has a count below ${least}, was left out, or is not in the data.`;
}

// `steps` are the parts between arrows. Each is a list of terms, and a term is the set of labels that it may mean.
function parseSearch(query) {
  const remarks = [];
  function read(term) {
    const labels = labelsMatching(term), apart = term.split(/\s+/).map(labelsMatching);
    if (labels.size) return [labels];
    remarks.push(whyAbsent(term));
    if (!apart.every((each) => each.size)) return [labels];
    remarks.push("Its words are searched for one by one.");
    return apart;
  }
  const termsOf = (step) => step.split(",").map((term) => term.trim()).filter((term) => wordsOf(term).length);
  const isLabel = query.trim() && knownLabels().has(query);
  const steps = isLabel ? [read(query)] : query.split(ARROW).map((step) => termsOf(step).flatMap(read));
  return { steps, terms: steps.flat(), remarks };
}

const holdsAll = (labels, terms) => terms.every((term) => labels.some((label) => term.has(label)));

function inOrder(events, steps) {
  let reached = -1;
  for (const step of steps) {
    const places = step.map((term) => events.findIndex((event, i) => i > reached && holdsAll(event, [term])));
    if (places.includes(-1)) return false;
    reached = Math.max(reached, ...places);
  }
  return true;
}

function matches(row, { steps, terms }) {
  if (!holdsAll(labelsOf(row), terms)) return false;
  if (steps.length < 2) return true;
  if (part.overview.has_order) return inOrder(row.drawing?.groups ?? [...row.antecedent.groups, ...row.consequent.groups], steps);
  return !row.antecedent || (holdsAll(row.antecedent.groups[0], steps[0]) && holdsAll(row.consequent.groups[0], steps.slice(1).flat()));
}
