// Which pauses belong together: those of one root, or of a deadlock.
import { type Episode, type Flow } from "../data";
import { pathOf, peerOf, type Port, type Queue, type Run, sampleOf } from "./model";

export interface Tree {
  /** Ends a title, as in "rooted at s0:1". */
  name: string;
  /** The first to be paused comes first. */
  queues: Queue[];
}

function queuesOf(run: Run, ports: number[], priority: number): Queue[] {
  return ports.flatMap((id) => run.ports[id].queues.filter((each) => each.priority === priority));
}

function byFirstPause(a: Queue, b: Queue): number {
  return (a.firstPaused ?? 0) - (b.firstPaused ?? 0);
}

function rootedTree(run: Run, episodes: Episode[]): Tree {
  const queues = [...episodes]
    .sort((a, b) => a.start - b.start)
    .flatMap(({ ports, priority }) => queuesOf(run, ports, priority));
  return { name: `rooted at ${episodes[0].rootName}`, queues: [...new Set(queues)] };
}

/** The start of the samples that end the run in which the queue never could send. */
function pausedSince(run: Run, queue: Queue): number {
  let since = run.end;
  for (let i = queue.frames.length - 1; i >= 0; i--) {
    if (queue.frames[i] * queue.interval < since * (1 - 1e-9) || sampleOf(queue, i).paused < 1)
      break;
    since = (queue.frames[i] - 1) * queue.interval;
  }
  return since;
}

/**
 * The ports that a deadlock held when it ended the run, and since when: those of its cycle, and
 * those that stayed paused behind them.
 */
export function deadlockedPorts(run: Run): Map<number, number> {
  const { deadlock } = run.detail;
  if (deadlock === null || run.overview.summary.outcome !== "deadlock") return new Map();
  const towards = new Map<number, Port[]>();
  for (const port of run.ports) {
    const { node } = peerOf(run, port);
    towards.set(node, [...(towards.get(node) ?? []), port]);
  }

  const held = new Map(deadlock.ports.map((id) => [id, deadlock.formed]));
  for (const id of held.keys()) {
    const { node } = run.ports[id];
    for (const port of towards.get(node) ?? []) {
      const [queue] = queuesOf(run, [port.id], deadlock.priority);
      const since = queue ? pausedSince(run, queue) : run.end;
      if (since < run.end && !held.has(port.id))
        held.set(port.id, Math.max(since, deadlock.formed));
    }
    towards.delete(node);
  }
  return held;
}

/** For how long a flow that never ended had a deadlocked port in its way. */
export function timeInDeadlock(run: Run, held: Map<number, number>, flow: Flow): number {
  if (flow.fct !== null || held.size === 0) return 0;
  const since = Math.min(...pathOf(run, flow, run.end).map((id) => held.get(id) ?? run.end));
  return Math.max(run.end - Math.max(since, flow.start ?? run.end), 0);
}

/** The episodes that the port is the root of, or else the largest that paused it. */
export function episodesAround(run: Run, port: Port): Episode[] {
  const own = run.episodes.filter(({ root }) => root === port.id);
  return own.length > 0
    ? own
    : run.episodes.filter(({ ports }) => ports.includes(port.id)).slice(0, 1);
}

/** The chosen episode's tree, or else the one that the port has a part in, if any. */
export function treeOf(run: Run, port: Port, chosen: Episode | null): Tree | null {
  if (chosen) return rootedTree(run, [chosen]);
  const { deadlock } = run.detail;
  if (deadlock?.ports.includes(port.id)) {
    const ports = new Set([...deadlock.ports, ...deadlockedPorts(run).keys()]);
    const queues = queuesOf(run, [...ports], deadlock.priority).sort(byFirstPause);
    return { name: "in the deadlock", queues };
  }
  const episodes = episodesAround(run, port);
  if (episodes.length > 0) return rootedTree(run, episodes);

  const own = [port, peerOf(run, port)].flatMap(({ queues }) => queues);
  const queues = own.filter(({ paused }) => paused > 0).sort(byFirstPause);
  return queues.length > 0 ? { name: `on the link of ${port.name}`, queues } : null;
}
