import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { EXAMPLES } from "../src/odds/examples.ts";
import { retype, type Tab } from "./browser.ts";
import { ENDLESS, MARKUP, visit } from "./visit.ts";

const link = (text: string): string => `#odds=${gzipSync(JSON.stringify({ text })).toString("base64url")}`;

async function share(tab: Tab): Promise<string> {
  await tab.button("Share").click();
  await tab.page.locator("#link").waitFor();
  return new URL(await tab.page.locator("#link-text").inputValue()).hash;
}

test("every example has a chart and a table", async (t) => {
  const tab = await visit(t, "#odds");
  for (const { title } of EXAMPLES) {
    assert.doesNotMatch(await tab.choose(title), /^error/, title);
    assert.notEqual(await tab.page.locator(".chart [tabindex]").count(), 0, title);
    assert.notEqual(await tab.page.locator("#figures td").count(), 0, title);
  }
});

test("views, values on focus and hover, and downloads", async (t) => {
  const tab = await visit(t, "#odds");
  const tooltip = tab.page.locator("#tooltip");
  await tab.ask("1d4");
  await tab.page.getByRole("radio", { name: "At least" }).check();
  await tab.page.locator(".chart", { hasText: "at least" }).waitFor();
  await tab.page.locator('.chart [tabindex="0"]').press("ArrowRight");
  assert.match(await tooltip.innerText(), /2.*75\.00%/);
  await tab.page.locator(".chart [tabindex]").last().hover();
  assert.match(await tooltip.innerText(), /4.*25\.00%/);
  assert.match(await tab.downloaded(() => tab.button("Download CSV").click()), /^2,0.25,0.75,0.5$/m);
  assert.match(await tab.downloaded(() => tab.button("Download SVG").click()), /^<svg .*at least/s);
});

test("an error is marked, over the last good chart", async (t) => {
  const tab = await visit(t, "#odds");
  await tab.ask("1d4");
  assert.match(await tab.ask("# 🎲é\n1d4 + $nope"), /^error.*nope/);
  assert.equal(await tab.page.locator("#program .fault").innerText(), "$nope");
  assert.equal(await tab.page.locator("[data-state=stale] .chart [tabindex]").count(), 4);
  assert(await tab.button("Download CSV").isDisabled());
});

test("Stop or an edit ends a huge calculation", async (t) => {
  const tab = await visit(t, "#odds");
  await tab.result();
  await retype(tab.editor, ENDLESS);
  await tab.button("Stop").click();
  assert.match(await tab.result(), /interrupted/);
  await retype(tab.editor, `${ENDLESS} + 1`);
  await tab.button("Stop").waitFor();
  assert.match(await tab.ask("1d4"), /mean 2\.5/);
});

test("a shared link gives the same chart, and stores nothing", async (t) => {
  const sender = await visit(t, "#odds");
  await sender.page.getByRole("radio", { name: "At most" }).check();
  await sender.page.getByLabel("Exact fractions").check();
  const sent = await sender.ask('define twice(n) 2 * $n\nsave persist x 3\n.twice(1d6) as "dé" vs 2d6 + $x');
  assert.match(sent, /1\/36/);
  const visitor = await visit(t, await share(sender));
  assert.equal(await visitor.result(), sent);
  assert.equal(
    await visitor.page.locator(".chart").innerHTML(),
    await sender.page.locator(".chart").innerHTML(),
  );
  await visitor.ask("1d8");
  const stored = "Promise.all([localStorage.length, indexedDB.databases(), caches.keys()])";
  assert.deepEqual(await visitor.page.evaluate(stored), [0, [], []]);
});

test("a link neither sees nor changes the visitor's names and program", async (t) => {
  const tab = await visit(t);
  await tab.run("save persist x 100");
  await tab.page.getByRole("link", { name: "Odds" }).click();
  await tab.editor.waitFor();
  assert.match(await tab.ask("1d4 + $x"), /mean 102\.5/);
  const fragment = await share(tab);
  assert.match(await tab.notice(), /depend on your stored names/);

  const linked = await visit(t, fragment, tab.page.context());
  assert.match(await linked.result(), /^error/);
  await linked.page.getByLabel("Use my names").check();
  await linked.ask("save persist x 1; 1d2");
  await tab.reload();
  assert.match(await tab.result(), /mean 102\.5/);
});

test("a link in the first format opens", async (t) => {
  const tab = await visit(
    t,
    "#odds=H4sIAAAAAAAAA6tWKkmtKFGyUjJOMVPSUSrLTC1XslJKLMlJTSwuUdJRSq1ITC5RskpLzClOrQUA53PShS0AAAA",
  );
  assert.match(await tab.result(), /mean 10\.5/);
  assert(await tab.page.getByRole("radio", { name: "At least" }).isChecked());
});

