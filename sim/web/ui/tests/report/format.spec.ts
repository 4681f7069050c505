import { expect, test } from "@playwright/test";
import { metricOf } from "../../src/report/compare/metrics";
import { flowFigures, type Sample } from "../../src/report/compare/pooled";
import { bandwidthOf, format } from "../../src/shared/format";
import { axisTitle, tickLabels, ticksOf } from "../../src/shared/chart/labels";
import { linearTicks, logTicks } from "../../src/shared/chart/ticks";

test("numbers get three digits and the unit that fits", () => {
  expect(format("time", 1234.5)).toBe("1.23 µs");
  expect(format("time", -2.5e6)).toBe("-2.5 ms");
  expect(format("bytes", 200_000)).toBe("200 KB");
  expect(format("rate", 99.96e9)).toBe("100 Gbps");
  expect(format("rate", 999.9e6)).toBe("1 Gbps");
  expect(format("bandwidth", bandwidthOf(100e9))).toBe("12.5 GB/s");
  expect(format("share", 0.125)).toBe("12.5%");
  expect(format("count", 1234567)).toBe("1,234,567");
  expect(format("time", NaN)).toBe("–");
});

test("ticks are round, and their labels differ however far one zooms", () => {
  expect(linearTicks(0, 95, 5)).toEqual([0, 20, 40, 60, 80]);
  expect(logTicks(800, 2e6, 6)).toEqual([1e3, 1e4, 1e5, 1e6]);
  const range = [3_000_000, 3_000_500] as const;
  expect(tickLabels({ title: "", unit: "time" }, range, [...range])).toEqual(["3", "3.0005"]);
  expect(ticksOf({ title: "", unit: "bytes" }, [0, 1], "y", 300)).toEqual([0, 1]);
});

test("an axis has one unit, which its title names", () => {
  const size = { title: "Size", unit: "bytes", log: true } as const;
  expect(axisTitle(size, [100, 1e7])).toBe("Size (KB)");
  expect(tickLabels(size, [100, 1e7], [100, 1e7])).toEqual(["0.1", "10,000"]);
  expect(axisTitle({ title: "Time", unit: "time" }, [0, 5e6])).toBe("Time (ms)");
  expect(axisTitle({ title: "Flows", unit: "share" }, [0, 1])).toBe("Flows (%)");
  expect(axisTitle({ title: "Drops", unit: "count" }, [0, 5e6])).toBe("Drops");
});

test("a sweep's columns get readable names, and bandwidth is in GB/s", () => {
  const titles = {
    fct_mean_ns: "Mean flow completion time",
    slowdown_p50: "Median slowdown",
    peak_queue_bytes: "Peak queue",
    "flow(web, size < 100KB).fct.p99.9": "p99.9 flow completion time of flow web, size < 100KB",
    "port(s0:0).tx_rate during 1ms..2ms": "Transmit rate of port s0:0 during 1ms..2ms",
    "job(train).busbw": "Bus bandwidth of job train",
  };
  const metrics = Object.keys(titles).map((name) => metricOf({ name, unit: "bps" }, 0));
  expect(metrics.map(({ title }) => title)).toEqual(Object.values(titles));
  expect(metrics.slice(-2).map(({ unit, convert }) => format(unit, convert(100e9)))).toEqual([
    "100 Gbps",
    "12.5 GB/s",
  ]);
});

test("a pooled curve weighs every flow alike, and counts those that did not finish", () => {
  const sample = (points: number[], outOf: number | null): Sample => ({
    curves: { columns: "name,points", rows: [[null, points]] },
    bySize: { columns: "bytes,count,p50,p99", rows: [] },
    outOf,
  });
  // One seed's flows took 10, 20 and 40 ns. Of the other's five, one finished, after 20.
  const samples = [sample([10, 1, 20, 2, 40, 3], null), sample([20, 1], 5)];
  const [{ lines }] = flowFigures([{ label: "a", colour: "bad", wentWrong: true, samples }]);
  expect(lines[0].x.slice(1, -1)).toEqual([10, 20, 40]);
  expect(lines[0].y).toEqual([0, 1 / 8, 3 / 8, 4 / 8, 4 / 8]);
});
