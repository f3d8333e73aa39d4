import assert from "node:assert/strict";
import { mkdtemp, readFile, rm, utimes, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { retype } from "./browser.ts";
import { ENDLESS, MARKUP, site, visit } from "./visit.ts";

test("names and history last across a reload, with or without the network", async (t) => {
  const tab = await visit(t);
  await tab.run("define axe 40 + 2");
  await tab.run("counter hp 44; $hp -= 4");
  await tab.page.evaluate("navigator.serviceWorker.ready");
  await tab.page.context().route("**", (route) => route.abort());
  await tab.page.context().setOffline(true);
  await tab.reload();
  await tab.line.press("ArrowUp");
  assert.equal(await tab.line.innerText(), "counter hp 44; $hp -= 4");
  assert.match(await tab.answerTo(() => tab.button(".axe").click()), /42$/);
  assert.match(await tab.answerTo(() => tab.button("Take 1 from hp").click()), /hp 39\/44/);
});

test("two tabs that write at once lose nothing", async (t) => {
  const first = await visit(t);
  const second = await visit(t, "", first.page.context());
  await first.run("counter hp 100");
  const spend = async (tab: typeof first, name: string) => {
    await tab.run("save turns 0");
    // Each line is slow enough to overlap with the other tab's.
    const line = (turn: number) => `$hp -= 1; $turns += 1; save persist ${name}${turn} 1; sum 300000d6`;
    for (let turn = 0; turn < 10; turn++) await tab.run(line(turn));
    assert.equal(await tab.run("$turns"), "10");
  };
  await Promise.all([spend(first, "a"), spend(second, "b")]);
  const { variables } = JSON.parse(await first.downloaded(() => first.button("Download names").click()));
  assert.equal(Object.keys(variables).length, 21);
  assert.deepEqual(variables.hp, { counter: 80, full: 100 });
  await first.run("$hp -= 5");
  await second.page.locator(".gauge", { hasText: "75/100" }).waitFor();
});

test("the line hints, completes, waits for the end of a block, and takes `edit`", async (t) => {
  const tab = await visit(t);
  const hint = tab.page.locator(".hint");
  // A busy machine can use up the hint's time, so the line is typed again until one shows.
  for (let tries = 0; tries < 100 && (await hint.count()) === 0; tries++) {
    await retype(tab.line, "");
    await retype(tab.line, "2d6 + 3");
    await hint.waitFor({ timeout: 1000 }).catch(() => undefined);
  }
  assert.equal(await hint.innerText(), "5 to 15, mean 10");
  await retype(tab.line, "define épée do");
  await tab.line.press("Enter");
  await tab.line.pressSequentially("7 end");
  assert.equal(await tab.answerTo(() => tab.line.press("Enter")), ".épée defined");
  await retype(tab.line, '"🎲"; .ép');
  await tab.line.press("Tab");
  await tab.line.getByText(".épée").waitFor();
  await tab.run("edit .épée");
  assert.equal(await tab.line.innerText(), "define épée do\n7 end");
  assert.match(await tab.run("1 + $nope"), /error\[\w+\].*\n.*1 \+ \$nope\n +\| {5}\^{5}/);
});

test("a statement's question is asked on the line", async (t) => {
  const tab = await visit(t);
  assert.match(await tab.run("save n 0\n$n += 1\nroll20 1d1+?{Bonus|2}"), /Bonus/);
  await tab.submit("40");
  await tab.page.locator(".answer", { hasText: "= 41" }).waitFor();
  assert.equal(await tab.run("$n"), "1");
});

test("Stop ends a huge calculation and the lines after it, and keeps the stack", async (t) => {
  const tab = await visit(t);
  await tab.run("[1, 2, 3]");
  const answer = await tab.answerTo(async () => {
    await tab.submit(`${ENDLESS}\n[100]`);
    await tab.button("Stop").click();
  });
  assert.match(answer, /interrupted/);
  assert.equal(await tab.run("sum"), "6");
});

test("a file's table loads, and its markup stays text", async (t) => {
  const tab = await visit(t);
  const rows = Buffer.from(`\ufeffd2;Find\n1-2;é ${MARKUP}\n`, "utf16le");
  await tab.pick("Add files", "<b>my loot.csv", rows);
  await tab.accept("table load");
  assert.match(await tab.run("._b_my_loot"), /é .*alert\(1\)/);
  assert((await tab.run(`odds "${MARKUP}"`)).includes(MARKUP));
  assert((await tab.run(`"${MARKUP}"`)).includes(MARKUP));
  assert.equal(await tab.page.locator("main :is(img[src], script), #files b").count(), 0);
});

test("a dropped script is offered, and `export` downloads", async (t) => {
  const tab = await visit(t);
  await tab.page.evaluate(`{
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["save persist gold 9"], "purse.roll"));
    dispatchEvent(new DragEvent("drop", { dataTransfer }));
  }`);
  assert.match(await tab.accept("run purse.roll"), /Saved 9 as gold/);
  assert.match(await tab.downloaded(() => tab.run("export mine.roll")), /save persist gold 9/);
});

test("the command's store is imported beside the names that are here", async (t) => {
  const tab = await visit(t);
  const store = await readFile("../tests/fixtures/store-v1.json", "utf8");
  await tab.run("save persist mine 1");
  assert.match(await tab.answerTo(() => tab.pick("Import names", "environment.json", store)), /^Imported/);
  const kept = JSON.parse(await tab.downloaded(() => tab.button("Download names").click()));
  const { variables, procedures } = JSON.parse(store);
  assert.deepEqual(kept.variables, { ...variables, mine: 1 });
  assert.deepEqual(kept.procedures, procedures);
  assert.match(
    await tab.answerTo(() => tab.pick("Import names", "cut.json", store.slice(0, 60))),
    /^error.*damaged/,
  );
});

test("a store with a large value is imported whole", async (t) => {
  const tab = await visit(t);
  const store = JSON.stringify({ version: 1, variables: { big: Array(200_000).fill(123456), small: 1 } });
  assert.match(await tab.answerTo(() => tab.pick("Import names", "environment.json", store)), /^Imported/);
  assert.equal(await tab.run("size $big + $small"), "200001");
});

test("a file is offered the verb that its contents call for", async (t) => {
  const tab = await visit(t);
  for (const [name, path, statement] of [
    ["a.json", "../tests/fixtures/store-v1.json", "import a.json"],
    ["b.roll", "../tests/fixtures/export-v1.roll", "import b.roll"],
    ["c.json", "../tests/cases/files/oracles.json", "table load c c.json"],
    ["d.json", "../examples/d20.json", "template load d d.json"],
  ] as const) {
    await tab.pick("Add files", name, await readFile(path));
    assert.doesNotMatch(await tab.accept(statement), /^error/, statement);
  }
});

test("a file that has changed on disk is refused until it is added again", async (t) => {
  const tab = await visit(t);
  const folder = await mkdtemp(join(tmpdir(), "rollsh-"));
  t.after(() => rm(folder, { recursive: true }));
  const path = join(folder, "gold.roll");
  await writeFile(path, "1");
  await (await tab.chooser("Add files")).setFiles(path);
  assert.match(await tab.accept("run gold.roll"), /^1/);
  await writeFile(path, "22");
  await utimes(path, 0, 1);
  assert.match(await tab.run("run gold.roll"), /^error.*changed.*add it again/);
  await (await tab.chooser("Add files")).setFiles(path);
  assert.match(await tab.accept("run gold.roll"), /^22/);
});

test("the transcript and the log last across a reload, and tabs share the log", async (t) => {
  const tab = await visit(t);
  const other = await visit(t, "", tab.page.context());
  await tab.run("r 1d1 + 40 # first");
  await other.run("r 1d1 + 41 # second");
  await tab.run("odds 2d6");
  await tab.reload();
  assert.match(await tab.page.locator("#transcript").innerText(), /= 41.*= 42.*mean 7/s);
  assert.match(await tab.run("log"), /^[^\n]*= 41 # first\n[^\n]*= 42 # second$/);
  await tab.button("Clear the screen").click();
  await tab.page.locator(".exchange").first().waitFor({ state: "detached" });
  await tab.reload();
  assert.equal(await tab.page.locator(".exchange").count(), 0);
});

test("the welcome replaces none of the user's names", async (t) => {
  const tab = await visit(t);
  const starter = tab.page.locator("#welcome button", { hasText: "counter hp" });
  await starter.waitFor();
  await tab.run("counter hp 9");
  await starter.waitFor({ state: "hidden" });
  await tab.reload();
  assert(await tab.page.locator("#welcome").isHidden());
});

test("a button keeps neither the keys nor the line", async (t) => {
  const tab = await visit(t);
  await tab.run("counter hp 9; define hit(ac) 20 >= $ac");
  await tab.answerTo(() => tab.button("Take 1 from hp").click());
  await tab.page.keyboard.type("define slow do 1 + 1");
  await tab.button(".hit(…)").click();
  await tab.page.keyboard.type("15");
  await tab.accept(".hit(15)");
  assert.equal(await tab.line.innerText(), "define slow do 1 + 1");
  assert.match(await tab.run("$hp"), /8/);
});

test("the chat limits can be lifted", async (t) => {
  const tab = await visit(t);
  await tab.run("set persist limits chat");
  await tab.reload();
  await tab.answerTo(() => tab.button("Lift them").click());
  await tab.reload();
  assert.equal(await tab.run("sum 5000d1"), "5000");
});

test("the browser is asked only once to keep the names", async (t) => {
  const profile = await site.browser.newContext();
  let asked = 0;
  await profile.exposeFunction("onPersist", () => asked++);
  await profile.addInitScript("navigator.storage.persist = onPersist");
  const tab = await visit(t, "", profile);
  await tab.run("counter hp 9");
  await tab.run("$hp -= 1");
  await tab.reload();
  await tab.run("$hp -= 1");
  assert.equal(asked, 1);
});
