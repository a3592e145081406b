// The rules as a table and a scatter plot, each pointing at the other.

const MOST_POINTS = 1000;

function rulesView() {
  let plot = null, plotted = null;
  const aside = html("aside");
  const cells = [
    { name: "if", paint: (rule) => paint(rule.antecedent) },
    { name: "then", paint: (rule) => paint(rule.consequent) },
  ];

  function shown({ rows }) {
    if (rows === plotted) return;
    plotted = rows;
    plot = rows.length ? scatter(rows.slice(0, MOST_POINTS), list.reveal) : null;
    plot?.element.prepend(note(`The table's first ${counted(Math.min(rows.length, MOST_POINTS), "rule")}.`));
    put(aside, plot?.element);
  }

  const names = ["search", "if", "then", "min_count", "min_confidence"];
  const list = listing("rules", names, cells, { shown, hover: (rule) => plot?.hover(rule) });
  const side = (title, name) => field(title, name, { type: "text", placeholder: "Any label" });
  const sliders = [supportSlider("min_count", () => part.overview.counts), confidenceSlider("min_confidence")];
  const bar = controls(searchBox(), side("If", "if"), side("Then", "then"), ...sliders, checkbox("All measures", "measures"));
  const intro = note(
    `Of the records with a rule's “if”, its confidence is the share that ${part.overview.has_order ? "later" : "also"} have its “then”.`,
    " A lift above 1 means that this is commoner than in all records.",
  );
  const element = html("section", {}, bar.element, intro, html("div", { class: "beside plotted" }, list.element, aside));

  function update() {
    bar.update();
    list.update();
  }

  return { element, update, leave: list.leave };
}
