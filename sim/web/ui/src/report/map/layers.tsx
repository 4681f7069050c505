// The layers of the map. Cables that look alike share one path, so that thousands stay quick.
import { memo, type ReactElement } from "react";
import { LEFT_OUT } from "../data";
import { fullQueueOf, isDown, type Port, readPort, type Run } from "../run/model";
import { arrowData, type Half, pathData } from "./cables";
import { type Box, LETTER_WIDTH, type Placement } from "./place";

const LOAD_SHADES = 8;
const PAUSE_SHADES = 4;
const LEAST_ROOM_FOR_NUMBERS = 13;

export interface Drawing {
  run: Run;
  place: Placement;
  halves: Half[];
  /** Of a cable. */
  thickness: number;
}

function frame({ x, y, width, height }: Box): Record<string, number> {
  return { x: x - width / 2, y: y - height / 2, width, height };
}

export const Racks = memo(function Racks({ run, place }: Drawing): ReactElement {
  return (
    <g className="racks">
      {place.racks.map((rack, i) => {
        // A stem to a higher tier, as for the adapter inside a spine, would cross the others.
        const top =
          place.stacked && run.nodes[rack.top]?.tier <= 1 ? place.boxes[rack.top] : undefined;
        const edge = top && rack.y + (Math.sign(top.y - rack.y) * rack.height) / 2;
        return (
          <g key={i}>
            <rect {...frame(rack)} rx={place.stacked ? 2 : 6} />
            {top && <line x1={rack.x} y1={edge} x2={top.x} y2={top.y} />}
          </g>
        );
      })}
    </g>
  );
});

function Name({ name, box }: { name: string; box: Box }): ReactElement | null {
  const upright = box.height > box.width && box.width >= 10;
  const room = (upright ? box.height : box.width) - 2;
  const size = Math.min((11 * room) / (name.length * LETTER_WIDTH), 11);
  if (size < 7.5 || box.height < 12) return null;
  return (
    <text
      fontSize={size}
      transform={`translate(${box.x} ${box.y})${upright ? " rotate(-90)" : ""}`}
    >
      {name}
    </text>
  );
}

export const Nodes = memo(function Nodes({ run, place }: Drawing): ReactElement {
  return (
    <g className="nodes">
      {run.nodes.map(({ name, tier }, id) => {
        const box = place.boxes[id];
        if (tier === 0 && place.stacked) return null;
        return (
          <g key={id} className={tier === 0 ? "host" : "switch"}>
            <title>{name}</title>
            <rect {...frame(box)} rx={Math.min(box.width / 5, 5)} data-node={id} />
            <Name name={name} box={box} />
          </g>
        );
      })}
    </g>
  );
});

/** What takes the pointer; and a switch's port numbers, where there is room. */
export const Handles = memo(function Handles({ run, halves, thickness }: Drawing): ReactElement {
  const numbered = (port: Port): boolean =>
    thickness >= 3 &&
    run.nodes[port.node].tier !== 0 &&
    halves[port.id].room >= LEAST_ROOM_FOR_NUMBERS;
  return (
    <g className="handles">
      {run.ports.map((port) => (
        <path
          key={port.id}
          d={pathData(halves[port.id])}
          strokeWidth={halves[port.id].inRack ? 8 : 4 * thickness}
          data-id={port.id}
          data-port={port.name}
        />
      ))}
      {run.ports.filter(numbered).map((port) => {
        const { from, via } = halves[port.id];
        const reach = 11 / Math.hypot(via.x - from.x, via.y - from.y);
        return (
          <text
            key={port.id}
            x={from.x + (via.x - from.x) * reach}
            y={from.y + (via.y - from.y) * reach}
          >
            {port.number}
          </text>
        );
      })}
    </g>
  );
});

interface Stroke {
  kind: "load" | "arrow" | "pause" | "queue" | "down";
  shade: number;
  inRack: boolean;
  data: string[];
}

const STACKING = ["load", "down", "pause", "arrow", "queue"];

function strokesAt({ run, halves, thickness }: Drawing, ports: Port[], time: number): Stroke[] {
  const strokes = new Map<string, Stroke>();
  for (const port of ports) {
    const half = halves[port.id];
    const add = (kind: Stroke["kind"], shade: number, data: string): void => {
      const key = `${kind} ${shade} ${half.inRack}`;
      const stroke = strokes.get(key) ?? { kind, shade, inRack: half.inRack, data: [] };
      stroke.data.push(data);
      strokes.set(key, stroke);
    };
    if (isDown(port, time)) {
      add("down", 1, pathData(half));
      continue;
    }
    const { load, paused, depth } = readPort(port, time);
    const shade = Math.ceil(load * LOAD_SHADES - 0.25) / LOAD_SHADES;
    const fill = Math.min(depth / fullQueueOf(run), 1);
    add("load", shade, pathData(half));
    if (shade > 0 && thickness >= 2 && !half.inRack)
      add("arrow", shade, arrowData(half, 1.7 * thickness));
    if (paused > 0) add("pause", Math.ceil(paused * PAUSE_SHADES) / PAUSE_SHADES, pathData(half));
    if (fill > 0.01) add("queue", 1, pathData(half, 0.85 * fill));
  }
  return [...strokes.values()].sort(
    (a, b) => STACKING.indexOf(a.kind) - STACKING.indexOf(b.kind) || a.shade - b.shade,
  );
}

export const Traffic = memo(function Traffic(props: {
  drawing: Drawing;
  time: number;
  /** Draws this port alone, and thick enough to be read among thousands. */
  only?: Port;
}): ReactElement {
  const { drawing, time, only } = props;
  return (
    <g className={only ? "traffic only" : "traffic"}>
      {strokesAt(drawing, only ? [only] : drawing.run.ports, time).map(
        ({ kind, shade, inRack, data }) => (
          <path
            key={`${kind} ${shade} ${inRack}`}
            className={inRack ? `${kind} cell` : kind}
            style={{ "--shade": shade } as object}
            d={data.join("")}
          />
        ),
      )}
    </g>
  );
});

interface HaloProps {
  drawing: Drawing;
  kind: "chosen" | "path" | "tree" | "cycle";
  ports: number[];
}

/** Lies under the cables of these ports. */
export function Halo({ drawing, kind, ports }: HaloProps): ReactElement | null {
  const ends = ports
    .filter((id) => id !== LEFT_OUT)
    .flatMap((id) => (kind === "chosen" ? id : [id, id ^ 1]));
  if (ends.length === 0) return null;
  return (
    <path className={`halo ${kind}`} d={ends.map((id) => pathData(drawing.halves[id])).join("")} />
  );
}
