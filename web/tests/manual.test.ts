/** The manual's examples answer in the page as they do in the `roll` command, dice included. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { site, visit } from "./visit.ts";

const ROLL = process.env.ROLL_UNDER_TEST ?? "../target/debug/roll";
const PREAMBLE = "set format json; set seed 7\n";
/** Files and flags, and what differs on purpose between a pipe and a person: the log and questions. */
const LEFT_OUT = /^\$ |^@flags (?!--seed \d+$)|\w\.(roll|dice|json|csv|md|txt)\b|^>> log|\?\{/m;

/** Each example as the lines to type. */
function examples(): string[] {
  const manual = readdirSync("../docs", { recursive: true });
  const pages = ["README.md", ...manual.map((path) => `docs/${path}`)];
  const texts = pages
    .filter((name) => name.endsWith(".md"))
    .map((name) => readFileSync(`../${name}`, "utf8"));
  const blocks = texts.flatMap((text) =>
    [...text.matchAll(/^```roll\n(.*?)^```/gms)].map(([, block]) => block ?? ""),
  );
  const typed = (line: string) => {
    const [, mark, rest] = /^(>>|\.\.|@faces|@flags --seed) (.*)/.exec(line) ?? [];
    if (mark?.startsWith("@")) return `set ${mark === "@faces" ? "faces" : "seed"} ${rest}`;
    return rest ?? [];
  };
  return blocks
    .filter((block) => !LEFT_OUT.test(block))
    .map((block) => block.split("\n").flatMap(typed).join("\n"));
}

function fromCommand(script: string): string {
  const home = mkdtempSync(join(tmpdir(), "rollsh-"));
  const { stdout, error } = spawnSync(ROLL, { input: script, env: { ROLL_HOME: home }, encoding: "utf8" });
  rmSync(home, { recursive: true });
  assert.ifError(error);
  return stdout;
}

/** Errors are compared by code, since a pipe numbers its lines. Floats may differ in their last digits. */
function replies(output: string): unknown[] {
  const rounded = (_: string, value: unknown) =>
    typeof value === "number" && !Number.isInteger(value) ? Number(value.toPrecision(10)) : value;
  const lines = output.split("\n").filter((line) => line.startsWith('{"kind"'));
  return lines.map((line) => JSON.parse(line, rounded)).map((it) => (it.kind === "error" ? it.code : it));
}

const GENERATORS = ["chacha", "xoshiro"].map(
  (name) => `set rng ${name}\nr 40d6! + 9d1000000000000 + 4dF\nshuffle [1..52]\nsimulate 5000 3d6`,
);

test("the page and the command give the same answers", async (t) => {
  const scripts = [...GENERATORS, ...examples()];
  assert(scripts.length > 120, "the manual's examples were not found");
  const repliesToPreamble = replies(fromCommand(PREAMBLE)).length;
  const tab = await visit(t);
  const devtools = await tab.page.context().newCDPSession(tab.page);
  for (const example of scripts) {
    const script = `${PREAMBLE}${example}\n`;
    const expected = replies(fromCommand(script));
    assert(expected.length > repliesToPreamble, example);
    await t.test(example.replaceAll("\n", " ⏎ ").slice(0, 70), async () => {
      const shown = await tab.run(script);
      await devtools.send("Storage.clearDataForOrigin", {
        origin: new URL(site.url).origin,
        storageTypes: "indexeddb",
      });
      await tab.reload();
      assert.deepEqual(replies(shown), expected);
    });
  }
});
