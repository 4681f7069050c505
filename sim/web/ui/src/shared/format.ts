// Numbers as people read them. Prefixes are decimal, as in scenarios.

/**
 * Times are in nanoseconds, rates in bits a second, and shares in parts of 1. A collective's
 * bandwidth is in GB/s, as nccl-tests prints it.
 */
export type Unit =
  "time" | "seconds" | "bytes" | "rate" | "bandwidth" | "share" | "count" | "ratio";

/** A rate as a "bandwidth". */
export function bandwidthOf(rate: number): number {
  return rate / 8e9;
}

const NOTHING = "–";

/** The names of a unit's powers of 1000. */
const SUFFIXES: Record<Unit, string[]> = {
  time: [" ns", " µs", " ms", " s"],
  seconds: [" s"],
  bytes: [" B", " KB", " MB", " GB", " TB", " PB"],
  rate: [" bps", " Kbps", " Mbps", " Gbps", " Tbps"],
  bandwidth: [" GB/s"],
  share: ["%"],
  count: [""],
  ratio: ["×"],
};

const GROUPED = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 15 });

/** Keeps `digits` significant digits, and all before the point. */
function round(value: number, digits: number): number {
  return Math.abs(value) >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits));
}

export function format(unit: Unit, value: number | null | undefined, digits = 3): string {
  if (value == null || !Number.isFinite(value)) return NOTHING;
  const suffixes = SUFFIXES[unit];
  let scaled = unit === "share" ? value * 100 : value;
  let power = 0;
  for (; power + 1 < suffixes.length && Math.abs(round(scaled, digits)) >= 1000; power++)
    scaled /= 1000;
  return GROUPED.format(round(scaled, digits) + 0) + suffixes[power];
}

/** One multiple of a unit, for all the ticks of an axis. */
export interface Multiple {
  symbol: string;
  /** The bare number, with as many digits as tell ticks apart. */
  format: (value: number) => string;
}

/** The multiple in which `typical` is from 1 to 1000, if there is one. */
export function multipleFor(unit: Unit, typical: number): Multiple {
  const suffixes = SUFFIXES[unit];
  let power = 0;
  while (power + 1 < suffixes.length && Math.abs(typical) >= 1000 ** (power + 1)) power++;
  const size = unit === "share" ? 0.01 : 1000 ** power;
  return {
    symbol: suffixes[power].trim(),
    format: (value) => GROUPED.format(round(value / size, 12) + 0),
  };
}

/** "1 flow", "2 flows". */
export function plural(count: number, one: string, many = `${one}s`): string {
  return `${format("count", count)} ${count === 1 ? one : many}`;
}
