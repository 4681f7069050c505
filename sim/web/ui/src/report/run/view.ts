// What the page of a run is looking at, and where it looks first.
import { type Episode, type Finding, type Flow, rowsOf } from "../data";
import { largest, peerOf, type Port, readPort, type Run } from "./model";
import { episodesAround } from "./trees";

export interface View {
  time: number;
  /** Whether the reader set the time. Play then goes on from there. */
  timeIsChosen: boolean;
  port: Port;
  /** The switch whose forwarding table is shown, once one has been chosen. */
  table: number | null;
  flow: Flow | null;
  episode: Episode | null;
}

/** A few frames may wait at any port, and say nothing about when it was busiest. */
const LEAST_TELLING_DEPTH = 20_000;

/** The first time that its link was down or at its slowest; or else the whole run. */
function worstSpell({ end }: Run, { changes, speeds }: Port): [from: number, until: number] {
  const slowest = speeds.rate.indexOf(Math.min(...speeds.rate));
  if (speeds.rate.length === 1 && changes.length > 0) return [changes[0], changes[1] ?? end];
  return [speeds.from[slowest], speeds.from[slowest + 1] ?? end];
}

/** Of the times that score within 1% of the best, the middle one; unless none exceeds `least`. */
function bestTime(scores: number[][], least = 0): number | undefined {
  const best = largest(scores, ([, score]) => score)?.[1] ?? 0;
  const times = scores.filter(([, score]) => score >= 0.99 * best).map(([time]) => time);
  return best > least ? times.sort((a, b) => a - b)[times.length >> 1] : undefined;
}

/** When the tree of pauses that it is in was worst, or else its own queue, or else its load. */
export function worstMoment(run: Run, port: Port): number {
  if (run.overview.summary.outcome === "deadlock") return run.end;
  const [from, until] = worstSpell(run, port);
  const ends = port.queues.flatMap(({ frames, interval }) =>
    frames
      .map((frame) => Math.min(frame * interval, run.end))
      .filter((time, i) => (frames[i] - 1) * interval >= from && time <= until),
  );
  const own = (key: "depth" | "load"): number[][] =>
    ends.map((time) => [time, readPort(port, time)[key]]);

  const [episode] = episodesAround(run, port);
  const totals = rowsOf(run.overview.overTime);
  const pauses = totals
    .map(({ paused }, i) => [totals[i + 1]?.start ?? run.end, paused])
    .filter(([time]) => episode && time > episode.start && time <= episode.end)
    .filter(([time]) => time > from && time <= until);
  return (
    bestTime(pauses) ??
    bestTime(own("depth"), LEAST_TELLING_DEPTH) ??
    bestTime(own("load")) ??
    (from + until) / 2
  );
}

/** The first port of its place that the page has. Of the two ends of a link, the busier. */
export function portOfFinding(run: Run, finding?: Finding): Port | undefined {
  const places = finding?.place ?? [];
  for (const name of places) {
    const port = run.ports.find((each) => each.name === name);
    if (port === undefined) continue;
    const peer = peerOf(run, port);
    return places.includes(peer.name) && peer.load > port.load ? peer : port;
  }
  return undefined;
}

/** The node's hottest port, if the page has any of them. */
export function portOfNode(run: Run, node: number): Port | undefined {
  return (
    run.detail.hottest.map((id) => run.ports[id]).find((port) => port.node === node) ??
    largest(
      run.ports.filter((port) => port.node === node),
      ({ load }) => load,
    )
  );
}

/** The port that is most to blame, at its worst moment. */
export function firstView(run: Run): View {
  const { deadlock, hottest } = run.detail;
  const found = portOfFinding(run, run.overview.summary.finding_details?.[0]);
  const suspects = [found?.id, deadlock?.ports[0], run.episodes[0]?.root, hottest[0]];
  const port = run.ports[suspects.find((id) => id !== undefined && id in run.ports) ?? 0];
  const time = worstMoment(run, port);
  const table = run.nodes[port.node].tier !== 0 ? port.node : null;
  return { time, timeIsChosen: false, port, table, flow: null, episode: null };
}
