// A sweep's settings in the order of their values, and its charts.
import type { Axis, Figure, Line } from "../../shared/chart/figure";
import { seriesColour } from "../../shared/theme";
import { type Mean, rowsOf, type Sweep } from "../data";
import { capitalised, keyTitle, type Metric, metricOf } from "./metrics";
import { flowFigures } from "./pooled";

export const MOST_LINES = 8;
/** Sideways, in categories, so that the bars of several lines do not hide each other. */
const LINE_SHIFT = 0.05;
/** What the user asked to measure follows the last metric that every sweep has. */
const LAST_USUAL_METRIC = "slowdown_max";
const OF_FLOWS = ["fct_mean_ns", "fct_p99_ns", "slowdown_p99"];
const OF_FABRIC = ["goodput_bps", "peak_queue_bytes", "pfc_pause_sent", "drops"];

interface Dimension {
  key: string;
  /** The least first. */
  values: string[];
  /** For each value as it was typed, its index in those. */
  places: number[];
}

export interface Setting {
  /** As the tables count. */
  number: number;
  /** An index into the values of each dimension. */
  choices: number[];
  /** By metric, in its unit. */
  means: Mean[];
  /** How many of its seeds did not finish their work. */
  wentWrong: number;
}

export interface Grid {
  dimensions: Dimension[];
  settings: Setting[];
  metrics: Metric[];
  firstShown: Metric[];
  /** A slower job can have faster flows, so their figures are then not the first shown. */
  hasJob: boolean;
  seeds: number;
}

/** The last dimension changes fastest. */
export function choicesOf(dimensions: Dimension[], setting: number): number[] {
  return dimensions.map(({ places }, i) => {
    const stride = dimensions
      .slice(i + 1)
      .reduce((product, later) => product * later.places.length, 1);
    return places[Math.floor(setting / stride) % places.length];
  });
}

function dimensionOf(key: string, typed: string[], order = typed.map((_, i) => i)): Dimension {
  const places: number[] = [];
  order.forEach((index, place) => (places[index] = place));
  return { key, values: order.map((index) => typed[index]), places };
}

function byChoices(a: { choices: number[] }, b: { choices: number[] }): number {
  return a.choices.map((choice, i) => choice - b.choices[i]).find(Boolean) ?? 0;
}

function settingsOf(sweep: Sweep, dimensions: Dimension[], metrics: Metric[]): Setting[] {
  const means = rowsOf(sweep.means);
  const wrong = new Map(rowsOf(sweep.shortfalls).map(({ setting, count }) => [setting, count]));
  return Array.from({ length: Math.floor(means.length / metrics.length) }, (_, number) => ({
    number,
    choices: choicesOf(dimensions, number),
    means: metrics.map(({ index, convert }) => {
      const { n, mean, high } = means[number * metrics.length + index];
      return { n, mean: mean && convert(mean), high: high && convert(high) };
    }),
    wentWrong: wrong.get(number) ?? 0,
  })).sort(byChoices);
}

/** Sorts rows that have a value of each varied key. */
export function inOrder<Row extends { values: string[] }>(
  { dimensions }: Grid,
  rows: Row[],
): Row[] {
  return rows
    .map((row) => ({
      row,
      choices: row.values.map((value, i) => dimensions[i].values.indexOf(value)),
    }))
    .sort(byChoices)
    .map(({ row }) => row);
}

export function gridOf(sweep: Sweep): Grid {
  const dimensions = [
    ...sweep.vary.map(({ key, values }, i) => dimensionOf(key, values, sweep.orders[i])),
    ...(sweep.variants.length > 0 ? [dimensionOf("variant", sweep.variants)] : []),
  ];
  const metrics = sweep.metrics.map(metricOf);
  const settings = settingsOf(sweep, dimensions, metrics);
  const named = (names: string[]): Metric[] =>
    names.flatMap((wanted) => metrics.find(({ name }) => name === wanted) ?? []);
  const asked = metrics.slice(metrics.findIndex(({ name }) => name === LAST_USUAL_METRIC) + 1);
  const progress = named(settings.some(({ wentWrong }) => wentWrong > 0) ? ["flows_finished"] : []);
  const hasJob = metrics.some(({ isOfJob }) => isOfJob);
  const usual = named(hasJob ? OF_FABRIC : [...OF_FLOWS, ...OF_FABRIC]).filter(({ index }) =>
    settings.some((setting) => setting.means[index].mean),
  );
  const first = [...new Set([...asked, ...progress, ...usual])];
  const firstShown = first.slice(0, Math.max(asked.length + progress.length, 6));
  return { dimensions, settings, metrics, firstShown, hasJob, seeds: Math.max(sweep.seedCount, 1) };
}

