/** The manual as `tools/manual.ts` writes it from `docs/`. */

/**
 * In `html`, a link within the manual has `data-page`, and perhaps `data-heading`. A heading has `data-anchor`.
 * An example that can run has the JSON of its settings in `data-settings`.
 */
export type ManualPage = { name: string; title: string; html: string };

/** `settings` are statements that run unseen before the others. */
export type Example = { settings: string[]; statements: string[] };

/** What an example's text shows as typed, without the prompts. */
export function statementsIn(example: string): string[] {
  const typed = [...example.matchAll(/^>> (.*(?:\n\.\.(?: .*)?$)*)/gm)];
  return typed.map(([, text = ""]) => text.replace(/\n\.\. ?/g, "\n"));
}
