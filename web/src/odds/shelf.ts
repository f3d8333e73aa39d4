/** The programs of the menu: the user's own, the examples with any edits, and those from links and files. */

import { forget, keysAfter, type ProgramKey, recall, remember } from "../local.ts";
import { EXAMPLES, FIRST } from "./examples.ts";

/** A program from a link or a file has no key in the browser, since following a link stores nothing. */
export type ProgramId = ProgramKey | `visitor.${number}`;
export type Listed = { id: ProgramId; title: string };

const isKept = (id: ProgramId): id is ProgramKey => !id.startsWith("visitor.");

/** Each program has a key of its own, so a tab writes only the one that is being edited in it. */
export class Shelf {
  /** The texts that the browser does not hold. */
  private readonly unkept = new Map<ProgramId, string>();
  readonly visitors: Listed[] = [];

  get own(): Listed[] {
    const named = keysAfter("program.").sort((a, b) => a.localeCompare(b));
    return [
      { id: "draft", title: "My own program" },
      ...named.map((title): Listed => ({ id: `program.${title}`, title })),
    ];
  }

  get examples(): Listed[] {
    return EXAMPLES.map(({ title }) => ({ id: `example.${title}`, title }));
  }

  find(id: string | undefined): Listed | undefined {
    return [...this.own, ...this.visitors, ...this.examples].find((listed) => listed.id === id);
  }

  /** The same program again, as the browser's Back brings it, gets no second entry. */
  addVisitor(title: string, text: string): ProgramId {
    const known = this.visitors.find((it) => it.title === title && this.unkept.get(it.id) === text);
    if (known) return known.id;
    const id: ProgramId = `visitor.${this.visitors.length}`;
    this.visitors.push({ id, title });
    this.unkept.set(id, text);
    return id;
  }

  read(id: ProgramId): string {
    const original = EXAMPLES.find(({ title }) => id === `example.${title}`) ?? FIRST;
    return this.unkept.get(id) ?? this.kept(id) ?? original.text;
  }

  /** Gives false if the browser should have kept it, and would not. */
  write(id: ProgramId, text: string): boolean {
    const isStored = isKept(id) && remember(id, text);
    if (isStored) this.unkept.delete(id);
    else this.unkept.set(id, text);
    return isStored || !isKept(id);
  }

  /** The text that the browser holds. An example has one only once it is edited. */
  kept(id: ProgramId): string | undefined {
    return isKept(id) ? recall(id) : undefined;
  }

  /** Whether closing the tab would lose the text. */
  isUnkept(id: ProgramId): boolean {
    return this.unkept.has(id);
  }

  /** Deletes a named program, or takes an example back to its original. */
  remove(id: ProgramId): void {
    if (!isKept(id)) return;
    forget(id);
    this.unkept.delete(id);
  }

  /** The program that was chosen last, in any tab. */
  get latest(): ProgramId {
    return this.find(recall("latest program"))?.id ?? "draft";
  }

  set latest(id: ProgramId) {
    if (isKept(id)) remember("latest program", id);
  }
}
