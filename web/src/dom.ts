/** Small helpers for the document. Strings only ever become text nodes. */

import type { Control } from "./engine.ts";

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

/** Shows a message above the view, until it is dismissed or another takes its place. Gives a way to dismiss it. */
export function announce(text: string, ...actions: HTMLElement[]): () => void {
  const [notice, message] = [box("notice"), element("p", {}, text)];
  const dismiss = () => message.isConnected && notice.replaceChildren();
  notice.replaceChildren(message, ...actions, button("×", dismiss, "Dismiss"));
  return dismiss;
}

/** Replaces the children, and keeps the keyboard's focus on the control in the same position. */
export function refill(place: HTMLElement, children: HTMLElement[]): void {
  const controls = () => [...place.querySelectorAll<HTMLElement>("button, input")];
  const focused = controls().indexOf(document.activeElement as HTMLElement);
  place.replaceChildren(...children);
  controls()[focused]?.focus({ preventScroll: true });
}

/** A progress bar and a Stop button, which appear only if work takes a while. */
export class Activity {
  private readonly bar = element("progress", { ariaLabel: "Progress" });
  private readonly stopButton = button("Stop", () => this.stop());
  private controller?: AbortController;

  constructor(private readonly place: HTMLElement) {
    place.append(this.bar, this.stopButton);
    place.hidden = true;
  }

  get isBusy(): boolean {
    return this.controller !== undefined;
  }

  async during<T>(work: (control: Control) => Promise<T>): Promise<T> {
    const controller = new AbortController();
    this.controller = controller;
    this.bar.removeAttribute("value");
    const timer = setTimeout(() => {
      this.place.hidden = false;
    }, 200);
    const onProgress = (settled: number) => {
      if (settled > 0) this.bar.value = settled;
    };
    try {
      return await work({ signal: controller.signal, onProgress });
    } finally {
      clearTimeout(timer);
      if (this.controller === controller) [this.controller, this.place.hidden] = [undefined, true];
    }
  }

  stop(): void {
    // The reason is shown if the work had not yet started.
    this.controller?.abort(new Error("interrupted"));
  }
}