/** As it would be typed. */
export function describe(dimensions: Dimension[], choices: number[]): string {
  return dimensions.map(({ key, values }, i) => `${key}=${values[choices[i]]}`).join(", ");
}

/** For a legend. */
function inWords(dimensions: Dimension[], choices: number[], except = -1): string {
  return dimensions
    .flatMap(({ key, values }, i) => (i === except ? [] : `${keyTitle(key)} ${values[choices[i]]}`))
    .join(", ");
}

/** A unit that all the values share moves into the title. */
function axisOf({ key, values }: Dimension): Axis {
  const title = capitalised(keyTitle(key));
  const parts = values.map((value) => /^([\d.]+) ?([a-zµ/]+|%)$/i.exec(value) ?? []);
  const unit = parts[0]?.[2];
  return key !== "variant" && unit !== undefined && parts.every((part) => part[2] === unit)
    ? { title: `${title} (${unit})`, unit: "count", categories: parts.map((part) => part[1]) }
    : { title, unit: "count", categories: values };
}

/** A setting that went wrong is no part of the line, and by default has no value either. */
function lineOf(
  settings: Setting[],
  metric: Metric,
  xs: number[],
  withWrong: boolean,
): Omit<Line, "label"> {
  const means = settings.map(({ means, wentWrong }) => (wentWrong ? null : means[metric.index]));
  return {
    x: xs,
    y: means.map((mean) => mean?.mean ?? null),
    bars: means.map((each) =>
      each?.mean == null || each.high === null
        ? null
        : [Math.max(2 * each.mean - each.high, Math.min(metric.floor, each.mean)), each.high],
    ),
    crosses: settings.flatMap(({ means, wentWrong }, i) =>
      wentWrong ? { x: xs[i], y: withWrong ? means[metric.index].mean : null } : [],
    ),
    shape: "line-and-points",
  };
}

/** A line for each combination of the other dimensions. */
export function figureOf(grid: Grid, metric: Metric, across: number, showsWrong: boolean): Figure {
  const { dimensions, seeds } = grid;
  const withWrong = showsWrong || metric.isProgress;
  const groups = new Map<string, Setting[]>();
  for (const setting of grid.settings) {
    const label = inWords(dimensions, setting.choices, across) || metric.title;
    groups.set(label, [...(groups.get(label) ?? []), setting]);
  }
  const dimension = dimensions.at(across);
  return {
    title: dimension ? `${metric.title} by ${keyTitle(dimension.key)}` : metric.title,
    x: axisOf(dimension ?? dimensionOf("setting", ["all seeds"])),
    y: { title: metric.title, unit: metric.unit },
    crossLabel: "went wrong",
    caption: seeds > 1 ? `Means over ${seeds} seeds, with 95% confidence intervals.` : undefined,
    lines: [...groups].slice(0, MOST_LINES).map(([label, settings], i, { length }) => {
      const shift = (i - (length - 1) / 2) * LINE_SHIFT;
      const xs = settings.map(({ choices }) => (choices[across] ?? 0) + shift);
      return { label, ...lineOf(settings, metric, xs, withWrong) };
    }),
  };
}

/** The settings whose points brought their flows' distributions to the page. */
export function settingsWithFlows(sweep: Sweep, grid: Grid): Setting[] {
  const known = new Set(sweep.samples.map(({ point }) => Math.floor(point / grid.seeds)));
  return grid.settings.filter(({ number }) => known.has(number));
}

export function figuresOfFlows(sweep: Sweep, grid: Grid, settings: Setting[]): Figure[] {
  return flowFigures(
    settings.map(({ number, choices, wentWrong }, i) => ({
      label: inWords(grid.dimensions, choices) || "all flows",
      colour: seriesColour(i),
      wentWrong: wentWrong > 0,
      samples: sweep.samples
        .filter(({ point }) => Math.floor(point / grid.seeds) === number)
        .map(({ flows }) => flows),
    })),
  );
}
