import type { Locator } from "@playwright/test";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chart, expect, expectToFit, rowsOf, test } from "./reports";

async function svgOf(figure: Locator): Promise<string> {
  const download = figure.page().waitForEvent("download");
  await figure.getByRole("button", { name: "SVG" }).click();
  return readFileSync(await (await download).path(), "utf8");
}

test("a study's page compares its variants, and leads to each run", async ({ page, reports }) => {
  await reports.show({
    topology: { star: { hosts: 2 } },
    traffic: [{ from: "h1", to: "h0", size: "1MB" }],
    seeds: [1, 2],
    variants: { fast: {}, slow: { "link.rate": "10Gbps" } },
  });
  // 1 MB is 245 packets with 82 bytes more each, one is stored and forwarded, and the cables take 4 us.
  await expect(rowsOf(page, "Means over seeds")).toContainText([/^fast.*86 µs/, /^slow.*824 µs/]);
  await expect(rowsOf(page, "Settings that differ")).toHaveText(["link.rate100Gbps10Gbps"]);
  await expect(rowsOf(page, "Means over seeds").first()).toContainText("best 86 µs");
  // Both times of the fast variant; not its slowdown, whose yardstick differs, and no single seed.
  await expect(page.locator(".best")).toHaveCount(2);
  const legend = chart(page, "Completion times").locator(".chart-legend button");
  await expect(legend).toHaveText(["fast (2 seeds)", "slow (2 seeds)"]);
  await page.getByLabel("Pool the seeds").uncheck();
  await expect(legend).toHaveCount(4);
  await expectToFit(page, 360);
  await page.getByRole("link", { name: "slow/seed-2" }).click();
  await expect(page.locator("h1")).toHaveText("scenario: variant slow, seed 2");
  await page.getByRole("link", { name: "All runs of this study" }).click();
  await expect(rowsOf(page, "Runs")).toHaveCount(4);
  renameSync(join(reports.folder, "out/slow/seed-2"), join(reports.folder, "apart"));
  await reports.open("apart/report.html");
  await expect(page.locator("h1")).toContainText("variant slow");
  await expect(page.locator("header a")).toHaveCount(0);

  reports.call("report", "out/fast/seed-1", "out/slow/seed-1");
  await reports.open("comparison.html");
  await expect(rowsOf(page, "Runs")).toContainText(["out/fast/seed-1", "out/slow/seed-1"]);
});

test("runs of a job are ranked by the job, unless they went wrong or had other work", async ({
  page,
  reports,
}) => {
  const job = { name: "sum", ranks: "h0..h1", collective: "all_reduce", size: "4MB" };
  const study = { topology: { star: { hosts: 2 } }, host: { cc: "none" }, jobs: [job] };
  const slow = { "link.rate": "25Gbps" };
  await reports.show({ ...study, variants: { slow, fast: {}, cut: { duration: "250us" } } });
  // Each rank sends 4 MB and an ACK for each 4096 bytes, which at 100 Gb/s take 333 us.
  await expect(rowsOf(page, "Runs")).toHaveText([
    /^slowcompleted1\.3\d ms2\.9\d GB\/s(?!.*best)/,
    /^fastcompletedbest 3[34]\d µsbest 11\.\d GB\/s/,
    /^cuttime limit2 of 4 flows did not finish within the duration––2\(250 µs\)/,
  ]);
  await expect(page.getByRole("columnheader", { name: "p99 FCT" })).toHaveCount(0);
  await page.getByLabel("Figures of single flows").check();
  await expect(page.getByRole("columnheader", { name: "p99 FCT" })).toBeVisible();
  await expect(page.locator(".best")).toHaveCount(2);

  await reports.show({ ...study, variants: { large: {}, small: { "jobs.sum.size": "1MB" } } });
  await expect(rowsOf(page, "Runs")).toHaveCount(2);
  await expect(page.locator(".best")).toHaveCount(0);
});

