import type { ReactElement } from "react";
import { Note } from "../parts/Frame";

/** Goes with any figures of single flows that stand beside a job's. */
export function JobNote(): ReactElement {
  return (
    <Note>
      A job waits for its slowest message while the others cross an idle fabric, so a slower job can
      have faster flows. Judge it by its time.
    </Note>
  );
}
