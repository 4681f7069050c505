// A run's data, unpacked and joined up.
import { lastAtMost } from "../../shared/chart/figure";
import { format } from "../../shared/format";
import * as data from "../data";
import { LEFT_OUT, rowsOf } from "../data";

/** With more ports than this, lists have only the hottest. */
export const MOST_LISTED_PORTS = 400;

const PARTS = 10_000;
const LEAST_FULL_QUEUE_BYTES = 100_000;

/** One interval of a queue. `load` and `paused` are shares of the time. */
export interface Reading {
  /** The most that waited. */
  depth: number;
  /** At its end. */
  held: number;
  load: number;
  paused: number;
}

const IDLE: Reading = { depth: 0, held: 0, load: 0, paused: 0 };

export interface Sampled {
  interval: number;
  /** The number, from 1, of each sample's interval. */
  frames: number[];
}

export interface Queue extends Omit<data.QueueRow, "interval">, Sampled {}

export interface Port extends data.PortRow {
  id: number;
  name: string;
  load: number;
  /** The rates that its link had, and from when. The first is from time 0. */
  speeds: { from: number[]; rate: number[] };
  queues: Queue[];
  /** When its link went down and came up, by turns. */
  changes: number[];
}

export interface Rate extends Sampled {
  bytes: number[];
}

export interface Run {
  overview: data.Overview;
  detail: data.Detail;
  end: number;
  /** Whether every link is on the page. */
  whole: boolean;
  /** Whether there is anything to show over time. */
  sampled: boolean;
  nodes: data.NodeRow[];
  ports: Port[];
  settings: data.Settings[];
  flows: data.Flow[];
  pairs: data.Pair[];
  /** These two by pair. */
  rates: Map<number, Rate>;
  traces: Map<number, number[]>;
  episodes: data.Episode[];
  events: data.RareEvent[];
}

/** Adds up the gaps that stand first in each sample. */
function framesOf(samples: number[], width: number): number[] {
  const frames = [];
  for (let i = 0, frame = 0; i < samples.length; i += width) frames.push((frame += samples[i]));
  return frames;
}

function speedsOf({ rate, rates }: data.PortRow): Port["speeds"] {
  const pairs = data.tuples(rates?.length ? rates : [0, rate], 2);
  // Of the changes at one time, the last holds.
  const changes = new Map(pairs.map(([from, rate]) => [from, rate]));
  return { from: [...changes.keys()], rate: [...changes.values()] };
}

function portsOf(
  detail: data.Detail,
  nodes: data.NodeRow[],
  events: data.RareEvent[],
  end: number,
): Port[] {
  const ports = rowsOf(detail.ports).map((row, id): Port => ({
    ...row,
    id,
    name: `${nodes[row.node].name}:${row.number}`,
    load: row.load ?? (end > 0 ? (8e9 * row.sent) / (row.rate * end) : 0),
    speeds: speedsOf(row),
    queues: [],
    changes: [],
  }));
  for (const row of rowsOf(detail.queues))
    ports[row.port].queues.push({
      ...row,
      interval: row.interval ?? Infinity,
      frames: framesOf(row.samples, 5),
    });
  for (const { port, kind, time } of events) {
    const changes = port === LEFT_OUT ? undefined : ports[port].changes;
    if (changes && kind === (changes.length % 2 === 0 ? "link_down" : "link_up"))
      changes.push(time);
  }
  return ports;
}

export function runOf(overview: data.Overview, detail: data.Detail): Run {
  const nodes = rowsOf(detail.nodes);
  const events = rowsOf(detail.events);
  const ports = portsOf(detail, nodes, events, overview.summary.end_ns);
  const rates = rowsOf(detail.rates).map(({ pair, interval, samples }): [number, Rate] => [
    pair,
    { interval, frames: framesOf(samples, 2), bytes: samples.filter((_, i) => i % 2 === 1) },
  ]);
  return {
    overview,
    detail,
    end: overview.summary.end_ns,
    sampled: overview.overTime.rows.length > 0,
    whole: ports.length === 2 * detail.linkCount,
    nodes,
    ports,
    settings: rowsOf(detail.settings),
    flows: rowsOf(detail.flows),
    pairs: rowsOf(detail.pairs),
    rates: new Map(rates),
    traces: new Map(rowsOf(detail.traces).map(({ pair, points }) => [pair, points])),
    episodes: rowsOf(detail.episodes),
    events,
  };
}

export function peerOf(run: Run, port: Port): Port {
  return run.ports[port.id ^ 1];
}

