import type { Page } from "@playwright/test";
import { chart, expect, expectToFit, rowsOf, saved, test } from "./reports";

/** h0 and h1 fill the link to h3 between 0 and about 170 us, and h2 shares their ISL. */
const VICTIM = {
  name: "victim",
  topology: { two_rack: { hosts_per_rack: 3, isls: 1 } },
  switch: { pfc: { xoff: "30KB" } },
  host: { cc: "none" },
  traffic: [
    { name: "hog", from: ["h0", "h4"], to: "h3", size: "1MB" },
    { name: "victim", from: "h2", to: "h5", size: "500KB" },
    { name: "late", from: "h1", to: "h0", size: "1MB", start: "300us" },
  ],
  record: { flows: "hog" },
  expect: ["drops == 0", "pfc_pause_sent == 0"],
};

/** Clicks the middle of a port's half of its cable. */
async function clickPort(page: Page, name: string): Promise<void> {
  const handle = page.locator(`[data-port="${name}"]`);
  await page.locator(".map").scrollIntoViewIfNeeded();
  const { x, y } = await handle.evaluate((path: SVGPathElement) => {
    const { x, y } = path
      .getPointAtLength(path.getTotalLength() / 2)
      .matrixTransform(path.getScreenCTM() ?? undefined);
    return { x, y };
  });
  await page.mouse.click(x, y);
}

test("a run's page leads with its outcome, and the slider, ports and flows explore it", async ({
  page,
  reports,
}) => {
  await reports.show(VICTIM);
  await expect(page.locator("header")).toContainText("completed1 of 2 expectations failed");
  await expect(page.locator("h2")).toContainText(["Findings", "Expectations", "Topology"]);
  await expect(page.locator(".findings")).toContainText(
    "The root of pauses in priority 3 was tor_b:0",
  );
  await expect(page.locator(".verdicts li").first()).toContainText("FAILpfc_pause_sent == 0");
  await expect(chart(page, "Queue depth of tor_b:0")).toContainText(
    /ECN Kmin 15 KB.*Kmax 60 KB.*XOFF 30 KB/,
  );
  for (const title of [
    "Pauses",
    "Flow rates",
    "Allowed rates",
    "Completion times",
    "Slowdown by size",
  ])
    await expect(chart(page, title).locator("canvas")).toBeVisible();

  const [slider, state] = [page.getByRole("slider"), page.getByTestId("port-state")];
  await slider.fill("5");
  await expect(page.locator(".time-bar")).toContainText("50 µs of");
  await expect(state).toContainText("tor_b:0 → h3:0: 100 Gbps of 100 Gbps");
  await expect(page.locator(".traffic .pause").first()).toBeAttached();
  await expect(page.locator(".traffic .queue")).toBeAttached();
  await slider.fill("28");
  await expect(state).toContainText("tor_b:0 → h3:0: 0 bps of 100 Gbps, 0 B waiting");
  await expect(page.locator(".traffic .pause, .traffic .queue")).toHaveCount(0);

  await clickPort(page, "h1:0");
  await slider.fill("33");
  await expect(chart(page, "Transmit rate of h1:0")).toContainText("priority 3100 Gbps");

  await page.getByRole("button", { name: "Play" }).click();
  await expect(slider).toHaveValue((await slider.getAttribute("max")) ?? "");
  await expect(page.getByRole("button", { name: "Play" })).toBeVisible();

  await rowsOf(page, "Flows").filter({ hasText: "victim" }).click();
  await expect(page.getByTestId("path")).toHaveText("victim: h2:0 → tor_a:3 → tor_b:2 → h5");
  await expect(page.locator(".halo.path")).toBeInViewport();
  await rowsOf(page, "Pause trees").first().click();
  await expect(page.locator(".halo.tree")).toBeAttached();

  await page.getByRole("button", { name: "Use the dark theme" }).click();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(14, 18, 24)");
  await expectToFit(page, 360);
});

test("charts zoom together, and save what they show", async ({ page, reports }) => {
  await reports.show(VICTIM);
  const [depth, pauses] = [chart(page, "Queue depth"), chart(page, "Pauses")];
  expect((await saved(page, pauses, "SVG")).toString()).toMatch(/>350<.*>Time \(µs\)</);

  const plot = depth.locator(".u-over");
  await plot.hover({ position: { x: 5, y: 40 } });
  await page.mouse.down();
  await plot.hover({ position: { x: 120, y: 40 } });
  await page.mouse.up();
  await expect(pauses.getByRole("button", { name: "Zoom out" })).toBeVisible();

  const svg = (await saved(page, pauses, "SVG")).toString();
  expect(svg).toMatch(/^<svg xmlns="http:\/\/www.w3.org\/2000\/svg".*>60<.*>h4:0 p3</);
  expect(svg).not.toContain(">350<");
  const png = await saved(page, depth, "PNG");
  expect([png.toString("latin1", 1, 4), png.readUInt32BE(16)]).toEqual(["PNG", 1800]);

  await depth.getByRole("button", { name: "Zoom out" }).click();
  await expect(page.getByRole("button", { name: "Zoom out" })).toHaveCount(0);
});

