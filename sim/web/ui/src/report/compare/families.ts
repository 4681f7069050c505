// The runs of a comparison, grouped by what they have in common, and their charts.
import type { Figure } from "../../shared/chart/figure";
import type { Unit } from "../../shared/format";
import { seriesColour } from "../../shared/theme";
import type { ComparedRun } from "../data";
import { flowFigures, labelOf, meanOverTime } from "./pooled";

export const MOST_LINES = 24;

const POINT_FOLDER = /(^|\/)\d+\/?$/;
const SEED_FOLDER = /(^|\/)seed-\d+\/?$/;

/** The runs that differ only in their seed. */
export interface Family {
  label: string;
  colour: string;
  wentWrong: boolean;
  runs: ComparedRun[];
}

/** A sweep's folders have only numbers for names. */
export function runLabel({ label, part }: ComparedRun): string {
  return part?.setting ? `${label} (${part.setting})` : label;
}

function familyLabel({ label, part }: ComparedRun): string {
  const folder = part?.whole === "sweep" ? POINT_FOLDER : SEED_FOLDER;
  return [label.replace(folder, ""), part?.setting].filter(Boolean).join(" ") || "all runs";
}

/** The points of each sweep are put in the order of their values. Other runs stay as they are. */
export function inOrder(runs: ComparedRun[]): ComparedRun[] {
  const groups = new Map<string, ComparedRun[]>();
  for (const run of runs) {
    const key = run.part?.whole === "sweep" ? run.label.replace(POINT_FOLDER, "") : run.label;
    const group = groups.get(key) ?? [];
    group.push(run);
    groups.set(key, group);
  }
  const place = ({ part }: ComparedRun): number => part?.place ?? 0;
  return [...groups.values()].flatMap((group) => group.sort((a, b) => place(a) - place(b)));
}

export function familiesOf(runs: ComparedRun[], labelOfRun = familyLabel): Family[] {
  const families = new Map<string, Family>();
  for (const run of runs) {
    const label = labelOfRun(run);
    const colour = seriesColour(families.size);
    const family = families.get(label) ?? { label, colour, wentWrong: false, runs: [] };
    family.runs.push(run);
    family.wentWrong ||= run.shortfall !== null;
    families.set(label, family);
  }
  return [...families.values()];
}

/** A line for each of the first few seeds, in its variant's colour if there are variants. */
export function seedsOf(families: Family[]): Family[] {
  const each = Math.max(Math.floor(MOST_LINES / families.length), 1);
  return families.flatMap(({ runs, colour }) =>
    familiesOf(runs.slice(0, each), runLabel).map((seed) =>
      families.length > 1 ? { ...seed, colour } : seed,
    ),
  );
}

export function figuresOfFlows(families: Family[]): Figure[] {
  return flowFigures(
    families.slice(0, MOST_LINES).map((family) => ({
      ...family,
      samples: family.runs
        .filter(({ overview }) => overview.curves.rows.length > 0 || overview.fct === null)
        .map(({ overview, shortfall }) => ({
          ...overview,
          outOf: shortfall === null ? null : overview.summary.flows.total,
        })),
    })),
  );
}

export function figuresOverTime(families: Family[]): Figure[] {
  const figure = (
    title: string,
    y: { title: string; unit: Unit },
    total: "sent" | "paused" | "deepest",
  ): Figure => ({
    title,
    x: { title: "Time", unit: "time" },
    y,
    caption: families.some(({ runs }) => runs.length > 1) ? "Means over seeds." : undefined,
    lines: families.slice(0, MOST_LINES).flatMap((family) => {
      const known = family.runs.map((run) => run.overview).filter((run) => run.overTime.rows[0]);
      const { colour, wentWrong: dashed } = family;
      const label = labelOf(family, known.length);
      return known.length > 0 ? { label, colour, dashed, ...meanOverTime(known, total) } : [];
    }),
  });
  return [
    figure("Sent by all hosts", { title: "Rate", unit: "rate" }, "sent"),
    figure("Deepest queue", { title: "Queue depth", unit: "bytes" }, "deepest"),
    figure("Paused queues", { title: "Queues paused", unit: "count" }, "paused"),
  ].filter(({ lines }) => lines.some((line) => line.y.some(Boolean)));
}
