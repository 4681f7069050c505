// A chart with a legend. Dragging zooms, a double click zooms out, and it saves as SVG or PNG.
import "uplot/dist/uPlot.min.css";
import "./chart.css";

import { type ReactElement, type ReactNode, type RefObject } from "react";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import { createPortal } from "react-dom";
import type uPlot from "uplot";
import { format } from "../format";
import { onPaper, usePalette } from "../theme";
import {
  colourOf,
  crossLabelsOf,
  type Figure,
  laidOut,
  type Range,
  valueAt,
  wholeRange,
  yRangeOf,
} from "./figure";
import { axisTitle, markLabel } from "./labels";
import { download, pngOf, svgOf } from "./picture";
import { dataOf, newPlot, type Scene } from "./plot";

export interface ChartProps {
  /** The chart is drawn again whenever this is another object. */
  figure: Figure;
  note?: ReactNode;
  height?: number;
  /** For charts that zoom together; null shows everything. Without it a chart zooms alone. */
  zoom?: { range: Range | null; set: (range: Range | null) => void };
  /** A position on the x axis to mark. The legend gives the values there. */
  playhead?: number;
  /** Takes the position of a click. */
  onPick?: (x: number) => void;
}

function usePlot(
  parent: RefObject<HTMLElement | null>,
  scene: Scene,
  hidden: ReadonlySet<string>,
): uPlot | null {
  const palette = usePalette();
  const latest = useRef(scene);
  const [plot, setPlot] = useState<uPlot | null>(null);
  const { figure, xRange, yRange } = scene;
  const looks = JSON.stringify([
    figure.x.log,
    figure.y.log,
    figure.lines.map((line) => [line.shape, line.colour, line.filled, line.dashed, line.base]),
  ]);

  useLayoutEffect(() => {
    latest.current = scene;
  });
  useLayoutEffect(() => {
    const box = parent.current;
    if (box === null) return undefined;
    const made = newPlot(box, () => latest.current, palette);
    const observer = new ResizeObserver(() =>
      made.setSize({ width: box.clientWidth, height: box.clientHeight }),
    );
    observer.observe(box);
    setPlot(made);
    return () => {
      observer.disconnect();
      made.destroy();
    };
  }, [parent, palette, looks]);

  const data = useMemo(() => dataOf(figure.lines), [figure]);
  useEffect(() => {
    // The plot of an earlier figure lasts for one more render.
    if (plot === null || !plot.root.isConnected) return;
    plot.batch(() => {
      plot.setData(data);
      figure.lines.forEach((line, i) => plot.setSeries(i + 1, { show: !hidden.has(line.label) }));
    });
  }, [plot, data, figure, hidden, xRange, yRange]);
  return plot;
}

interface LegendProps {
  figure: Figure;
  at: number | undefined;
  hidden: ReadonlySet<string>;
  onHide: (hidden: ReadonlySet<string>) => void;
}

function Legend({ figure, at, hidden, onHide }: LegendProps): ReactElement {
  const toggle = (label: string): void => {
    const next = new Set(hidden);
    if (!next.delete(label)) next.add(label);
    onHide(next);
  };
  return (
    <div className="chart-legend">
      {figure.lines.map((line, i) => (
        <button
          type="button"
          key={i}
          aria-pressed={!hidden.has(line.label)}
          onClick={() => toggle(line.label)}
        >
          <i
            className={line.dashed ? "dashed" : undefined}
            style={{ color: `var(--${colourOf(line, i)})` }}
          />
          {line.label}
          <output>{at === undefined ? "" : format(figure.y.unit, valueAt(line, at))}</output>
        </button>
      ))}
      {figure.marks?.map((mark, i) => (
        <span key={i}>
          <i className="dashed" style={{ color: `var(--${mark.colour})` }} />
          {markLabel(figure.y, mark)}
        </span>
      ))}
      {crossLabelsOf(figure).map(({ label, upright }) => (
        <span key={label}>
          {upright ? "⋮" : "✕"} {label}
        </span>
      ))}
    </div>
  );
}

function Playhead({ x, range: [min, max] }: { x: number; range: Range }): ReactElement | null {
  if (x < min || x > max) return null;
  return <div className="chart-playhead" style={{ left: `${(100 * (x - min)) / (max - min)}%` }} />;
}

export function Chart(props: ChartProps): ReactElement {
  const { note, height = 180, playhead, onPick } = props;
  const figure = useMemo(() => laidOut(props.figure), [props.figure]);
  const box = useRef<HTMLDivElement>(null);
  const [ownRange, setOwnRange] = useState<Range | null>(null);
  const [hovered, hover] = useState<number | null>(null);
  const [hidden, setHidden] = useState<ReadonlySet<string>>(new Set());
  const zoom = props.zoom ?? { range: ownRange, set: setOwnRange };

  const shown = useMemo(() => {
    const coloured = figure.lines.map((line, i) => ({ ...line, colour: colourOf(line, i) }));
    return { ...figure, lines: coloured.filter((line) => !hidden.has(line.label)) };
  }, [figure, hidden]);
  const xRange = useMemo(() => zoom.range ?? wholeRange(figure), [zoom.range, figure]);
  const yRange = useMemo(() => yRangeOf(shown, xRange), [shown, xRange]);
  const plot = usePlot(box, { figure, xRange, yRange, zoomTo: zoom.set, hover }, hidden);

  const picture = (): Blob => onPaper((palette) => svgOf(shown, xRange, palette));
  const saveSvg = (): void => download(picture(), figure.title, "svg");
  const savePng = async (): Promise<void> => download(await pngOf(picture()), figure.title, "png");

  return (
    <figure className="chart" aria-label={figure.title}>
      <figcaption>
        <strong>{figure.title}</strong>
        {zoom.range !== null && (
          <button type="button" onClick={() => zoom.set(null)}>
            Zoom out
          </button>
        )}
        <button type="button" title="Save as SVG" onClick={saveSvg}>
          SVG
        </button>
        <button type="button" title="Save as PNG" onClick={() => void savePng()}>
          PNG
        </button>
      </figcaption>
      <div className="chart-axes">
        <span className="chart-y-title" style={{ height }}>
          {axisTitle(figure.y, yRange)}
        </span>
        <div
          ref={box}
          className="chart-plot"
          style={{ height }}
          onClick={() => hovered !== null && onPick?.(hovered)}
          onDoubleClick={() => zoom.set(null)}
        />
        <span className="chart-x-title">{axisTitle(figure.x, xRange)}</span>
      </div>
      {plot !== null &&
        playhead !== undefined &&
        createPortal(<Playhead x={playhead} range={xRange} />, plot.over)}
      {!figure.lanes && (
        <Legend figure={figure} at={hovered ?? playhead} hidden={hidden} onHide={setHidden} />
      )}
      {figure.caption !== undefined && <p className="chart-note">{figure.caption}</p>}
      {note != null && <p className="chart-note">{note}</p>}
    </figure>
  );
}
