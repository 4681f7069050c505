// Makes reports with the real program, and opens them from their files with no network.
import type { Locator, Page } from "@playwright/test";
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, program, test as base } from "../support/test";

export { expect };

interface Reports {
  folder: string;
  /** Runs hicain-sim in that folder. */
  call(...words: string[]): void;
  open(path: string): Promise<void>;
  /** Runs a scenario into "out", and opens its page. */
  show(scenario: object): Promise<void>;
  /** Likewise for a lesson, such as "05-victim". */
  lesson(name: string): Promise<void>;
}

export const test = base.extend<{ reports: Reports }>({
  reports: async ({ page, context }, provide, info) => {
    const folder = info.outputPath();
    const fetched: string[] = [];
    mkdirSync(folder, { recursive: true });
    await context.setOffline(true);
    page.on("request", (request) => {
      if (!request.isNavigationRequest() && !/^(blob|data):/.test(request.url()))
        fetched.push(request.url());
    });

    const reports: Reports = {
      folder,
      call(...words) {
        const { status, stderr } = spawnSync(program("hicain-sim"), words, {
          cwd: folder,
          encoding: "utf8",
        });
        expect([0, 1, 3], stderr).toContain(status);
      },
      async open(path) {
        await page.goto(pathToFileURL(join(folder, path)).href);
        await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
      },
      async show(scenario) {
        writeFileSync(join(folder, "scenario.yaml"), JSON.stringify(scenario));
        reports.call("run", "scenario.yaml", "-o", "out");
        await reports.open("out/report.html");
      },
      async lesson(name) {
        reports.call("examples", "lessons", "-o", ".");
        reports.call("run", `scenarios/lessons/${name}.yaml`, "-o", "out");
        await reports.open("out/report.html");
      },
    };
    await provide(reports);
    expect(fetched).toEqual([]);
  },
});

export function chart(page: Page, title: string): Locator {
  return page.locator(`figure[aria-label^="${title}"]`);
}

export function rowsOf(page: Page, table: string): Locator {
  return page.locator(`table[aria-label="${table}"] tbody tr`);
}

/** What a chart's button "SVG" or "PNG" saves. */
export async function saved(page: Page, figure: Locator, kind: string): Promise<Buffer> {
  const download = page.waitForEvent("download");
  await figure.getByRole("button", { name: kind }).click();
  return readFileSync(await (await download).path());
}

export async function expectToFit(page: Page, width: number): Promise<void> {
  await page.setViewportSize({ width, height: 800 });
  await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
}
