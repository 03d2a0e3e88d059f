// The System page. Its charts are the differences between the running totals of two polls.
import { get, hasCode, poll, soon } from "./api.js";
import { chart, series } from "./chart.js";
import { fill, h, patch } from "./dom.js";
import { count, duration } from "./format.js";
import { card, empty, heading, problem, stats, table, tag, time } from "./parts.js";

const samplesKept = 300;

/** @param {Visit} visit */
export async function systemPage({ root, signal }) {
  const [summary, tables] = [h("div", "stack"), h("div", "stack")];
  const rate = liveChart(signal, "Request rate", "Requests a second.", ["Answered", "Refused"], count);
  const latency = liveChart(signal, "Latency", "The mean time to answer a request.", ["Mean"], duration);
  const lateness = liveChart(signal, "Timer lateness", "The mean time from due to fired.", ["Mean"], duration);
  fill(root, heading("System", "The processes that serve this game. The charts begin when you open the page."),
    summary, h("div", "columns", rate.element, latency.element, lateness.element), tables);

  /** @type {{at: number, processes: Process[]} | undefined} */
  let last;
  /** @type {Status | undefined} */
  let shown;
  await poll(signal, 500, async () => {
    try {
      /** @type {Status} */
      const status = await get("system", undefined, soon());
      const at = Date.now();
      if (signal.aborted) return;
      patch(summary, [...status.problems, ...(status.warnings ?? [])].map((text) => problem(text)), overview(status));
      patch(tables, processes(status), streams(status));
      root.classList.remove("stale");
      shown = status;
      if (last) {
        const grown = growth(last.processes, status.processes);
        const seconds = (at - last.at) / 1000;
        const [answered, fired] = [grown("answered"), grown("timers_fired")];
        rate.add(at, answered / seconds, grown("refused") / seconds);
        latency.add(at, answered ? grown("answer_microseconds") / answered / 1000 : null);
        lateness.add(at, fired ? grown("timer_late_microseconds") / fired / 1000 : null);
      }
      last = { at, processes: status.processes };
    } catch (error) {
      root.classList.add("stale");
      patch(summary, !hasCode(error, "unreachable") && problem(error), last && h("p", "soft", "The figures below are from ", time(last.at), " UTC."), shown && overview(shown, true));
      patch(tables, shown && [processes(shown, true), streams(shown)]);
    }
  });
}

/** Counts only the processes that both polls saw. @param {Process[]} before @param {Process[]} after */
function growth(before, after) {
  return (/** @type {keyof Totals} */ total) => after.reduce((sum, p) => {
    const earlier = before.find(({ id }) => id === p.id);
    return sum + (earlier ? Math.max((p[total] ?? 0) - (earlier[total] ?? 0), 0) : 0);
  }, 0);
}

/** @param {AbortSignal} signal @param {string} name @param {string} note @param {string[]} labels @param {(n: number) => string} show */
function liveChart(signal, name, note, labels, show) {
  /** @type {[number[], ...(number | null)[][]]} */
  const data = [[], ...labels.map(() => [])];
  const opened = Date.now();
  const latest = h("strong", "", "none");
  const { element, plot } = chart(signal, {
    label: name, data, height: 180,
    series: labels.map((label, i) => series(i, label, { points: { show: true, size: 4 }, value: (_, n) => (n === null ? "–" : show(n)) })),
    xScale: { range: (_, min, max) => [min ?? opened, Math.max(max ?? 0, (min ?? opened) + 30_000)] },
    y: { size: 58, values: (_, ticks) => ticks.map(show) },
  });
  return {
    element: card(name, [note, h("br"), "Latest: ", latest], element),
    /** @param {number} at @param {(number | null)[]} values */
    add(at, ...values) {
      [at, ...values].forEach((value, i) => {
        const column = /** @type {(number | null)[]} */ (data[i]);
        if (column.push(value) > samplesKept) column.shift();
      });
      if (values[0] !== null) fill(latest, show(values[0]));
      plot.setData(data);
    },
  };
}

/** @param {Status} status */
function overview(status, isStale = false) {
  /** @param {(p: Process) => number} of */
  const sum = (of) => count(status.processes.reduce((total, p) => total + of(p), 0));
  const health = status.problems.length ? "Degraded" : "Fully served";
  return stats([
    ["Health", isStale ? "Not known" : health],
    ["Partitions served", sum((p) => p.worker_partitions), `of ${count(status.partitions)}`],
    ["Players in memory", sum((p) => p.cached_players)],
    ["Timers pending", sum((p) => p.pending_timers)],
    ["Rules", `Revision ${status.revision}`],
  ]);
}

/** @param {Status} status */
function processes(status, isStale = false) {
  /** @param {Process} p */
  const condition = (p) => (p.unfit ? tag("not serving", "bad") : tag("serving", "good"));
  return card("Processes", "Each is a worker, a timer service or both.", status.processes.length
    ? table(["Process", "Host", "Version", "Newest revision", "Worker partitions", "Players", "Timer partitions", "Timers", "Timer lag"], status.processes.map((p) => [
      [p.id, " ", isStale ? tag("not known") : condition(p)], p.host, p.version,
      ...[p.revision, p.worker_partitions, p.cached_players, p.timer_partitions, p.pending_timers, p.timer_lag].map(count),
    ]))
    : empty("No process answers", ["Start one with ", h("code", "", "idlewell serve")]));
}

/** @param {Status} status */
function streams(status) {
  return card("Streams", "Where the event log is stored.", table(["Stream", "Messages", "Size", "Leader", "Followers"], (status.streams ?? []).map((s) => [
    s.name, s.unknown ? "?" : count(s.messages), s.unknown ? "?" : size(s), s.leader || "–",
    s.replicas?.map((r) => [tag(`${r.name}, ${r.down ? "down" : `lag ${count(r.lag)}`}`, r.current ? "good" : "bad"), " "]) ?? "none",
  ])));
}

/** @param {Stream} stream */
function size(stream) {
  const limit = stream.max_bytes ? ` of ${count(stream.max_bytes / 1e6)}` : "";
  return `${count(stream.bytes / 1e6)}${limit} MB`;
}
