// A sweep: each metric's mean over seeds, with its confidence interval, against a varied key.
import { type ReactElement, useMemo, useState } from "react";
import { Chart } from "../../shared/chart/Chart";
import type { Figure, Line } from "../../shared/chart/figure";
import { format, plural, type Unit } from "../../shared/format";
import { type Mean, rowsOf, type Sweep } from "../data";
import { type Column, DataTable } from "../parts/DataTable";
import { Expectations, ExpectationsBadge, Note, OutcomeBadge, Page, Section } from "../parts/Frame";

const MOST_LINES = 8;
/** Sideways, in categories, so that the bars of several lines do not hide each other. */
const LINE_SHIFT = 0.05;
/** What the user asked to measure follows the last metric that every sweep has. */
const LAST_USUAL_METRIC = "slowdown_max";
const FIRST_SHOWN = [
  "fct_mean_ns",
  "fct_p99_ns",
  "slowdown_p99",
  "goodput_bps",
  "peak_queue_bytes",
  "pfc_pause_sent",
  "drops",
];
const UNITS: Record<string, Unit> = { ns: "time", bytes: "bytes", bps: "rate" };

interface Dimension {
  key: string;
  values: string[];
}

interface Setting {
  /** An index into the values of each dimension. */
  choices: number[];
  /** By metric. */
  means: Mean[];
}

interface Metric {
  name: string;
  unit: Unit;
  index: number;
}

interface Grid {
  dimensions: Dimension[];
  settings: Setting[];
  metrics: Metric[];
  firstShown: Metric[];
}

/** The last dimension changes fastest. */
function choicesOf(dimensions: Dimension[], setting: number): number[] {
  return dimensions.map(({ values }, i) => {
    const stride = dimensions
      .slice(i + 1)
      .reduce((product, later) => product * later.values.length, 1);
    return Math.floor(setting / stride) % values.length;
  });
}

function gridOf(sweep: Sweep): Grid {
  const dimensions = [
    ...sweep.vary,
    ...(sweep.variants.length > 0 ? [{ key: "variant", values: sweep.variants }] : []),
  ];
  const metrics = sweep.metrics.map(({ name, unit }, index) => ({
    name,
    unit: UNITS[unit] ?? "count",
    index,
  }));
  const means = rowsOf(sweep.means);
  const settings = Array.from({ length: Math.floor(means.length / metrics.length) }, (_, i) => ({
    choices: choicesOf(dimensions, i),
    means: means.slice(i * metrics.length, (i + 1) * metrics.length),
  }));
  const asked = metrics.slice(metrics.findIndex(({ name }) => name === LAST_USUAL_METRIC) + 1);
  const usual = FIRST_SHOWN.flatMap(
    (wanted) => metrics.find(({ name }) => name === wanted) ?? [],
  ).filter(({ index }) => settings.some((setting) => setting.means[index].mean));
  return {
    dimensions,
    settings,
    metrics,
    firstShown: [...new Set([...asked, ...usual])].slice(0, Math.max(asked.length, 6)),
  };
}

function describe(dimensions: Dimension[], choices: number[], except = -1): string {
  return dimensions
    .flatMap(({ key, values }, i) => (i === except ? [] : `${key}=${values[choices[i]]}`))
    .join(", ");
}

/** A line for each combination of the other dimensions. */
function figureOf({ dimensions, settings }: Grid, metric: Metric, across: number): Figure {
  const lines = new Map<string, Required<Pick<Line, "x" | "y" | "bars">>>();
  for (const { choices, means } of settings) {
    const label = describe(dimensions, choices, across) || "mean";
    const line = lines.get(label) ?? { x: [], y: [], bars: [] };
    const { mean, high } = means[metric.index];
    line.x.push(choices[across] ?? 0);
    line.y.push(mean);
    line.bars.push(mean === null || high === null ? null : [2 * mean - high, high]);
    lines.set(label, line);
  }
  return {
    title: dimensions.length > 0 ? `${metric.name} by ${dimensions[across].key}` : metric.name,
    x: {
      title: dimensions[across]?.key ?? "Setting",
      unit: "count",
      categories: dimensions[across]?.values ?? ["all seeds"],
    },
    y: { title: metric.name, unit: metric.unit },
    lines: [...lines].slice(0, MOST_LINES).map(([label, line], i, { length }) => ({
      label,
      ...line,
      x: line.x.map((x) => x + (i - (length - 1) / 2) * LINE_SHIFT),
      shape: "line-and-points",
    })),
  };
}

function columnsOf({ dimensions }: Grid, metrics: Metric[]): Column<Setting>[] {
  return [
    ...dimensions.map(({ key, values }, i): Column<Setting> => ({
      title: key,
      value: ({ choices }) => values[choices[i]],
    })),
    ...metrics.map(({ name, unit, index }): Column<Setting> => ({
      title: name,
      unit,
      value: ({ means }) => means[index].mean,
      cell: ({ means }) => {
        const { n, mean, high } = means[index];
        return (
          <span title={plural(n, "seed")}>
            {format(unit, mean)}
            {mean !== null && high !== null && (
              <span className="muted"> ± {format(unit, high - mean, 2)}</span>
            )}
          </span>
        );
      },
    })),
  ];
}

