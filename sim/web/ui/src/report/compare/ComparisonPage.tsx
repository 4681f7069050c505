// Several runs side by side: a study's variants and seeds, or any folders.
import { type ReactElement, useMemo, useState } from "react";
import { Chart } from "../../shared/chart/Chart";
import { plural } from "../../shared/format";
import { type Comparison, rowsOf } from "../data";
import { type Column, DataTable } from "../parts/DataTable";
import { Expectations, ExpectationsBadge, Note, OutcomeBadge, Page, Section } from "../parts/Frame";
import { familiesOf, type Family, figuresOfFlows, figuresOverTime } from "./families";
import { inOrder, MOST_LINES, runLabel, seedsOf } from "./families";
import { RunTables } from "./RunTables";

import "./compare.css";

function Charts({
  families,
  withFlows,
}: {
  families: Family[];
  withFlows: boolean;
}): ReactElement | null {
  const [pooled, setPooled] = useState(true);
  const drawn = useMemo(() => (pooled ? families : seedsOf(families)), [families, pooled]);
  const figures = useMemo(
    () => [...(withFlows ? figuresOfFlows(drawn) : []), ...figuresOverTime(drawn)],
    [drawn, withFlows],
  );
  const lineCount = pooled ? families.length : families.flatMap(({ runs }) => runs).length;
  if (figures.length === 0) return null;
  return (
    <Section
      title="Charts"
      tools={
        families.some(({ runs }) => runs.length > 1) && (
          <label>
            <input type="checkbox" checked={pooled} onChange={() => setPooled(!pooled)} /> Pool the
            seeds
          </label>
        )
      }
    >
      <div className="charts">
        {figures.map((figure) => (
          <Chart key={figure.title} figure={figure} height={220} />
        ))}
      </div>
      {lineCount > MOST_LINES && <Note>A chart has at most {MOST_LINES} lines.</Note>}
    </Section>
  );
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
  const { studies, fullRuns } = comparison;
  const runs = useMemo(() => inOrder(comparison.runs), [comparison]);
  const families = useMemo(() => familiesOf(runs), [runs]);
  const [withFlows, setWithFlows] = useState(runs.every(({ overview }) => overview.jobCount === 0));
  const wrong = runs.filter(({ shortfall }) => shortfall !== null).length;
  const summaries = runs.map((run) => ({ label: runLabel(run), ...run.overview.summary }));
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
          {wrong > 0 && <span className="badge bad">{plural(wrong, "run")} went wrong</span>}
          <ExpectationsBadge list={expectations} />
        </>
      }
      subtitle={plural(runs.length, "run")}
      version={[...new Set(summaries.map((summary) => summary.program_version))].join(" and ")}
    >
      <RunTables
        comparison={comparison}
        runs={runs}
        families={families}
        withFlows={withFlows}
        onFlows={setWithFlows}
      />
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
          {runs.length > fullRuns && (
            <Note>
              Only the first {fullRuns} runs bring their findings and settings to this page.
            </Note>
          )}
        </Section>
        <Expectations list={expectations} />
      </div>
      <Charts families={families} withFlows={withFlows} />
      <Differences comparison={comparison} families={families} />
    </Page>
  );
}
