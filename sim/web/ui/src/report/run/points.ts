// From samples, which leave out idle intervals, to the points of a line.
import type { Line } from "../../shared/chart/figure";
import { frameAt, indexAt, type Sampled } from "./model";

export type Points = Pick<Line, "x" | "y" | "shape" | "read">;

/** Something whose samples are means over their intervals, such as a load. */
export interface Measured extends Sampled {
  value: (index: number) => number;
}

export interface Timescale {
  end: number;
  /** Means are taken over at least this long, as far as whole intervals allow. */
  grain: number;
}

/** The last interval may be cut short by the end of the run. */
export function spanOf(frame: number, interval: number, end: number): number {
  return Math.min(interval, end - (frame - 1) * interval);
}

/** Legends give single samples, as the map does, however a line is averaged. */
export function sumAt(parts: Measured[], time: number): number {
  return parts.reduce((sum, part) => {
    const index = indexAt(part, time);
    return index < 0 ? sum : sum + part.value(index);
  }, 0);
}

/** For what is measured at the end of each interval. */
export function levels(part: Measured, end: number): Points {
  const { interval, frames, value } = part;
  const points = new Map([[0, 0]]);
  const put = (frame: number, level: number): void => {
    const time = Math.min(frame * interval, end);
    if (!points.has(time)) points.set(time, level);
  };
  frames.forEach((frame, i) => {
    put(frame - 1, 0);
    put(frame, value(i));
    if (frames[i + 1] !== frame + 1) put(frame + 1, 0);
  });
  put(Infinity, 0);
  return { x: [...points.keys()], y: [...points.values()], read: (time) => sumAt([part], time) };
}

/** The sum of several means. Their intervals differ only by powers of two. */
export function means(parts: Measured[], { end, grain }: Timescale): Points {
  let interval = Math.max(...parts.map((part) => part.interval));
  while (2 * interval <= grain) interval *= 2;

  const sums = new Map<number, number>();
  for (const part of parts)
    part.frames.forEach((own, i) => {
      const frame = frameAt(own * part.interval, interval);
      const weight = spanOf(own, part.interval, end) / spanOf(frame, interval, end);
      sums.set(frame, (sums.get(frame) ?? 0) + part.value(i) * weight);
    });

  const points = new Map([[0, 0]]);
  for (const [frame, sum] of [...sums].sort(([a], [b]) => a - b)) {
    points.set((frame - 1) * interval, sum);
    if (frame * interval < end) points.set(frame * interval, 0);
  }
  const y = [...points.values()];
  return {
    x: [...points.keys(), end],
    y: [...y, y[y.length - 1]],
    shape: "steps",
    read: (time) => sumAt(parts, time),
  };
}
