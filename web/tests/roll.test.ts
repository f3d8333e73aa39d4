import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { ENDLESS, MARKUP, visit } from "./visit.ts";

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
    await tab.line.fill("");
    await tab.line.fill("2d6 + 3");
    await hint.waitFor({ timeout: 1000 }).catch(() => undefined);
  }
  assert.equal(await hint.innerText(), "5 to 15, mean 10");
  await tab.line.fill("define épée do");
  await tab.line.press("Enter");
  await tab.line.pressSequentially("7 end");
  assert.equal(await tab.answerTo(() => tab.line.press("Enter")), ".épée defined");
  await tab.line.fill('"🎲"; .ép');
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
  await tab.answerTo(() => tab.line.press("Enter"));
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
  assert.match(await tab.answerTo(() => tab.line.press("Enter")), /Saved 9 as gold/);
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
  await tab.pick("Import names", "cut.json", store.slice(0, 60));
  assert.match(await tab.notice(), /Nothing was imported from cut.json: the store is damaged/);
});