export function sampleOf({ samples, peaks }: Queue, index: number): Reading {
  const at = 5 * index;
  return {
    depth: peaks?.[index] ?? samples[at + 1],
    held: samples[at + 2],
    load: samples[at + 3] / PARTS,
    paused: samples[at + 4] / PARTS,
  };
}

/** The interval that ends at or after a time. The margin absorbs rounding. */
export function frameAt(time: number, interval: number): number {
  return Math.ceil(time / interval - 1e-6);
}

/** The index of the sample whose interval ends at or after a time, or -1 if that one was idle. */
export function indexAt({ interval, frames }: Sampled, time: number): number {
  const frame = frameAt(time, interval);
  const index = lastAtMost(frames, frame);
  return frames[index] === frame ? index : -1;
}

export function readQueue(queue: Queue, time: number): Reading {
  const index = indexAt(queue, time);
  return index < 0 ? IDLE : sampleOf(queue, index);
}

/** Loads add up over its queues; the depth and the pause are those of the worst. */
export function readPort(port: Port, time: number): Reading {
  return port.queues.reduce((sum, queue) => {
    const { depth, held, load, paused } = readQueue(queue, time);
    return {
      depth: Math.max(sum.depth, depth),
      held: sum.held + held,
      load: Math.min(sum.load + load, 1),
      paused: Math.max(sum.paused, paused),
    };
  }, IDLE);
}

/** The mean rate of a port's link in one interval. */
export function linkRateIn(run: Run, { speeds }: Port, frame: number, interval: number): number {
  const [start, end] = [(frame - 1) * interval, Math.min(frame * interval, run.end)];
  if (speeds.rate.length === 1 || !(start >= 0 && end > start)) return speeds.rate[0];
  let sum = 0;
  for (let i = lastAtMost(speeds.from, start); speeds.from[i] < end; i++)
    sum +=
      speeds.rate[i] * (Math.min(speeds.from[i + 1] ?? end, end) - Math.max(speeds.from[i], start));
  return sum / (end - start);
}

/** What a queue sent in one of its samples, as a rate. */
export function sentRate(run: Run, queue: Queue, index: number): number {
  const rate = linkRateIn(run, run.ports[queue.port], queue.frames[index], queue.interval);
  return sampleOf(queue, index).load * rate;
}

/** The rate of a port's link, over the same interval as its samples at that time. */
export function linkRateAt(run: Run, port: Port, time: number): number {
  const interval = Math.max(0, ...port.queues.map((queue) => queue.interval));
  return interval > 0 && interval < Infinity
    ? linkRateIn(run, port, frameAt(time, interval), interval)
    : port.speeds.rate[lastAtMost(port.speeds.from, time)];
}

export function isDown(port: Port, time: number): boolean {
  return lastAtMost(port.changes, time) % 2 === 0;
}

export function largest<Item>(items: Item[], score: (item: Item) => number): Item | undefined {
  return items.reduce<Item | undefined>(
    (best, item) => (best === undefined || score(item) > score(best) ? item : best),
    undefined,
  );
}

/** What a full bar on the map stands for. A frame or two must not look like congestion. */
export function fullQueueOf(run: Run): number {
  return Math.max(run.overview.peakQueue, LEAST_FULL_QUEUE_BYTES);
}

export function peakOf(port: Port): number {
  return Math.max(0, ...port.queues.map((queue) => queue.peak));
}

export function pausedTimeOf(port: Port): number {
  return Math.max(0, ...port.queues.map((queue) => queue.paused));
}

/** The ports that a flow leaves by at a time. Some may be LEFT_OUT. */
export function pathOf(run: Run, flow: data.Flow, time: number): number[] {
  const ports = flow.pairs.flatMap((pair) => {
    const { routes } = run.pairs[pair];
    const starts = routes.map(([from]) => from ?? 0);
    const [, ...route] = routes[Math.max(lastAtMost(starts, time), 0)] ?? [null];
    return route;
  });
  return [...new Set(ports)];
}

export function pairLabel({ name, src, dst }: { name: string; src: string; dst: string }): string {
  return `${name} ${src}→${dst}`;
}

/** With what tells it from the other flows of its name between the same hosts, such as a job's. */
export function flowLabel(flow: data.Flow): string {
  const start = flow.start === null ? "not started" : `at ${format("time", flow.start, 4)}`;
  return `${pairLabel(flow)}, id ${flow.id}, ${format("bytes", flow.bytes)} ${start}`;
}

/** InfiniBand's queues are virtual lanes. */
export function queueLabel(run: Run, priority: number): string {
  return `${run.detail.infiniband ? "VL" : "priority"} ${priority}`;
}
