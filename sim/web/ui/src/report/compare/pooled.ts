// One curve for the runs that differ only in their seed.
import type { Figure, Line } from "../../shared/chart/figure";
import { plural } from "../../shared/format";
import { type Distributions, type Overview, rowsOf, tuples } from "../data";
import * as lines from "../parts/overviewLines";

/** A pooled curve has about this many steps, and more in its tail. */
const CURVE_STEPS = 512;

/** The flows of one run. */
export interface Sample extends Distributions {
  /** If it left some unfinished, how many it had in all. */
  outOf: number | null;
}

/** The runs that make one line. */
export interface Pool {
  label: string;
  colour: string;
  wentWrong: boolean;
  samples: Sample[];
}

/** Pairs of a position and the value from there on. It is 0 before the first. */
type Steps = number[][];

function sumOf(all: Steps[]): Steps {
  const rises = all
    .flatMap((steps) => steps.map(([x, y], i) => [x, y - (steps[i - 1]?.[1] ?? 0)]))
    .sort(([a], [b]) => a - b);
  let sum = 0;
  return [...new Map(rises.map(([x, rise]) => [x, (sum += rise)]))];
}

function thinned(steps: Steps): Steps {
  const total = steps.at(-1)?.[1] ?? 0;
  let due = 0;
  return steps.filter(([, count]) => {
    if (count < due) return false;
    due = count + Math.min(total / CURVE_STEPS, (total - count) / 8);
    return true;
  });
}

export function labelOf({ label, wentWrong }: Omit<Pool, "samples">, seeds: number): string {
  const notes = [
    ...(seeds > 1 ? [plural(seeds, "seed")] : []),
    ...(wentWrong ? ["went wrong"] : []),
  ];
  return notes.length > 0 ? `${label} (${notes.join(", ")})` : label;
}

/** Unfinished flows count too, so the curve of a run that left some stays below 100%. */
function completionLine(pool: Pool): Line[] {
  const curves = pool.samples.map(({ curves }) => tuples(rowsOf(curves)[0]?.points ?? [], 2));
  const flows = pool.samples.reduce(
    (sum, { outOf }, i) => sum + (outOf ?? curves[i].at(-1)?.[1] ?? 0),
    0,
  );
  const steps = thinned(sumOf(curves));
  if (steps.length === 0) return [];
  const { x, y, shape } = lines.completionCurve(steps.flat());
  const finished = steps[steps.length - 1][1] / flows;
  const label = labelOf(pool, curves.length);
  const shares = y.map((share) => (share ?? 0) * finished);
  return [{ label, colour: pool.colour, dashed: pool.wentWrong, x, y: shares, shape }];
}

/** A percentile cannot be pooled from those of the runs, so this is their mean. */
function slowdownLine(pool: Pool): Line[] {
  const octaves = new Map<number, { bytes: number; p99: number }[]>();
  for (const size of pool.samples.flatMap(({ bySize }) => rowsOf(bySize))) {
    const octave = Math.floor(Math.log2(size.bytes));
    octaves.set(octave, [...(octaves.get(octave) ?? []), size]);
  }
  const ordered = [...octaves].sort(([a], [b]) => a - b).map(([, sizes]) => sizes);
  const means = (key: "bytes" | "p99"): number[] =>
    ordered.map((sizes) => sizes.reduce((sum, size) => sum + size[key], 0) / sizes.length);
  const label = labelOf(pool, pool.samples.length);
  return ordered.length === 0 || pool.wentWrong
    ? []
    : [
        {
          label,
          colour: pool.colour,
          x: means("bytes"),
          y: means("p99"),
          shape: "line-and-points",
        },
      ];
}

function sentences(...texts: (string | false)[]): string | undefined {
  return texts.filter(Boolean).join(" ") || undefined;
}

/** The distribution of completion times, and slowdown by size. */
export function flowFigures(pools: Pool[]): Figure[] {
  const seeded = pools.some(({ samples }) => samples.length > 1);
  const wrong = pools.some(({ wentWrong }) => wentWrong);
  const title = "Slowdown by size, 99th percentile";
  return [
    {
      ...lines.completionFigure(pools.flatMap(completionLine)),
      caption: sentences(
        seeded && "Each curve pools the flows of its seeds.",
        wrong && "A curve ends below 100% by the share of its flows that did not finish.",
      ),
    },
    {
      ...lines.slowdownFigure(pools.flatMap(slowdownLine), title),
      caption: sentences(
        seeded && "Each point is the mean of its seeds' percentiles.",
        wrong && "What went wrong is left out.",
      ),
    },
  ].filter((figure) => figure.lines.length > 0);
}

/** A run that has ended counts as 0. */
export function meanOverTime(
  overviews: Overview[],
  total: "sent" | "paused" | "deepest",
): Pick<Line, "x" | "y" | "shape"> {
  const sum = sumOf(
    overviews.map(({ overTime, summary }) => [
      ...rowsOf(overTime).map((frame) => [frame.start, frame[total]]),
      [summary.end_ns, 0],
    ]),
  );
  // The last value holds to the end. Rounding may leave a sum just below 0.
  const y = sum.map((_, i) => Math.max(sum[Math.min(i, sum.length - 2)]?.[1] ?? 0, 0));
  return { x: sum.map(([x]) => x), y: y.map((value) => value / overviews.length), shape: "steps" };
}
