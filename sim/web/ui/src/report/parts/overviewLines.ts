// Lines from a run's overview, for its own page and for comparisons.
import type { Figure, Line } from "../../shared/chart/figure";
import { type Overview, rowsOf, tuples } from "../data";

type Points = Pick<Line, "x" | "y" | "shape">;

/** The share of the finished flows that took no longer than each time. */
export function completionCurve(points: number[]): Points {
  const total = points.at(-1) ?? 1;
  // Of flows with one time, the last has the share.
  const shares = new Map(tuples(points, 2).map(([time, rank]) => [time, rank / total]));
  const x = [...shares.keys()];
  return { x: [x[0] * (1 - 1e-9), ...x], y: [0, ...shares.values()], shape: "steps" };
}

/** Carries each curve on to the end of the longest, and picks the scale that suits them. */
export function completionFigure(lines: Line[]): Figure {
  const first = Math.min(...lines.map((line) => line.x[0]));
  const last = Math.max(...lines.map((line) => line.x.at(-1) ?? 0));
  const log = first > 0 && last / first > 30;
  const range = log ? ([first / 1.3, last * 1.3] as const) : ([0, last * 1.05] as const);
  return {
    title: "Completion times",
    x: { title: "Flow completion time", unit: "time", log, range },
    y: { title: "Flows finished", unit: "share", range: [0, 1.04] },
    lines: lines.map((line) => ({
      ...line,
      x: [...line.x, range[1]],
      y: [...line.y, line.y.at(-1) ?? null],
    })),
  };
}

export function slowdownCurve(overview: Overview, statistic: "p50" | "p99"): Points {
  const sizes = rowsOf(overview.bySize);
  return {
    x: sizes.map((size) => size.bytes),
    y: sizes.map((size) => size[statistic]),
    shape: "line-and-points",
  };
}

export function slowdownFigure(lines: Line[], title = "Slowdown by size"): Figure {
  const worst = Math.max(...lines.flatMap((line) => line.y.map(Number)));
  return {
    title,
    x: { title: "Flow size", unit: "bytes", log: true },
    y: { title: "Slowdown", unit: "ratio", log: worst > 30 },
    lines,
  };
}

export function totalOverTime(overview: Overview, total: "sent" | "paused" | "deepest"): Points {
  const frames = rowsOf(overview.overTime);
  const y = frames.map((frame) => frame[total]);
  return {
    x: [...frames.map((frame) => frame.start), overview.summary.end_ns],
    y: [...y, y.at(-1) ?? null],
    shape: "steps",
  };
}
