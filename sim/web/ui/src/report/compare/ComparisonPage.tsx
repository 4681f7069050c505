// Several runs side by side: a study's variants and seeds, or any folders.
import { type ReactElement, useMemo } from "react";
import { Chart } from "../../shared/chart/Chart";
import type { Figure, Line } from "../../shared/chart/figure";
import { format, plural, type Unit } from "../../shared/format";
import { seriesColour } from "../../shared/theme";
import { type ComparedRun, type Comparison, type Overview, rowsOf } from "../data";
import { type Column, DataTable } from "../parts/DataTable";
import { Expectations, ExpectationsBadge, Note, OutcomeBadge, Page, Section } from "../parts/Frame";
import * as lines from "../parts/overviewLines";

const MOST_LINES = 24;

const MEASURES: [title: string, Unit, (overview: Overview) => number | null][] = [
  ["Finished", "count", ({ summary }) => summary.flows.finished],
  ["Ended", "time", ({ summary }) => summary.end_ns],
  ["Mean FCT", "time", ({ fct }) => fct?.mean ?? null],
  ["p99 FCT", "time", ({ fct }) => fct?.p99 ?? null],
  ["p99 slowdown", "ratio", ({ slowdown }) => slowdown?.p99 ?? null],
  ["Peak queue", "bytes", ({ peakQueue }) => peakQueue],
  ["Drops", "count", ({ summary }) => summary.drops],
  ["Pauses", "count", ({ summary }) => summary.pfc_pause_sent],
  ["ECN marks", "count", ({ summary }) => summary.ecn_marked],
  ["Resent", "count", ({ summary }) => summary.retransmits],
];

/** The runs that differ only in their seed. */
interface Family {
  label: string;
  colour: string;
  runs: ComparedRun[];
}

function familiesOf(runs: ComparedRun[]): Family[] {
  const labelOf = ({ label }: ComparedRun): string => label.replace(/(^|\/)seed-\d+$/, "");
  const lone = new Set(runs.map(labelOf)).size === 1;
  const families = new Map<string, Family>();
  for (const run of runs) {
    const label = lone ? run.label : labelOf(run);
    const family = families.get(label) ?? { label, colour: seriesColour(families.size), runs: [] };
    family.runs.push(run);
    families.set(label, family);
  }
  return [...families.values()];
}

function Swatch({ colour }: { colour: string }): ReactElement {
  return <i className="swatch" style={{ background: `var(--${colour})` }} />;
}

/** Each number has a bar, as long as its share of the column's largest. */
function measureColumns<Row>(rows: Row[], runsOf: (row: Row) => ComparedRun[]): Column<Row>[] {
  return MEASURES.map(([title, unit, measure]) => {
    const value = (row: Row): number | null => {
      const known = runsOf(row).flatMap(({ overview }) => measure(overview) ?? []);
      return known.length > 0 ? known.reduce((a, b) => a + b) / known.length : null;
    };
    const most = rows.reduce((largest, row) => Math.max(largest, value(row) ?? 0), 0) || 1;
    const cell = (row: Row): ReactElement => (
      <span
        className="gauge"
        style={{ backgroundSize: `${(100 * (value(row) ?? 0)) / most}% 3px` }}
      >
        {format(unit, value(row))}
      </span>
    );
    return { title, unit, value, cell };
  });
}

function Runs({
  comparison,
  families,
}: {
  comparison: Comparison;
  families: Family[];
}): ReactElement {
  const { runs, linked } = comparison;
  const [runColumns, familyColumns] = useMemo(() => {
    const colours = new Map(
      families.flatMap(({ runs, colour }) => runs.map((run) => [run, colour] as const)),
    );
    const address = ({ label }: ComparedRun): string =>
      `./${label.split("/").map(encodeURIComponent).join("/")}/report.html`;
    const ofRuns: Column<ComparedRun>[] = [
      {
        title: "Run",
        value: (run) => run.label,
        cell: (run) => (
          <>
            <Swatch colour={colours.get(run) ?? "muted"} />
            {linked ? <a href={address(run)}>{run.label}</a> : run.label}
          </>
        ),
      },
      {
        title: "Outcome",
        value: (run) => run.overview.summary.outcome,
        cell: (run) => <OutcomeBadge outcome={run.overview.summary.outcome} />,
      },
      ...measureColumns(runs, (run) => [run]),
    ];
    const ofFamilies: Column<Family>[] = [
      {
        title: "Variant",
        value: (family) => family.label,
        cell: ({ colour, label }) => (
          <>
            <Swatch colour={colour} />
            {label}
          </>
        ),
      },
      { title: "Seeds", unit: "count", value: (family) => family.runs.length },
      ...measureColumns(families, (family) => family.runs),
    ];
    return [ofRuns, ofFamilies] as const;
  }, [runs, linked, families]);
  return (
    <>
      {families.length < runs.length && (
        <Section title="Means over seeds">
          <DataTable
            label="Means over seeds"
            rows={families}
            columns={familyColumns}
            pageSize={16}
            searchable
          />
        </Section>
      )}
      <Section title="Runs">
        <DataTable label="Runs" rows={runs} columns={runColumns} pageSize={16} searchable />
      </Section>
    </>
  );
}

