// The way from one run of a study or a sweep to the page of the whole.
import type { ReactElement } from "react";
import type { Part } from "../data";

/** Nothing if the page has been taken out of the folder that it was written into. */
export function BackLink({ part }: { part: Part }): ReactElement | null {
  const names = part.folder.split("/");
  const here = location.pathname.split("/").slice(-1 - names.length, -1);
  const isInPlace = names.every((name, i) =>
    [encodeURI(name), encodeURIComponent(name)].includes(here[i]),
  );
  if (!isInPlace) return null;
  return (
    <nav>
      <a href={`${"../".repeat(names.length)}report.html`}>← All runs of this {part.whole}</a>
    </nav>
  );
}
