/** Limits, crashes and storage that fails: each has a clear message, and loses no names. */

import assert from "node:assert/strict";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { launchOptions } from "./browser.ts";
import { site, visit } from "./visit.ts";

const NAMES = "save persist stored 40; save unsaved 2";

test("recursion works up to its limit, and deeper is an error", async (t) => {
  const tab = await visit(t);
  await tab.run(NAMES);
  await tab.run("define down(n) if $n == 0 then 0 else 1d1 + .down($n - 1) end");
  assert.match(await tab.run(".down(95)"), /95$/);
  assert.match(await tab.run(".down(100000)"), /^error\[L1\].*calls inside each other/);
  assert.match(await tab.run("odds .down(1000)"), /mean 1000 /);
  await tab.run(`define deep(n) ${"1 + (".repeat(90)}.deep($n + 1)${")".repeat(90)}`);
  assert.match(await tab.run(".deep(0)"), /^error.*(calls inside each other|the browser's stack)/);
  assert.equal(await tab.run("$stored + $unsaved"), "42");
});

test("a worker that runs out of memory is replaced", async (t) => {
  const browser = await chromium.launch(launchOptions("--js-flags=--wasm-max-mem-pages=1600"));
  const tab = await visit(t, "", await browser.newContext());
  t.after(() => browser.close());
  await tab.run(`${NAMES}; set format markdown`);
  await tab.page.context().setOffline(true);
  assert.match(await tab.run("size sort [1..9000000]"), /more memory than the browser gives.*\n.*restarted/);
  assert.equal(await tab.run("$stored + $unsaved"), "**42**");
});

test("full storage refuses the change whole", async (t) => {
  // The offline copy counts towards the quota too, and would fill it at some unknown moment.
  const tab = await visit(t, "", await site.browser.newContext({ serviceWorkers: "block" }));
  const devtools = await tab.page.context().newCDPSession(tab.page);
  await devtools.send("Storage.overrideQuotaForOrigin", {
    origin: new URL(site.url).origin,
    quotaSize: 200_000,
  });
  await tab.run(NAMES);
  const answer = await tab.run("$stored += 1; $unsaved += 1; save persist huge 200000d1000000");
  assert.match(answer, /^error\[F2\]: nothing was changed.*storage for this page is full$/);
  assert.equal(await tab.run("$stored + $unsaved"), "42");
  await tab.reload();
  assert.equal(await tab.run("$stored"), "40");
});

test("where storage is refused, names last for the tab and can be downloaded", async (t) => {
  const profile = await mkdtemp(join(tmpdir(), "rollsh-"));
  await mkdir(join(profile, "Default"));
  const blocksSiteData = { profile: { default_content_setting_values: { cookies: 2 } } };
  await writeFile(join(profile, "Default/Preferences"), JSON.stringify(blocksSiteData));
  const tab = await visit(t, "", await chromium.launchPersistentContext(profile, launchOptions()));
  t.after(() => rm(profile, { recursive: true, maxRetries: 5 }));
  assert.match(await tab.notice(), /refuses to store/);
  await tab.run(NAMES);
  assert.match(await tab.downloaded(() => tab.button("Download names").click()), /"stored": 40/);
});

test("a store from a newer release is not written over", async (t) => {
  const tab = await visit(t);
  const newer = '{"version": 99}';
  await tab.run(NAMES);
  await tab.page.evaluate(`new Promise((resolve) => {
    indexedDB.open("rollsh").onsuccess = ({ target }) => {
      const transaction = target.result.transaction("files", "readwrite");
      transaction.objectStore("files").put('${newer}', "environment.json");
      transaction.oncomplete = () => resolve();
    };
  })`);
  assert.match(await tab.run("save persist x 1"), /^error\[F2\].*newer/);
  assert.match(await tab.run("r 1d1"), /1$/);
  assert.equal(await tab.downloaded(() => tab.button("Download them, and start empty").click()), newer);
  await tab.page.locator("#notice", { hasText: "the store is empty" }).waitFor();
  assert.match(await tab.run("save persist x 1"), /^Saved/);
});