test("ETS shares follow the weights", async ({ page, reports }) => {
  const flow = { to: "h0", transport: "udp", size: "unlimited", mtu: 256 };
  await reports.show({
    duration: "300us",
    topology: { star: { hosts: 3 } },
    switch: { pfc: { priorities: [0, 3] }, ets: { tc_bandwidth: [25, 0, 0, 75, 0, 0, 0, 0] } },
    traffic: [
      { ...flow, from: "h1", priority: 0 },
      { ...flow, from: "h2", priority: 3 },
    ],
  });
  await page.getByRole("slider").fill("20");
  const values = await chart(page, "ETS shares of s0:0").locator("output").allTextContents();
  expect(values.map((text) => Math.round(parseFloat(text) / 5) * 5)).toEqual([25, 75]);
  await expect(chart(page, "Queue depth")).toContainText("XOFF, dynamic");
});

test("a deadlock's cycle is marked once it has formed", async ({ page, reports }) => {
  await reports.show({
    topology: { ring: { switches: 4 } },
    switch: { pfc: { xoff: "40KB" } },
    routes: [0, 1, 2, 3].map((i) => ({
      node: `s${i}`,
      to: [1, 2, 3].map((k) => `h${(i + k) % 4}`),
      port: 1,
    })),
    traffic: [{ from: "h0..h3", to: ["h3", "h0", "h1", "h2"], transport: "udp", size: "10MB" }],
  });
  await expect(page.locator("header")).toContainText("deadlock");
  // Both halves of four cables.
  await expect(page.locator(".halo.cycle")).toHaveAttribute("d", /^(M[^M]+){8}$/);
  await page.getByRole("slider").fill("0");
  await expect(page.locator(".halo.cycle")).toHaveCount(0);
});

test("InfiniBand shows the manager's phases and each switch's table", async ({ page, reports }) => {
  await reports.show({
    fabric: "infiniband",
    topology: { mport_ntree: { m: 4, n: 3 } },
    traffic: [{ pattern: "shift", size: "100KB" }],
  });
  await expect(rowsOf(page, "Phases")).toContainText(["discovery", "distribution", "activation"]);
  await page.getByLabel("Switch").selectOption({ label: "sw2_31" });
  await page.getByLabel("Search Forwarding table").fill("h15");
  await expect(rowsOf(page, "Forwarding table").locator("td")).toHaveText([
    /\d+/,
    "h15",
    "2",
    "h15:1",
  ]);
});

test("names stay text", async ({ page, reports }) => {
  const name = "</script><img/src=x/onerror=alert`1`>";
  await reports.show({
    name,
    topology: {
      hosts: [name, "b"],
      switches: ["<b>s"],
      links: [
        [name, "<b>s"],
        ["b", "<b>s"],
      ],
    },
    traffic: [{ name: "<img>&amp;", from: name, to: "b", size: "100KB" }],
  });
  await expect(page.locator("h1")).toHaveText(name);
  await expect(rowsOf(page, "Flows")).toContainText(`<img>&amp;${name}b`);
  await expect(page.locator("img")).toHaveCount(0);
  expect((await saved(page, chart(page, "Flow rates"), "SVG")).toString()).toContain(
    "&lt;img&gt;&amp;amp; &lt;/script&gt;",
  );
});

test("a run with no traffic or no samples still has a page", async ({ page, reports }) => {
  await reports.show({ topology: { star: { hosts: 2 } } });
  await expect(page.locator(".map .host")).toHaveCount(2);
  await reports.show({ ...VICTIM, record: { interval: "off" } });
  await expect(page.getByRole("note")).toContainText("No queue was sampled");
  await expect(rowsOf(page, "Flows")).toHaveCount(4);
});

test("a large fabric shows its hottest ports, and says what it left out", async ({
  page,
  reports,
}) => {
  await reports.show({
    topology: { fat_tree: { k: 24 } },
    traffic: [{ from: "h100..h131", to: "h3000", size: "100KB" }],
  });
  await expect(page.getByRole("note")).toContainText(/It shows \d+ of 10,368 links/);
  await expect(rowsOf(page, "Hottest ports").first()).toContainText("h3000:0");
  await expectToFit(page, 360);
});