test("markup in a link stays text", async (t) => {
  const tab = await visit(t, link(`# ${MARKUP}\nd["${MARKUP}", "b"] as "${MARKUP}" vs "b"`));
  assert((await tab.result()).includes(MARKUP));
  await tab.page.locator('.chart [tabindex="0"]').focus();
  assert((await tab.ask(`1 + ${MARKUP}`)).includes("<img"));
  assert.equal(await tab.page.locator(":is(main, #tooltip) :is(img[src], script)").count(), 0);
});

test("a damaged link says so, and shows no chart", async (t) => {
  const whole = link("2d6 + 10");
  const changed = whole.replace(/(.{25})./, (_, start) => `${start}${whole[25] === "A" ? "B" : "A"}`);
  for (const fragment of [whole.slice(0, -3), changed, "#odds=%", "#odds=", link("1".repeat(3 << 20))]) {
    const tab = await visit(t, fragment);
    assert.match(await tab.notice(), /link is damaged/);
    assert.equal(await tab.page.locator(".chart").count(), 0);
  }
});

test("a chart answers what the program asks", async (t) => {
  const tab = await visit(t, "#odds");
  assert.match(await tab.ask("help"), /no roll to chart/);
  assert.match(await tab.ask("1d4\n1d6\n1d8"), /mean 2\.5.*mean 3\.5.*mean 4\.5/s);
  assert.match(await tab.ask("let a = 1d20\n$a + 1 > $a"), /true\s*100\.00%/);
  await tab.ask("4d6kh3");
  assert.match((await tab.page.locator(".chart").textContent()) ?? "", /4d6kh3/);
  assert.match(await tab.ask("set exact on\nset rows all\n1d200"), /1\/200/);
  assert.equal(await tab.page.locator("#figures tbody tr").count(), 200);
  await tab.ask("set view atleast\n2d6 * 2 vs 4d6");
  assert(await tab.page.getByRole("radio", { name: "At least" }).isChecked());
  assert.equal(await tab.page.locator('.chart [aria-label*="at least 15: 41.67%"]').count(), 1);
});

test("a huge answer is cut to what the page can lay out, and the CSV has all of it", async (t) => {
  const tab = await visit(t, "#odds");
  const elements = () => tab.page.locator("#figures *").count();
  assert.match(await tab.ask("loop N over {1..2000} { output d6 + N }"), /first 24 of 2,000/);
  assert((await elements()) < 10_000);
  assert.match(await tab.downloaded(() => tab.button("Download CSV").click()), /2006/);
  assert.match(await tab.ask("set rows all\n1d20000"), /no room for more rows/);
  assert((await elements()) < 10_000);
});

test("during a calculation nothing of the previous program is on offer, and Esc works anywhere", async (t) => {
  const tab = await visit(t, "#odds");
  await tab.ask("1d4");
  await tab.ask("1d4 +");
  await retype(tab.editor, ENDLESS);
  await tab.button("Stop").waitFor();
  await tab.page.locator("#fault").waitFor({ state: "hidden" });
  assert(await tab.button("Download CSV").isDisabled());
  await tab.button("Share").press("Escape");
  assert.match(await tab.result(), /interrupted|stopped/i);
});

test("Share copies within the click, and warns once the calculation has ended", async (t) => {
  const tab = await visit(t);
  await tab.run("save persist x 100");
  await tab.page.getByRole("link", { name: "Odds" }).click();
  await tab.result();
  // As Safari does, this allows copying only while the click is being handled.
  await tab.page.evaluate(`navigator.clipboard.write = async ([item]) => {
    if (window.event?.type !== "click") throw new Error("too late");
    window.copied = await (await item.getType("text/plain")).text();
  }`);
  await retype(tab.editor, "simulate 20000 20d6kh10 + $x");
  const fragment = await share(tab);
  assert((await tab.page.evaluate<string>("copied")).endsWith(fragment));
  assert.match(await tab.notice(), /depend on your stored names/);
  await tab.ask("1d4");
  assert.equal(await tab.page.locator("#notice p, #link:not([hidden])").count(), 0);
});

test("a choice shows its options, and what is too large gets an estimate", async (t) => {
  const tab = await visit(t, "#odds");
  assert.match(await tab.ask("best sides in [4, 12, 6] do 2d$sides >= 9 end"), /12\s+80\.56%\s+6\s+27\.78%/);
  assert.match(await tab.ask("set timeout 1\nmatches 500d1000"), /exact odds are out of reach/);
});
