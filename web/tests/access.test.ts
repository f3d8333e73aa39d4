import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import type { Tab } from "./browser.ts";
import { phone, site, visit } from "./visit.ts";

async function audit(tab: Tab): Promise<void> {
  await tab.page.evaluate(axe.source);
  const { violations } = await tab.page.evaluate<axe.AxeResults>("axe.run()");
  const faults = violations.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.target).join(", ")}`);
  assert.deepEqual(faults, []);
  assert.equal(await tab.page.evaluate("document.documentElement.scrollWidth - innerWidth"), 0);
}

for (const [width, colorScheme] of [
  [360, "dark"],
  [1280, "light"],
] as const) {
  test(`both views and the manual pass axe's rules and fit ${width} pixels, in ${colorScheme}`, async (t) => {
    const tab = await visit(
      t,
      "",
      await site.browser.newContext({ viewport: { width, height: 800 }, colorScheme }),
    );
    await tab.run(
      "counter hp 9; define axe 4d6kh3!; r .axe; init add 2 bat 9 hp 3; init next; init note bat1 prone; odds 2d6; $nope",
    );
    await audit(tab);
    await tab.page.getByRole("link", { name: "Odds" }).press("Enter");
    await tab.result();
    await audit(tab);
    await tab.button("Manual").click();
    await tab.button("Run this example").first().click();
    await tab.page.locator(".tried").waitFor();
    await audit(tab);
  });
}

test("the prompt has the focus once the page has loaded", async (t) => {
  const tab = await visit(t);
  assert.match(await tab.answerTo(() => tab.page.keyboard.type("r 1d1 + 41\n")), /= 42/);
});

test("a combatant's controls keep the focus when they are used", async (t) => {
  const tab = await visit(t);
  const focused = () => tab.page.evaluate(() => document.activeElement?.ariaLabel);
  await tab.run("init add 3 goblin 10 hp 7");
  const amount = tab.page.getByLabel("Amount for goblin3");
  await amount.fill("1");
  await tab.answerTo(() => amount.press("Enter"));
  await tab.page.locator("#combatants li", { hasText: "6/7" }).waitFor();
  assert.equal(await focused(), "Amount for goblin3");
  await amount.fill("1");
  await tab.answerTo(() => tab.button("Hurt goblin3").press("Enter"));
  await tab.page.locator("#combatants li", { hasText: "5/7" }).waitFor();
  assert.equal(await focused(), "Hurt goblin3");
});

test("on a narrow screen, a view's link closes the manual", async (t) => {
  const tab = await visit(t, "", await phone());
  await tab.button("Manual").tap();
  await tab.page.locator("#manual").waitFor();
  await tab.page.locator("#to-odds").tap();
  await tab.editor.waitFor();
});
