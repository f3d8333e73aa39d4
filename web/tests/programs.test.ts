/** The Odds view's programs: none is lost, and none is written into another. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { visit } from "./visit.ts";

const OWN = "My own program";

test("each program has its own undo, and an edited example keeps its edit", async (t) => {
  const tab = await visit(t, "#odds");
  const draft = await tab.program();
  await tab.ask("1d4");
  await tab.choose("Pass or fail");
  const original = await tab.program();
  await tab.ask("1d6");
  await tab.choose(OWN);
  await tab.editor.press("ControlOrMeta+z");
  assert.equal(await tab.program(), draft);
  await tab.editor.press("ControlOrMeta+Shift+z");
  assert.equal(await tab.program(), "1d4");
  await tab.choose("Pass or fail");
  await tab.reload();
  assert.match(await tab.result(), /mean 3\.5/);
  await tab.button("Reset").click();
  assert.equal(await tab.program(), original);
  assert.match(await tab.choose(OWN), /mean 2\.5/);
});

test("a second tab follows an edit, and never writes its old text", async (t) => {
  const first = await visit(t, "#odds");
  await first.ask("1d4");
  const second = await visit(t, "#odds", first.page.context());
  await first.ask("1d8");
  await second.page.getByRole("radio", { name: "At least" }).check();
  await second.editor.getByText("1d8").waitFor();
  await first.reload();
  assert.match(await first.result(), /mean 4\.5/);
});

test("programs have names, and a deletion can be undone", async (t) => {
  const tab = await visit(t, "#odds");
  const saveAs = async (name: string) => {
    await tab.button("Save as").click();
    await tab.page.getByLabel("Name of the program").fill(name);
    await tab.button("Save").click();
  };
  await tab.ask("1d4");
  await saveAs("small");
  await saveAs("large");
  await tab.ask("1d100");
  await saveAs("small");
  assert(await tab.button("Save").isVisible());
  await tab.reload();
  assert.match(await tab.result(), /mean 50\.5/);
  assert.match(await tab.choose("small"), /mean 2\.5/);
  await tab.button("Delete").click();
  assert.equal(await tab.page.locator("option", { hasText: "small" }).count(), 0);
  await tab.button("Undo").click();
  assert.match(await tab.choose("small"), /mean 2\.5/);
});

test("an opened file stays in the menu, with its edits", async (t) => {
  const tab = await visit(t, "#odds");
  await tab.pick("Open", "duel.roll", "1d10");
  await tab.editor.getByText("1d10").waitFor();
  await tab.ask("1d12");
  await tab.choose("Cards");
  assert.match(await tab.choose("duel.roll"), /mean 6\.5/);
});
