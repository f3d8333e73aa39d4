/** The manual, beside either view. Its examples run in a session of their own, and touch none of the user's names. */

import manualUrl from "manual.json";
import { box, button, byId, element } from "../dom.ts";
import { Engine } from "../engine.ts";
import { messageOf } from "../errors.ts";
import { answer, echo, errorRuns } from "../output.ts";
import type { Entry } from "../protocol.ts";
import { type Example, type ManualPage, statementsIn } from "./pages.ts";

/** As in `styles/manual.css`. */
const COVERS_VIEW = "(width < 1200px)";

export class Manual {
  private readonly engine: Engine;
  private readonly menu = byId("manual-pages", HTMLSelectElement);
  private readonly text = box("manual-text");
  private pages: ManualPage[] = [];

  constructor(module: WebAssembly.Module) {
    this.engine = new Engine(module, 0);
    box("open-manual").onclick = () => (box("manual").hidden ? this.open() : this.close());
    box("close-manual").onclick = () => this.close();
    for (const id of ["to-roll", "to-odds", "more"]) {
      box(id).addEventListener("click", () => {
        if (matchMedia(COVERS_VIEW).matches) this.setOpen(false);
      });
    }
    this.menu.onchange = () => this.show(this.menu.value);
  }

  close(): void {
    if (box("manual").contains(document.activeElement)) box("open-manual").focus();
    this.setOpen(false);
  }

  private setOpen(isOpen: boolean): void {
    box("manual").hidden = !isOpen;
    box("open-manual").ariaExpanded = String(isOpen);
  }

  private async open(): Promise<void> {
    if (this.pages.length === 0) {
      const response = await fetch(manualUrl);
      if (!response.ok) throw new Error(`the manual could not be fetched (${response.status})`);
      this.pages = await response.json();
      this.menu.replaceChildren(
        ...this.pages.map(({ name, title }) => element("option", { value: name }, title)),
      );
      this.show(box("odds").hidden ? "player" : "designer");
    }
    this.setOpen(true);
    this.menu.focus();
  }

  private show(name: string, anchor?: string): void {
    this.menu.value = name;
    // This markup is made from the project's own pages when the site is built.
    this.text.innerHTML = this.pages.find((page) => page.name === name)?.html ?? "";
    for (const link of this.text.querySelectorAll<HTMLElement>("[data-page]")) {
      link.onclick = (event) => {
        event.preventDefault();
        this.show(link.dataset.page ?? name, link.dataset.heading);
        this.text.focus();
      };
    }
    for (const block of this.text.querySelectorAll<HTMLElement>("[data-settings]")) {
      const settings: string[] = JSON.parse(block.dataset.settings ?? "");
      const example = { settings, statements: statementsIn(block.textContent) };
      block.prepend(button("Run", () => this.run(example, block), "Run this example"));
    }
    const headings = [...this.text.querySelectorAll<HTMLElement>("[data-anchor]")];
    this.text.scrollTop = headings.find((heading) => heading.dataset.anchor === anchor)?.offsetTop ?? 0;
  }

  /** Puts the real answers in the place of the printed ones. */
  private async run({ settings, statements }: Example, block: HTMLElement): Promise<void> {
    const answers = await this.engine.call("tryOut", [[...settings, ...statements], block.clientWidth]).then(
      (all) => all.slice(settings.length),
      (error): Entry[][] => [[{ kind: "error", runs: errorRuns(messageOf(error)) }]],
    );
    const shown = statements.flatMap((text, index) => [
      echo(">>", text),
      ...(answers[index] ?? []).map(answer),
    ]);
    block.lastElementChild?.replaceWith(element("div", { className: "tried", role: "status" }, ...shown));
  }
}