function Troubles({ sweep, grid }: { sweep: Sweep; grid: Grid }): ReactElement {
  const troubles = useMemo(() => rowsOf(sweep.troubles), [sweep]);
  const settingOf = (point: number): string =>
    describe(
      grid.dimensions,
      choicesOf(grid.dimensions, Math.floor(point / Math.max(sweep.seedCount, 1))),
    );
  return (
    <Section title="Points that went wrong">
      <DataTable
        label="Points that went wrong"
        rows={troubles}
        searchable
        columns={[
          { title: "Point", value: ({ point }) => point },
          { title: "Setting", value: ({ point }) => settingOf(point) },
          { title: "Seed", value: ({ seed }) => seed },
          {
            title: "Outcome",
            value: ({ outcome }) => outcome,
            cell: ({ outcome }) => <OutcomeBadge outcome={outcome} />,
          },
          {
            title: "Reason",
            value: ({ reason }) => reason,
            cell: ({ reason }) => <span className="prose">{reason}</span>,
          },
        ]}
      />
      {troubles.length < sweep.troubleCount && (
        <Note>These are the first; sweep.csv has them all.</Note>
      )}
    </Section>
  );
}

export function SweepPage({ sweep }: { sweep: Sweep }): ReactElement {
  const grid = useMemo(() => gridOf(sweep), [sweep]);
  const sizes = grid.dimensions.map(({ values }) => values.length);
  const [across, setAcross] = useState(Math.max(sizes.lastIndexOf(Math.max(...sizes)), 0));
  const [metrics, setMetrics] = useState(grid.firstShown);
  const figures = useMemo(
    () => metrics.map((metric) => figureOf(grid, metric, across)),
    [grid, metrics, across],
  );
  const settingCount = sizes.reduce((a, b) => a * b, 1);
  const expectations = rowsOf(sweep.expectations).map(({ values, text, ...rest }) => ({
    ...rest,
    text: [...values.map((value, i) => `${sweep.vary[i].key}=${value}:`), text].join(" "),
  }));
  const toggle = (metric: Metric): void =>
    setMetrics(
      metrics.includes(metric) ? metrics.filter((other) => other !== metric) : [...metrics, metric],
    );

  return (
    <Page
      title={sweep.name}
      badges={
        <>
          <span className={`badge ${sweep.troubleCount > 0 ? "bad" : "good"}`}>
            {sweep.troubleCount > 0
              ? `${plural(sweep.troubleCount, "point")} went wrong`
              : "no point went wrong"}
          </span>
          <ExpectationsBadge list={expectations} />
        </>
      }
      subtitle={`Sweep · ${plural(settingCount, "setting")} · ${plural(Math.max(sweep.seedCount, 1), "seed")} · ${plural(sweep.points, "point")}`}
      version={sweep.program_version}
    >
      {sweep.troubleCount > 0 && <Troubles sweep={sweep} grid={grid} />}
      {expectations.length > 0 && <Expectations list={expectations} />}
      <Section
        title="Means over seeds"
        tools={
          sizes.length > 1 && (
            <label>
              Across{" "}
              <select value={across} onChange={(event) => setAcross(Number(event.target.value))}>
                {grid.dimensions.map(({ key }, i) => (
                  <option key={i} value={i}>
                    {key}
                  </option>
                ))}
              </select>
            </label>
          )
        }
      >
        <div className="chips" role="group" aria-label="Metrics">
          {grid.metrics.map((metric) => (
            <button
              type="button"
              key={metric.index}
              aria-pressed={metrics.includes(metric)}
              onClick={() => toggle(metric)}
            >
              {metric.name}
            </button>
          ))}
        </div>
        <div className="charts">
          {figures.map((figure, i) => (
            <Chart key={`${metrics[i].index} ${across}`} figure={figure} height={200} />
          ))}
        </div>
        <Note>
          {sweep.seedCount > 1
            ? "Bars and ± give the 95% confidence interval of the mean, by Student's t."
            : "With one seed there are no confidence intervals."}
          {settingCount / (sizes[across] ?? 1) > MOST_LINES &&
            ` The charts show the first ${MOST_LINES} combinations of the other keys.`}
        </Note>
      </Section>
      <Section title="Settings">
        <DataTable
          key={metrics.length}
          label="Settings"
          rows={grid.settings}
          columns={columnsOf(grid, metrics)}
          pageSize={20}
          searchable
        />
        {grid.settings.length < settingCount && (
          <Note>These are the first; means.csv has them all.</Note>
        )}
      </Section>
    </Page>
  );
}
