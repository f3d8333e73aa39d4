/** Small helpers for the document. Strings only ever become text nodes. */

type Child = Node | string;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function button(label: string, onclick: () => void, ariaLabel?: string): HTMLButtonElement {
  return element("button", { type: "button", onclick, ariaLabel }, label);
}

export function byId<Kind extends HTMLElement>(id: string, kind: new () => Kind): Kind {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no ${kind.name} #${id}`);
  return found;
}

export const box = (id: string): HTMLElement => byId(id, HTMLElement);

export function download(file: File): void {
  const href = URL.createObjectURL(file);
  element("a", { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Makes the button `id` open a file picker. */
export function pickFiles(id: string, multiple: boolean, take: (files: File[]) => void): void {
  const input = element("input", { type: "file", multiple, hidden: true });
  box(id).after(input);
  input.onchange = () => {
    take([...(input.files ?? [])]);
    input.value = "";
  };
  box(id).onclick = () => input.click();
}

/**
 * Replaces the children, and keeps the keyboard's focus on the control with the same label, or else in the same position.
 * The focus is noted before they are made, since that may move a control out of the document.
 */
export function refill(place: HTMLElement, makeChildren: () => HTMLElement[]): void {
  const controls = () => [...place.querySelectorAll<HTMLElement>("button, input")];
  const position = controls().indexOf(document.activeElement as HTMLElement);
  const label = controls()[position]?.ariaLabel;
  place.replaceChildren(...makeChildren());
  const same = label ? controls().find((control) => control.ariaLabel === label) : undefined;
  (same ?? controls()[position])?.focus({ preventScroll: true });
}
