/** The files that statements can read. */

import { verbFor } from "../../generated/engine.js";
import { box, button, refill } from "../dom.ts";
import type { AddedFile, Entry } from "../protocol.ts";
import { decode } from "../text.ts";
import type { Actions } from "./actions.ts";

/** The library refuses a larger file, so no more than one byte beyond this is copied. */
const MOST_BYTES = 16 << 20;

export class Files {
  private readonly added = new Map<string, AddedFile>();
  /** The files from the disk that a statement has read. */
  private readonly used = new WeakSet<AddedFile>();

  constructor(private readonly actions: Actions) {}

  get all(): AddedFile[] {
    return [...this.added.values()];
  }

  get names(): string[] {
    return [...this.added.keys()];
  }

  /** Copies files from the disk, since a browser cannot be relied on to read them again later. */
  async add(files: File[]): Promise<void> {
    for (const original of files) {
      const copy = new File([await original.slice(0, MOST_BYTES + 1).arrayBuffer()], original.name);
      this.added.set(original.name, { copy, original });
    }
    this.show();
  }

  addWritten(files: File[]): void {
    for (const file of files) this.added.set(file.name, { copy: file, original: file });
    this.show();
  }

  /** Puts the likeliest use of a file on the line. */
  async offer(fileName: string): Promise<void> {
    const file = this.added.get(fileName)?.copy;
    if (!file) return;
    const verb = verbFor(fileName, decode(await file.arrayBuffer()));
    const name = verb.endsWith(" load") ? [nameFor(fileName)] : [];
    this.actions.offer([verb, ...name, quoted(fileName)].join(" "));
  }

  /** Not every browser notices that a file has changed on disk, so reading one a second time gets a note. */
  notesOnReading(fileNames: string[]): Entry[] {
    const files = this.all.filter(({ copy, original }) => copy !== original && fileNames.includes(copy.name));
    const readBefore = files.filter((file) => this.used.has(file));
    for (const file of files) this.used.add(file);
    return readBefore.map(({ copy }) => ({
      kind: "note",
      text: `this read ${copy.name} as it was when you added it; if you have edited it since, add it again`,
    }));
  }

  private show(): void {
    refill(box("files"), () => this.names.map((name) => button(name, () => this.offer(name))));
  }
}

export function quoted(fileName: string): string {
  return /^[\w.-]+$/.test(fileName) ? fileName : `"${fileName.replace(/["\\{]/g, "\\$&")}"`;
}

function nameFor(fileName: string): string {
  const stem = fileName.replace(/\.[^.]*$/, "").replace(/[^\p{L}\p{N}_]+/gu, "_");
  return stem.replace(/^(?=\p{N}|$)/u, "_").toLowerCase();
}
