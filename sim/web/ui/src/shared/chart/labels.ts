// The words and numbers on an axis.
import { format, type Multiple, multipleFor } from "../format";
import type { Axis, Mark, Range } from "./figure";
import { linearTicks, logTicks } from "./ticks";

/** Pixels between ticks. */
const TICK_SPACE = { x: 85, y: 26 };
/** The least height of a category's name, and about the width of a letter, in pixels. */
const NAME_HEIGHT = 9;
export const LETTER_WIDTH = 7;

const LONGEST_LABEL = 16;

function shortened(name: string): string {
  const letters = [...name];
  return letters.length > LONGEST_LABEL ? `…${letters.slice(1 - LONGEST_LABEL).join("")}` : name;
}

/** For an axis that is so many pixels long. */
export function ticksOf(axis: Axis, [min, max]: Range, side: "x" | "y", pixels: number): number[] {
  const names = axis.categories;
  if (names) {
    const shown = names.map((_, i) => i).filter((i) => i >= min && i <= max);
    const letters = shown.reduce((most, i) => Math.max(most, shortened(names[i]).length), 0);
    const space = side === "x" ? (letters + 1) * LETTER_WIDTH : NAME_HEIGHT;
    return shown.filter(
      (i) => i % Math.ceil((shown.length * space) / Math.max(pixels, space)) === 0,
    );
  }
  const count = Math.max(pixels / TICK_SPACE[side], 3);
  const ticks = (axis.log ? logTicks : linearTicks)(min, max, count);
  return axis.unit === "bytes" || axis.unit === "rate" ? ticks.filter(Number.isInteger) : ticks;
}

function multipleOf({ unit, log }: Axis, [min, max]: Range): Multiple {
  // Halving keeps an axis that ends just past 1 ms in microseconds.
  return multipleFor(unit, log ? Math.sqrt(min * max) : Math.max(-min, max) / 2);
}

/** Numbers are bare, in the unit that the title names. */
export function tickLabels(axis: Axis, range: Range, ticks: number[]): string[] {
  const names = axis.categories;
  return ticks.map(names ? (tick) => shortened(names[tick]) : multipleOf(axis, range).format);
}

/** Such as "Time (µs)". Categories bring their own units. */
export function axisTitle(axis: Axis, range: Range): string {
  const { symbol } = multipleOf(axis, range);
  return axis.categories || symbol === "" ? axis.title : `${axis.title} (${symbol})`;
}

export function markLabel(axis: Axis, mark: Mark): string {
  return `${mark.label} ${format(axis.unit, mark.value)}`;
}