test("a sweep never ranks or draws what did not finish, and saves charts for paper", async ({
  page,
  reports,
}) => {
  const traffic = [
    { from: "h1", to: "h0", size: "1KB" },
    { from: "h3", to: "h2", size: "1MB" },
  ];
  const scenario = { duration: "400us", topology: { star: { hosts: 4 } }, traffic };
  writeFileSync(join(reports.folder, "s.yaml"), JSON.stringify(scenario));
  reports.call(
    "sweep",
    "s.yaml",
    "--vary=link.rate=100Gbps,10Gbps,25Gbps",
    "--seeds=1..2",
    "-j1",
    "--keep",
    "-o",
    "out",
  );
  await page.emulateMedia({ colorScheme: "dark" });
  await reports.open("out/report.html");

  // At 10 Gb/s only the small flow finishes, and its time would be the least mean.
  await expect(page.locator("header")).toContainText("2 points went wrong");
  await expect(rowsOf(page, "Points that went wrong").first()).toContainText(
    "1 of 2 flows did not finish",
  );
  await expect(rowsOf(page, "Settings")).toHaveText([
    /^10Gbps2 of 2 went wrong/,
    /^25Gbpsok/,
    /^100Gbpsok/,
  ]);
  const sort = page.locator("th").getByRole("button", { name: "Mean flow completion time" });
  await sort.click();
  await expect(rowsOf(page, "Settings")).toHaveText([/^25G/, /^100G/, /^10G/]);
  await sort.click();
  await expect(rowsOf(page, "Settings")).toHaveText([/^100G/, /^25G/, /^10G/]);

  const svg = await svgOf(chart(page, "Mean flow completion time by link rate"));
  expect(svg).toMatch(
    />10<.*>25<.*>100<.*>Link rate \(Gbps\)<.*>Mean flow completion time \(µs\)</,
  );
  expect(svg).toContain("went wrong; no value drawn");
  expect(svg.match(/<circle/g)).toHaveLength(2);
  expect(svg).toMatch(/^<svg[^>]*><rect [^>]*fill="#ffffff"/);
  expect(new Set(svg.match(/(?<=<text[^>]* fill=")#\w/g))).toEqual(new Set(["#1"]));
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
  await expect(chart(page, "Completion times")).toContainText(
    "link rate 10Gbps (2 seeds, went wrong)",
  );
  await expectToFit(page, 360);

  reports.call("report", "out/runs");
  await reports.open("out/runs/report.html");
  await expect(rowsOf(page, "Means over seeds")).toHaveText([/=10G/, /=25G/, /=100G/]);
  await page.getByRole("link", { name: /^4 / }).click();
  await expect(page.locator("h1")).toHaveText("s: point 4, link.rate=25Gbps, seed 1");
  await page.getByRole("link", { name: "All runs of this sweep" }).click();
  await expect(page.locator("header")).toContainText("2 points went wrong");
});

test("a sweep's page gives means with their intervals", async ({ page, reports }) => {
  const files = {
    "sweep.json": JSON.stringify({
      format: 1,
      program_version: "1",
      name: "grid",
      vary: [
        { key: "host.cc", values: ["dcqcn", "hpcc"] },
        { key: "link.rate", values: ["25Gbps", "100Gbps"] },
      ],
      variants: [],
      seeds: [1, 2],
      points: 8,
      metrics: [{ name: "fct_p99_ns", unit: "ns" }],
    }),
    "means.csv": [
      "host.cc,link.rate,variant,metric,n,mean,ci95_high",
      "dcqcn,25Gbps,,fct_p99_ns,2,4000,4500",
      "dcqcn,100Gbps,,fct_p99_ns,2,1000,3000",
      "hpcc,25Gbps,,fct_p99_ns,2,3000,3000",
      "hpcc,100Gbps,,fct_p99_ns,1,900,",
    ].join("\n"),
    "sweep.csv": "point,seed,outcome,reason\n6,1,completed,\n7,2,crashed,'-signal 9\n",
    "expectations.csv":
      "host.cc,link.rate,expectation,passed,expected,actual\nhpcc,25Gbps,drops.max == 0,false,0,3\n",
  };
  mkdirSync(join(reports.folder, "sweep"));
  for (const [name, text] of Object.entries(files))
    writeFileSync(join(reports.folder, "sweep", name), text);
  reports.call("report", "sweep");
  await reports.open("sweep/report.html");

  await expect(rowsOf(page, "Settings")).toHaveText([
    "dcqcn25Gbpsok4 µs ± 500 ns",
    "dcqcn100Gbpsok1 µs ± 2 µs",
    "hpcc25Gbpsok3 µs ± 0 ns",
    "hpcc100Gbps1 of 2 went wrong(900 ns)",
  ]);
  await expect(rowsOf(page, "Points that went wrong")).toHaveText([
    "7host.cc=hpcc, link.rate=100Gbps2crashed-signal 9",
  ]);
  await expect(page.locator(".verdicts")).toContainText(
    "FAILhost.cc=hpcc: link.rate=25Gbps: drops.max == 0",
  );
  const figure = chart(page, "p99 flow completion time by link rate");
  await expect(figure).toContainText("congestion control hpcc");
  // The interval of 1 µs ± 2 µs reaches below 0, and the axis must not.
  expect(await svgOf(figure)).not.toMatch(/>-\d/);
  await page.getByLabel("Across").selectOption({ label: "host.cc" });
  await expect(chart(page, "p99 flow completion time by congestion control")).toContainText(
    "link rate 100Gbps",
  );
});