function figuresOf(families: Family[]): Figure[] {
  const each = Math.max(Math.floor(MOST_LINES / families.length), 1);
  const drawn = families
    .flatMap(({ runs, colour }) => runs.slice(0, each).map((run) => ({ ...run, colour })))
    .slice(0, MOST_LINES);
  const linesOf = (points: (overview: Overview) => Omit<Line, "label"> | undefined): Line[] =>
    drawn.flatMap(({ label, colour, overview }) => {
      const line = points(overview);
      return line?.y.some((value) => value !== null) ? { label, colour, ...line } : [];
    });
  const overTime = (title: string, unit: Unit, total: "sent" | "paused" | "deepest"): Figure => ({
    title,
    x: { title: "Time", unit: "time" },
    y: { title, unit },
    lines: linesOf((overview) => lines.totalOverTime(overview, total)),
  });
  return [
    lines.completionFigure(
      linesOf(({ curves }) => rowsOf(curves).map(({ points }) => lines.completionCurve(points))[0]),
    ),
    lines.slowdownFigure(
      linesOf((overview) => lines.slowdownCurve(overview, "p99")),
      "Slowdown by size, 99th percentile",
    ),
    overTime("Sent by all hosts", "rate", "sent"),
    overTime("Deepest queue", "bytes", "deepest"),
    overTime("Paused queues", "count", "paused"),
  ].filter((figure) => figure.lines.some((line) => line.y.some(Boolean)));
}

function Differences({
  comparison,
  families,
}: {
  comparison: Comparison;
  families: Family[];
}): ReactElement | null {
  const { runs, fullRuns, differenceCount } = comparison;
  const all = rowsOf(comparison.differences);
  // A family is shown by its first run, and so without its seeds.
  const rows = all.filter(({ key }) => key !== "seed" || families.length === runs.length);
  const columns = families
    .map(({ label, runs: [first] }) => ({ label, index: runs.indexOf(first) }))
    .filter(({ index }) => index < fullRuns);
  if (rows.length === 0) return null;
  return (
    <Section title="Settings that differ">
      <DataTable
        label="Settings that differ"
        rows={rows}
        columns={[
          { title: "Key", value: (row) => row.key, cell: (row) => <code>{row.key}</code> },
          ...columns.map(({ label, index }): Column<(typeof rows)[number]> => ({
            title: label,
            value: (row) => row.values[index] || "–",
          })),
        ]}
      />
      {differenceCount > all.length && (
        <Note>
          {plural(differenceCount - all.length, "more key")} differ; see each scenario.yaml.
        </Note>
      )}
    </Section>
  );
}

export function ComparisonPage({ comparison }: { comparison: Comparison }): ReactElement {
  const { runs, studies, fullRuns } = comparison;
  const families = useMemo(() => familiesOf(runs), [runs]);
  const figures = useMemo(() => figuresOf(families), [families]);
  const summaries = runs.map(({ label, overview }) => ({ label, ...overview.summary }));
  const expectations = [...studies, ...summaries].flatMap(({ label, expectations }) =>
    expectations.map((each) => ({ ...each, text: label ? `${label}: ${each.text}` : each.text })),
  );
  const names = new Set(summaries.map(({ name }) => name));
  return (
    <Page
      title={names.size === 1 ? summaries[0].name : "Comparison"}
      badges={
        <>
          {[...new Set(summaries.map(({ outcome }) => outcome))].map((outcome) => (
            <OutcomeBadge key={outcome} outcome={outcome} />
          ))}
          <ExpectationsBadge list={expectations} />
        </>
      }
      subtitle={plural(runs.length, "run")}
      version={[...new Set(summaries.map((summary) => summary.program_version))].join(" and ")}
    >
      <Runs comparison={comparison} families={families} />
      <div className="pair">
        <Section title="Findings">
          <div className="findings">
            {summaries.map(
              ({ label, findings }, i) =>
                findings.length > 0 && (
                  <details key={i} open={runs.length <= 3}>
                    <summary>
                      {label} <span className="muted">{plural(findings.length, "finding")}</span>
                    </summary>
                    <ul>
                      {findings.map((finding, k) => (
                        <li key={k}>{finding}</li>
                      ))}
                    </ul>
                  </details>
                ),
            )}
          </div>
          {summaries.every(({ findings }) => findings.length === 0) && (
            <Note>Nothing stood out.</Note>
          )}
        </Section>
        <Expectations list={expectations} />
      </div>
      {figures.length > 0 && (
        <Section title="Charts">
          <div className="charts">
            {figures.map((figure) => (
              <Chart key={figure.title} figure={figure} height={220} />
            ))}
          </div>
          {runs.length > MOST_LINES && (
            <Note>
              The charts show at most {MOST_LINES} runs. Only the first {fullRuns} bring curves,
              findings and settings to this page.
            </Note>
          )}
        </Section>
      )}
      <Differences comparison={comparison} families={families} />
    </Page>
  );
}
