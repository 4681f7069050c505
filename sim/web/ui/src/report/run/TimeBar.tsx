// The slider and Play, over the time that the charts show.
import { type ReactElement, useEffect, useMemo, useState } from "react";
import type { Range } from "../../shared/chart/figure";
import { format } from "../../shared/format";
import { frameAt, type Run } from "./model";

const MOST_STEPS = 1000;
const PLAY_MS = 12_000;
const STEP_MS = { least: 40, most: 400 };
const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4];
/** Pauses spread in a tiny part of a run, so Play lingers on the first steps in which they do. */
const LINGER = { steps: 10, ms: 700 };

interface Props {
  run: Run;
  time: number;
  timeIsChosen: boolean;
  /** Null is the whole run. */
  range: Range | null;
  onTime: (time: number) => void;
}

/** The slider's positions, from `first` to `last`, are multiples of `step`. */
interface Track {
  step: number;
  first: number;
  last: number;
  /** Rising. The first, and those at which some queue is paused for the first time. */
  stops: number[];
}

/** A step is the finest interval of any queue, or a multiple that the slider has room for. */
function trackOf(run: Run, [from, until]: Range): Track {
  const queues = run.ports.flatMap((port) => port.queues);
  const finest = queues.reduce((least, queue) => Math.min(least, queue.interval), run.end);
  const step = finest * Math.ceil((until - from) / finest / MOST_STEPS);
  const [first, last] = [frameAt(from, step), frameAt(until, step)];
  const pauses = queues
    .flatMap(({ firstPaused }) => (firstPaused === null ? [] : Math.floor(firstPaused / step) + 1))
    .filter((position) => position > first && position <= last);
  const stops = [...new Set([first, ...pauses])].sort((a, b) => a - b).slice(0, LINGER.steps);
  return { step, first, last, stops };
}

/** Where Play goes from a position, and after how long. */
function nextMove(track: Track, position: number, speed: number): { next: number; ms: number } {
  const { first, last, stops } = track;
  const stepMs = Math.min(PLAY_MS / (last - first), STEP_MS.most) / speed;
  const stride = Math.max(Math.round(STEP_MS.least / stepMs), 1);
  return {
    next: Math.min(position + stride, stops.find((stop) => stop > position) ?? last),
    ms: Math.max(stride * stepMs, stops.includes(position) ? LINGER.ms / speed : 0),
  };
}

export function TimeBar({ run, time, timeIsChosen, range, onTime }: Props): ReactElement {
  const [playing, setPlaying] = useState(false);
  const [speed, setSpeed] = useState(1);
  const [from, until] = range ?? [0, run.end];
  const track = useMemo(() => trackOf(run, [from, until]), [run, from, until]);
  const { step, first, last } = track;
  const position = frameAt(time, step);

  useEffect(() => {
    if (!playing) return undefined;
    const { next, ms } = nextMove(track, position, speed);
    const timer = setTimeout(() => {
      onTime(Math.min(next * track.step, until));
      setPlaying(next < track.last);
    }, ms);
    return () => clearTimeout(timer);
  }, [playing, position, track, speed, until, onTime]);

  const toggle = (): void => {
    if (!playing && (!timeIsChosen || position >= last)) onTime(from);
    setPlaying(!playing);
  };

  return (
    <div className="card time-bar">
      <button type="button" onClick={toggle}>
        {playing ? "Stop" : "Play"}
      </button>
      <select
        aria-label="Speed"
        title="Speed"
        value={speed}
        onChange={(event) => setSpeed(Number(event.target.value))}
      >
        {SPEEDS.map((each) => (
          <option key={each} value={each}>
            {format("ratio", each)}
          </option>
        ))}
      </select>
      {range && <span className="muted bound">{format("time", from, 4)}</span>}
      <input
        type="range"
        aria-label="Time"
        aria-valuetext={format("time", time, 4)}
        min={first}
        max={last}
        value={position}
        onChange={(event) => onTime(Math.min(Number(event.target.value) * step, until))}
      />
      {range && <span className="muted bound">{format("time", until, 4)}</span>}
      <output aria-live="off">
        <b>{format("time", time, 4)}</b>{" "}
        <span className="muted">of {format("time", run.end, 4)}</span>
      </output>
    </div>
  );
}
