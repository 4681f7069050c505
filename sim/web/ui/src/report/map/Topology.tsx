// The fabric at one moment.
import "./map.css";

import { type MouseEvent, type ReactElement, type RefObject } from "react";
import { useDeferredValue, useLayoutEffect, useMemo, useRef, useState } from "react";
import { format, plural } from "../../shared/format";
import { type Episode, type Flow, LEFT_OUT } from "../data";
import { Section } from "../parts/Frame";
import { sentBy } from "../run/figures";
import { TABLES_ID } from "../run/Infiniband";
import { flowLabel, fullQueueOf, isDown, linkRateAt, pairLabel, pathOf } from "../run/model";
import { peerOf, type Port, queueLabel, readPort, readQueue, type Run } from "../run/model";
import { sumAt } from "../run/points";
import { wordsOf } from "../run/words";
import { layCables } from "./cables";
import { type Drawing, Halo, Handles, Nodes, Racks, Traffic } from "./layers";
import { placeNodes } from "./place";

const MOST_ZOOM = 32;
const MOST_LISTED_FLOWS = 200;

interface Props {
  run: Run;
  time: number;
  port: Port;
  flow: Flow | null;
  episode: Episode | null;
  /** The switch whose forwarding table is shown. */
  table: number | null;
  onPort: (port: Port) => void;
  onNode: (node: number) => void;
  onFlow: (flow: Flow | null) => void;
}

function useWidth(element: RefObject<HTMLElement | null>): number {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const box = element.current;
    if (box === null) return undefined;
    const observer = new ResizeObserver(() => setWidth(box.clientWidth));
    setWidth(box.clientWidth);
    observer.observe(box);
    return () => observer.disconnect();
  }, [element]);
  return width;
}

function drawingOf(run: Run, width: number): Drawing {
  const place = placeNodes(run, width);
  const halves = layCables(run, place);
  const pitch = place.width / Math.max(halves.filter((half) => !half.inRack).length / 2, 1);
  return { run, place, halves, thickness: pitch > 14 ? 3 : pitch > 6 ? 2 : pitch > 1.5 ? 1 : 0.5 };
}

/** Queue by queue, since a peak is one queue's too. */
function waitingAt(run: Run, port: Port, time: number): string {
  const depths = port.queues.flatMap((queue) => {
    const { depth } = readQueue(queue, time);
    const where = port.queues.length > 1 ? ` in ${queueLabel(run, queue.priority)}` : "";
    return depth > 0 ? `${format("bytes", depth)} waiting${where}` : [];
  });
  return depths.length > 0 ? `up to ${depths.join(" and ")}` : "0 B waiting";
}

function stateOf(run: Run, port: Port, time: number): string {
  const link = `${port.name} → ${peerOf(run, port).name}`;
  if (!run.sampled) return link;
  if (isDown(port, time)) return `${link}: down`;
  const rate = linkRateAt(run, port, time);
  const [now, built] = [rate, port.rate].map((each) => format("rate", each));
  const sent = Math.min(sumAt(sentBy(run, port.queues), time), rate);
  return (
    `${link}: ${format("rate", sent)} of ${now}${now === built ? "" : ` (built for ${built})`}, ` +
    `${waitingAt(run, port, time)}, ` +
    `${wordsOf(run).paused} ${format("share", readPort(port, time).paused)} of the time`
  );
}

function routeOf(run: Run, flow: Flow, path: number[]): string {
  const nodes = path.map((id) => (id === LEFT_OUT ? LEFT_OUT : run.ports[id].node));
  if (path.length === 0 || path.includes(LEFT_OUT))
    return "some or all of its path is left out of this page";
  if (new Set(nodes).size < path.length) return `spread over ${path.length} links`;
  const last = run.nodes[run.ports[path[path.length - 1] ^ 1].node].name;
  const atEnd = flow.pairs.some((pair) => run.pairs[pair].routes[0]?.[0] === null);
  const moved = atEnd && run.events.some(({ kind }) => kind === "link_down");
  return (
    [...path.map((id) => run.ports[id].name), last].join(" → ") +
    (moved ? ", by the routes at the end of the run" : "")
  );
}

function FlowPicker({ run, flow, onFlow }: Pick<Props, "run" | "flow" | "onFlow">): ReactElement {
  const options = useMemo(() => {
    const counts = new Map<string, number>();
    for (const label of run.flows.map(pairLabel)) counts.set(label, (counts.get(label) ?? 0) + 1);
    return [...new Set([...run.flows.slice(0, MOST_LISTED_FLOWS), ...(flow ? [flow] : [])])]
      .sort((a, b) => a.id - b.id)
      .map((each) => (
        <option key={each.id} value={each.id}>
          {counts.get(pairLabel(each)) === 1 ? pairLabel(each) : flowLabel(each)}
        </option>
      ));
  }, [run, flow]);
  const choose = (value: string): void =>
    onFlow(run.flows.find(({ id }) => `${id}` === value) ?? null);
  return (
    <label>
      Flow{" "}
      <select value={flow?.id ?? ""} onChange={(event) => choose(event.target.value)}>
        <option value="">none</option>
        {options}
      </select>
    </label>
  );
}

