// A table with its caption, kept in step with the address. The explorer shows a quick answer, and then a thorough one.

const AT_A_TIME = 200, MOST_ROWS = 5000; // that the explorer asks for
const THOROUGH = 1, ENDLESS = 2; // levels of effort, as in `explorer.py`

function captionOf(name, answer, sorted) {
  const { total, rows, floor, sure } = answer, noun = name.slice(0, -1);
  const lines = [`${answer.counted ? "" : "At least "}${counted(total, noun)}, best first by ${titleOf(sorted.name)}.`];
  if (!answer.counted && !rows.length) lines[0] = content.live ? `No ${noun} was found so far.` : `No ${noun} on this page matches, but the page is partial.`;
  if (floor >= 0) lines.push(`Of the ${name} with a count of ${whole(floor)} or less, not all were looked at.`);
  if (typeof sure === "number" && rows.length) {
    lines.push(`This page holds only ${whole(rows.length)} that match${sure ? `; none is missing from the first ${whole(sure)}` : ""}.`);
  }
  return lines.join(" ");
}

// `names` are those of the controls that choose its rows. `shown` hears of each answer.
function listing(name, names, cells, { shown = () => {}, ...options }) {
  let answer = null, asked = null, isWorking = false;
  const list = table(name, cells, options), caption = html("p", { class: "note caption", role: "status" });
  const remarks = html("p", { class: "notice" }), help = html("div"), ordering = note();
  const meanings = html("details", { class: "note" }, html("summary", {}, "What the columns mean"), help);
  const top = html("div", {}, remarks, caption, ordering, meanings);
  const element = html("div", {}, top, list.element), source = asker(element, name);
  top.prepend(source.failure);

  function question() {
    const rows = Math.min(MOST_ROWS, Math.ceil(((list.page() + 1) * PAGE) / AT_A_TIME) * AT_A_TIME);
    return { ...Object.fromEntries(names.map((each) => [each, state.get(each)])), by: state.get(`${name}_by`), rows };
  }

  const isSettled = () => answer.counted && answer.floor < 0;
  const step = (text, click) => [" ", button(text, click, { "data-key": "step" })];

  function show() {
    const { rows } = question(), sorted = sortedColumn(answer, state.get(`${name}_by`));
    const hasOthers = content.live && answer.total !== whole(answer.rows.length);
    const more = content.live && answer.rows.length === rows && (hasOthers || !answer.counted) && rows < MOST_ROWS;
    list.show(answer, more);
    put(remarks, answer.remarks.length > 0 && answer.remarks.join(" "));
    renew(
      caption,
      captionOf(name, answer, sorted),
      hasOthers && !more && !isWorking && ` The table ends after ${whole(answer.rows.length)}; an export has them all.`,
      isWorking && [" Still searching…", step("Stop", stop)],
      content.live && !isWorking && !isSettled() && step("Search all", () => load(ENDLESS)),
      content.live && [" ", button("Export", () => openExport(name, question()), { "data-key": "export" })],
    );
    put(ordering, sorted.name !== "count" && `${titleOf(sorted.name)}: ${sorted.help}`);
    put(help, glossary(answer.columns));
    shown(answer);
  }

  function stop() {
    source.stop();
    isWorking = false;
    if (answer) show();
  }

  // No row is known until all have been made.
  function wait() {
    answer = null;
    list.element.hidden = true;
    put(caption, `Still making the ${name}…`);
    shown({ rows: [] });
    return load(THOROUGH);
  }

  async function load(effort) {
    const own = asked;
    isWorking = effort > 0;
    element.classList.toggle("searching", isWorking);
    if (isWorking && answer) show();
    const found = await source.ask({ ...question(), effort });
    if (own !== asked) return;
    if (found?.later) return wait();
    isWorking = false;
    list.element.hidden = !(found ?? answer);
    answer = found ?? answer;
    if (found && !isSettled() && found.effort < THOROUGH) return load(THOROUGH);
    if (answer) show();
    else put(caption);
  }

  function update() {
    const wanted = JSON.stringify([question(), part.overview.version]), isNew = wanted !== asked;
    asked = wanted;
    if (isNew && content.live) return load(0);
    if (isNew) answer = heldAnswer(part[name], question());
    if (answer) show();
  }

  function leave() {
    if (element.hasAttribute("aria-busy") || source.failure.children.length) asked = null;
    source.stop();
  }

  return { element, update, leave, reveal: list.reveal };
}
