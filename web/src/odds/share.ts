/** The bar that shows a link to the program. */

import { box, byId } from "../dom.ts";
import { type Program, toFragment } from "./link.ts";

export function hideLink(): void {
  box("link").hidden = true;
}

/** Call this straight from the click, since Safari allows copying only there. */
export async function shareLink(program: Program): Promise<void> {
  const link = toFragment(program).then((fragment) => new URL(fragment, location.href).href);
  const status = await copy(link).then(
    () => "Link copied.",
    () => "Copy this link.",
  );
  const field = byId("link-text", HTMLInputElement);
  field.value = await link;
  box("link").hidden = false;
  box("link-status").textContent = status;
  field.select();
}

/** The clipboard is claimed at once, and given the text when that is ready. */
async function copy(text: Promise<string>): Promise<void> {
  const blob = text.then((ready) => new Blob([ready], { type: "text/plain" }));
  await navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
}
