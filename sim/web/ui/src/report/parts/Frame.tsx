// What all kinds of report have: a heading, sections, verdicts.
import { type ReactElement, type ReactNode, useEffect } from "react";
import { format } from "../../shared/format";
import { ThemeToggle } from "../../shared/theme";
import type { Expectation } from "../data";

interface PageProps {
  title: string;
  badges?: ReactNode;
  subtitle: string;
  /** Stands above the title. */
  back?: ReactNode;
  version: string;
  children: ReactNode;
}

export function Page({
  title,
  badges,
  subtitle,
  back,
  version,
  children,
}: PageProps): ReactElement {
  useEffect(() => {
    document.title = `${title} – hicain-sim`;
  }, [title]);
  return (
    <div className="page">
      <header>
        <div>
          {back}
          <div className="title">
            <h1>{title}</h1>
            {badges}
          </div>
          <p className="muted">{subtitle}</p>
        </div>
        <ThemeToggle />
      </header>
      <main>{children}</main>
      <footer className="muted">
        <details>
          <summary>Made by hicain-sim {version}. Licences</summary>
          <pre>{document.getElementById("licences")?.textContent}</pre>
        </details>
      </footer>
    </div>
  );
}

interface SectionProps {
  id?: string;
  title: string;
  tools?: ReactNode;
  children: ReactNode;
}

export function Section({ id, title, tools, children }: SectionProps): ReactElement {
  return (
    <section id={id} className="card" aria-label={title}>
      <div className="section-head">
        <h2>{title}</h2>
        {tools}
      </div>
      {children}
    </section>
  );
}

export function Note({ children }: { children: ReactNode }): ReactElement {
  return <p className="note">{children}</p>;
}

export function OutcomeBadge({ outcome }: { outcome: string }): ReactElement {
  const mild = outcome === "time_limit" || outcome === "interrupted";
  const tone = outcome === "completed" ? "good" : mild ? "warn" : "bad";
  return <span className={`badge ${tone}`}>{outcome.replace("_", " ")}</span>;
}

export function ExpectationsBadge({ list }: { list: Expectation[] }): ReactElement | null {
  const failed = list.filter((expectation) => !expectation.passed).length;
  if (list.length === 0) return null;
  return (
    <span className={`badge ${failed > 0 ? "bad" : "good"}`}>
      {format("count", failed || list.length)} of {format("count", list.length)}{" "}
      {list.length === 1 ? "expectation" : "expectations"} {failed > 0 ? "failed" : "met"}
    </span>
  );
}

/** The failed ones come first. */
export function Expectations({ list }: { list: Expectation[] }): ReactElement {
  const ordered = [...list].sort((a, b) => Number(a.passed) - Number(b.passed));
  return (
    <Section title="Expectations">
      {list.length === 0 && <Note>The scenario states none.</Note>}
      <ul className="verdicts">
        {ordered.map(({ text, passed, expected, actual }, i) => (
          <li key={i}>
            <b className={passed ? "good" : "bad"}>{passed ? "ok" : "FAIL"}</b>
            <code>{text}</code>
            <span className={passed ? "muted" : "bad"}>
              {passed ? actual : `expected ${expected}, actual ${actual}`}
            </span>
          </li>
        ))}
      </ul>
    </Section>
  );
}
