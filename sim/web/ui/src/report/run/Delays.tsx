// What a flow's time went to.
import type { ReactElement } from "react";
import { format } from "../../shared/format";
import type { Flow } from "../data";
import { largest, type Run } from "./model";
import { deadlockedPorts, timeInDeadlock } from "./trees";
import { wordsOf } from "./words";

interface Cause {
  name: string;
  colour: string;
}

export interface Split {
  /** The first is the ideal time, which is no loss. */
  causes: Cause[];
  /** By cause. They add up to the time for which the flow ran. */
  timesOf: (flow: Flow) => number[];
}

export function splitOf(run: Run): Split {
  const held = deadlockedPorts(run);
  const causes = [
    { name: "ideal", colour: "idle" },
    { name: "queueing", colour: "queue" },
    { name: wordsOf(run).delay, colour: "bad" },
    { name: "rate limit", colour: "accent" },
    { name: "recovery", colour: "series-4" },
    ...(held.size > 0 ? [{ name: "deadlock", colour: "cycle" }] : []),
  ];
  const timesOf = (flow: Flow): number[] => {
    // A flow that did not finish was due only the time of the bytes that it delivered. If there
    // were none, what held it up has all its time.
    const lost = timeLost(flow);
    const ranFor = flow.ranFor ?? (flow.goodput > 0 ? run.end - (flow.start ?? run.end) : lost);
    const inVain = flow.fct === null && flow.goodput === 0 && lost > 0;
    const ideal = flow.fct !== null ? flow.ideal : inVain ? 0 : Math.max(ranFor - lost, 0);
    const scale = inVain ? ranFor / lost : 1;
    const [queueing, pauses, limit, recovery] = flow.delays.map((time) => time * scale);
    const stuck = Math.min(timeInDeadlock(run, held, flow), pauses);
    return [ideal, queueing, pauses - stuck, limit, recovery, stuck];
  };
  return { causes, timesOf };
}

export function timeLost({ delays }: Flow): number {
  return delays.reduce((a, b) => a + b);
}

/** A bar of all the causes, and the largest loss in words. */
export function Delays({ split, flow }: { split: Split; flow: Flow }): ReactElement | null {
  const times = split.timesOf(flow);
  const whole = times.reduce((a, b) => a + b);
  const all = split.causes.map((cause, i) => ({ ...cause, time: times[i] }));
  const parts = all.filter(({ time }) => time > 0);
  const worst = largest(all.slice(1), ({ time }) => time);
  const words = parts.map(({ name, time }) => `${name} ${format("time", time)}`).join(", ");
  if (parts.length === 0) return null;
  return (
    <span className="delays">
      <span className="split" role="img" title={words}>
        {parts.map(({ name, colour, time }) => (
          <i key={name} style={{ flexGrow: time / whole, background: `var(--${colour})` }} />
        ))}
      </span>
      {worst &&
        worst.time >= whole / 100 &&
        `${format("share", worst.time / whole, 2)} ${worst.name}`}
    </span>
  );
}
