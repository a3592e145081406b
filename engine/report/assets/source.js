// Where answers come from: the page itself in a report, and the server in the explorer.

const content = JSON.parse(byId("content").textContent);
const STOPPED = "The explorer has stopped. Run vatmine explore again, and open the address that it prints.";
let part = null; // the run or segment that is shown: its overview and, in a report, all its answers

function address(path, parameters) {
  const all = { run: state.get("run"), segment: state.get("segment"), ...parameters };
  const pairs = Object.entries(all).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  return `${path}?${new URLSearchParams(pairs.filter(([, value]) => value !== ""))}`;
}

// Resolves to null if it is called off, or fails. A failure is told in `place`, beside the control that asked.
async function request(path, parameters, place, signal = null) {
  let failure = STOPPED;
  try {
    const response = await fetch(address(path, parameters), { signal });
    if (response.ok) {
      const answer = await response.json();
      place.querySelector(".failure")?.remove();
      return answer;
    }
    failure = await response.text();
  } catch {
    if (signal?.aborted) return null;
  }
  put(place, html("span", { class: "notice failure", role: "alert" }, failure));
  return null;
}

// Asks one question at a time: a new one calls off the last, which ends the server's work on it.
function asker(view, path) {
  let flight = null;
  const failure = html("div");
  function stop() {
    flight?.abort();
    view.removeAttribute("aria-busy");
  }
  async function ask(parameters, place = failure) {
    stop();
    const own = (flight = new AbortController());
    view.setAttribute("aria-busy", "true");
    const answer = await request(path, parameters, place, own.signal);
    if (own.signal.aborted) return null;
    view.removeAttribute("aria-busy");
    return answer;
  }
  return { ask, stop, failure };
}
