/** Serves the built page from a subfolder, and drives it in Chromium. */

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { context as bundler } from "esbuild";
import {
  type Browser,
  type BrowserContext,
  chromium,
  type FileChooser,
  type LaunchOptions,
  type Locator,
  type Page,
} from "playwright-core";

/** Only a test that hangs should meet this, however slow the machine. */
export const TIMEOUT = 120_000;
/** Matches once the view on show can be used. */
export const READY =
  "main:not([inert]) :is(#odds:not([hidden]), #roll:not([hidden]) #transcript:not([aria-busy]))";

/** Where a browser is: in the environment's `variable`, or on the `PATH` under one of `names`. */
export function findBrowser(variable: string, ...names: string[]): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const onPath = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const path = process.env[variable] ?? onPath.find(existsSync);
  assert(path, `put ${names[0]} on the PATH, or name it in ${variable}`);
  return path;
}

export function launchOptions(...args: string[]): LaunchOptions {
  return {
    executablePath: findBrowser("CHROMIUM", "chromium"),
    args: ["--disable-gpu", "--disable-quic", ...args],
  };
}

export async function startServer(): Promise<{ url: string; close(): Promise<void> }> {
  const server = await bundler({ logLevel: "silent" });
  const { port } = await server.serve({ servedir: ".", host: "127.0.0.1", port: 0 });
  return { url: `http://127.0.0.1:${port}/dist/`, close: server.dispose };
}

interface Site {
  url: string;
  browser: Browser;
  close(): Promise<unknown>;
}

export async function startSite(): Promise<Site> {
  const [server, browser] = [await startServer(), await chromium.launch(launchOptions())];
  return { url: server.url, browser, close: () => Promise.all([browser.close(), server.close()]) };
}

/**
 * Types `text` over all that an editor holds. `fill` alone selects behind the editor's back, and an editor that has
 * just been given the focus may put its own selection back first, which would leave the old text in place.
 */
export async function retype(editor: Locator, text: string): Promise<void> {
  await editor.press("ControlOrMeta+a");
  await editor.fill(text);
}

export class Tab {
  /** Uncaught errors, breaches of the security policy, and requests that leave the page's folder. */
  readonly faults: string[] = [];

  private constructor(readonly page: Page) {}

  static async open(context: BrowserContext, url: string): Promise<Tab> {
    const tab = new Tab(await context.newPage());
    const { page, faults } = tab;
    const folder = new URL(".", url).href;
    page.setDefaultTimeout(TIMEOUT);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      // One warning is ignored on purpose: Chromium itself tries an inline style when coloured text is typed over.
      if (/^(?!Applying inline style).*Content.Security.Policy/.test(message.text()))
        faults.push(message.text());
    });
    page.on(
      "request",
      (it) => it.url().startsWith(folder) || it.url().startsWith("blob:") || faults.push(it.url()),
    );
    await page.goto(url);
    await tab.ready();
    return tab;
  }

  async reload(): Promise<void> {
    await this.page.reload();
    await this.ready();
  }

  private ready(): Promise<void> {
    return this.page.locator(READY).waitFor();
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  get line(): Locator {
    return this.page.locator("#statement .cm-content");
  }

  get editor(): Locator {
    return this.page.locator("#program .cm-content");
  }

  async submit(text: string): Promise<void> {
    await retype(this.line, text);
    await this.line.press("ControlOrMeta+Enter");
  }

  /** The answers to the statement that `action` runs, one a line. */
  async answerTo(action: () => Promise<unknown>): Promise<string> {
    const exchange = this.page.locator(".exchange").nth(await this.page.locator(".exchange").count());
    await action();
    await exchange.and(this.page.locator(":not([aria-busy])")).waitFor();
    return (await exchange.locator("> :not(.echo)").allTextContents()).join("\n");
  }

  run(text: string): Promise<string> {
    return this.answerTo(() => this.submit(text));
  }

  /** Types a program into the Odds view, and gives what comes of it. */
  async ask(text: string): Promise<string> {
    await retype(this.editor, text);
    return this.result();
  }

  /** The Odds view's error, or else the text of its chart and table. */
  async result(): Promise<string> {
    const figures = this.page.locator("#figures:is([data-state=fresh], [data-state=stale])");
    await figures.waitFor();
    return (await this.page.locator("#fault").textContent()) || figures.innerText();
  }

  async choose(program: string): Promise<string> {
    await this.page.getByLabel("Programs and examples").selectOption({ label: program });
    return this.result();
  }

  /** The text of the Odds view's editor. */
  async program(): Promise<string> {
    return (await this.editor.locator(".cm-line").allTextContents()).join("\n");
  }

  async notice(): Promise<string> {
    return this.page.locator("#notice p").innerText();
  }

  async downloaded(action: () => Promise<unknown>): Promise<string> {
    const [download] = await Promise.all([this.page.waitForEvent("download"), action()]);
    return readFile(await download.path(), "utf8");
  }

  async pick(button: string, name: string, contents: string | Buffer): Promise<void> {
    await (await this.chooser(button)).setFiles({
      name,
      mimeType: "text/plain",
      buffer: Buffer.from(contents),
    });
  }

  async chooser(button: string): Promise<FileChooser> {
    const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), this.button(button).click()]);
    return chooser;
  }

  /** Waits for the line to hold `text`, and runs it. */
  async accept(text: string): Promise<string> {
    await this.line.getByText(text).waitFor();
    return this.answerTo(() => this.line.press("Enter"));
  }
}