function Key({ run, stacked }: { run: Run; stacked: boolean }): ReactElement {
  return (
    <ul className="map-key">
      <li>
        <i className="load" /> load, 0 to 100%
      </li>
      <li>
        <i className="queue" /> queue, up to {format("bytes", fullQueueOf(run))}
      </li>
      <li>
        <i className="pause" /> {wordsOf(run).paused}
      </li>
      {run.ports.some((port) => port.changes.length > 0) && (
        <li>
          <i className="down" /> down
        </li>
      )}
      {run.detail.deadlock && (
        <li>
          <i className="cycle" /> deadlock, from {format("time", run.detail.deadlock.formed)}
        </li>
      )}
      <li className="muted">
        Each half of a link is the port that sends into it; click one for its charts, or a node for
        those of its hottest port.
        {stacked &&
          " A row in a rack is a host: its own port on the left, the switch's on the right."}
      </li>
    </ul>
  );
}

export function Topology(props: Props): ReactElement {
  const { run, time, port, flow, episode, table, onPort, onNode, onFlow } = props;
  const box = useRef<HTMLDivElement>(null);
  const width = useWidth(box);
  const [zoom, setZoom] = useState(1);
  const [hovered, setHovered] = useState<Port>();
  const drawing = useMemo(
    () => (width > 0 ? drawingOf(run, width * zoom) : null),
    [run, width, zoom],
  );
  // Thousands of handles would hold up the first paint.
  const hasHandles = useDeferredValue(drawing !== null, false);
  const path = flow ? pathOf(run, flow, time) : [];
  const { deadlock } = run.detail;

  // The chosen port stays in view as the map grows.
  useLayoutEffect(() => {
    const { x } = drawing?.halves[port.id].from ?? { x: 0 };
    const view = box.current;
    if (view && (x < view.scrollLeft || x > view.scrollLeft + view.clientWidth))
      view.scrollLeft = x - view.clientWidth / 2;
  }, [drawing, port]);

  const portUnder = ({ target }: MouseEvent): Port | undefined =>
    run.ports[Number((target as SVGElement).dataset.id)];
  const choose = (event: MouseEvent): void => {
    const chosen = portUnder(event);
    const { node } = (event.target as SVGElement).dataset;
    if (chosen) onPort(chosen);
    else if (node !== undefined) onNode(Number(node));
  };

  return (
    <Section
      title="Topology"
      tools={
        <>
          <FlowPicker run={run} flow={flow} onFlow={onFlow} />
          <span className="zoom">
            <button
              type="button"
              aria-label="Zoom the map out"
              disabled={zoom === 1}
              onClick={() => setZoom(zoom / 2)}
            >
              −
            </button>
            <button
              type="button"
              aria-label="Zoom the map in"
              disabled={zoom === MOST_ZOOM}
              onClick={() => setZoom(zoom * 2)}
            >
              +
            </button>
          </span>
        </>
      }
    >
      <div className="scrolls" ref={box}>
        {drawing && (
          <svg
            className={`map${path.length > 0 || episode ? " dimmed" : ""}${drawing.thickness < 2 ? " fine" : ""}`}
            role="img"
            aria-label="The fabric"
            width={drawing.place.width}
            height={drawing.place.height}
            style={{ "--thickness": `${drawing.thickness}px` } as object}
            onClick={choose}
            onMouseMove={(event) => setHovered(portUnder(event))}
            onMouseLeave={() => setHovered(undefined)}
          >
            <Racks {...drawing} />
            <Halo
              drawing={drawing}
              kind="cycle"
              ports={deadlock && time >= deadlock.formed ? deadlock.ports : []}
            />
            <Halo drawing={drawing} kind="chosen" ports={[port.id, hovered?.id ?? LEFT_OUT]} />

            <Halo drawing={drawing} kind="tree" ports={episode?.ports ?? []} />
            <Halo drawing={drawing} kind="path" ports={path} />
            <Traffic drawing={drawing} time={time} />
            {drawing.thickness < 2 && <Traffic drawing={drawing} time={time} only={port} />}
            {hasHandles && <Handles {...drawing} />}
            <Nodes {...drawing} />
          </svg>
        )}
      </div>
      <p className="map-status" data-testid="port-state">
        {stateOf(run, hovered ?? port, time)}
      </p>
      {run.detail.subnet && table !== null && (
        <p className="map-status">
          <a href={`#${TABLES_ID}`}>The forwarding table of {run.nodes[table].name}</a>
        </p>
      )}
      {flow && (
        <p className="map-status good" data-testid="path">
          {flow.name}: {routeOf(run, flow, path)}
        </p>
      )}
      {episode && (
        <p className="map-status bad">
          Marked: the {plural(episode.portCount, "port")} that {episode.rootName} kept{" "}
          {wordsOf(run).paused} between {format("time", episode.start)} and{" "}
          {format("time", episode.end)}.
        </p>
      )}
      <Key run={run} stacked={drawing?.place.stacked ?? false} />
    </Section>
  );
}
