/** The menu of programs, with the buttons that name, delete and reset them. */

import { box, button, byId, element } from "../dom.ts";
import { announce } from "../notice.ts";
import type { Listed, ProgramId, Shelf } from "./shelf.ts";

export class ProgramMenu {
  private readonly select = byId("programs", HTMLSelectElement);
  private readonly name = byId("program-name", HTMLInputElement);
  private shown: ProgramId = "draft";

  constructor(
    private readonly shelf: Shelf,
    private readonly open: (id: ProgramId) => void,
  ) {
    this.select.onchange = () => open(shelf.find(this.select.value)?.id ?? "draft");
    box("save-as").onclick = () => this.askName();
    box("remove-program").onclick = () => this.remove();
    this.name.oninput = () => this.name.setCustomValidity("");
    box("naming").onsubmit = (event) => {
      event.preventDefault();
      this.saveAs(this.name.value.trim());
    };
  }

  show(id: ProgramId): void {
    this.shown = id;
    const group = (label: string, programs: Listed[]) => {
      const options = programs.map(({ id, title }) => element("option", { value: id }, title));
      return options.length > 0 ? [element("optgroup", { label }, ...options)] : [];
    };
    this.select.replaceChildren(
      ...group("Yours", this.shelf.own),
      ...group("Not saved", this.shelf.visitors),
      ...group("Examples", this.shelf.examples),
    );
    this.select.value = id;
    box("remove-program").hidden = id === "draft" || this.shelf.kept(id) === undefined;
    box("remove-program").textContent = id.startsWith("example.") ? "Reset" : "Delete";
  }

  private askName(): void {
    box("naming").hidden = !box("naming").hidden;
    this.name.value = "";
    this.name.focus();
  }

  private saveAs(name: string): void {
    const id: ProgramId = `program.${name}`;
    const isTaken = this.shelf.own.some(({ title }) => title === name);
    if (!isTaken) this.shelf.write(id, this.shelf.read(this.shown));
    if (isTaken) this.name.setCustomValidity("You have a program of that name. Choose another.");
    else if (this.shelf.isUnkept(id))
      this.name.setCustomValidity("The browser will not store it. Share gives a link that holds it.");
    if (!this.name.reportValidity()) return;
    box("naming").hidden = true;
    this.open(id);
  }

  private remove(): void {
    const [id, text, title] = [this.shown, this.shelf.read(this.shown), this.shelf.find(this.shown)?.title];
    this.shelf.remove(id);
    const remains = this.shelf.find(id) !== undefined;
    this.open(remains ? id : "draft");
    const undo = button("Undo", () => {
      this.shelf.write(id, text);
      this.open(id);
      dismiss();
    });
    const dismiss = announce(`“${title}” is ${remains ? "reset" : "deleted"}.`, undo);
  }
}
