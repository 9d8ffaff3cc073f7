// A real Chromium, for the tests of the web page.
import { describe } from "bun:test";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { lacks } from "./programs.ts";

/** The headless shell has no windows of its own to draw, and takes half the time. */
const NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const CHROMIUM = process.env.CST_TEST_CHROMIUM || NAMES.map((name) => Bun.which(name)).find(Boolean);

/** `describe`, or a skip that says why. */
export function describeInBrowser(name: string, tests: () => void): void {
  describe.skipIf(lacks("Chromium (on PATH or in CST_TEST_CHROMIUM)", Boolean(CHROMIUM)))(name, tests);
}

export async function launchBrowser(): Promise<Browser> {
  const { chromium } = await import("playwright-core");
  return chromium.launch({
    executablePath: CHROMIUM ?? undefined,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}

export interface WatchedPage {
  page: Page;
  /** Uncaught errors, breaches of the content security policy, and requests that would leave this machine. */
  faults: string[];
}

/** A page with storage of its own. `page.context().close()` ends it. */
export async function openPage(browser: Browser, options: BrowserContextOptions = {}): Promise<WatchedPage> {
  const context = await browser.newContext(options);
  const faults: string[] = [];
  const isOutside = (url: URL) => /^https?:$/.test(url.protocol) && !["127.0.0.1", "localhost"].includes(url.hostname);
  await context.route(isOutside, (route) => {
    faults.push(`request to ${route.request().url()}`);
    return route.abort();
  });
  const page = await context.newPage();
  page.setDefaultTimeout(20_000);
  page.on("pageerror", (error) => faults.push(String(error.stack ?? error)));
  page.on("console", (message) => {
    if (/Content Security Policy|Trusted ?(Type|HTML)/i.test(message.text())) faults.push(message.text());
  });
  return { page, faults };
}
