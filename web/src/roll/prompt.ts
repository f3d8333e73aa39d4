/** The line where statements are typed: its keys, history, completion and hint. */

import {
  acceptCompletion,
  autocompletion,
  closeCompletion,
  currentCompletions,
  moveCompletionSelection,
  startCompletion,
} from "@codemirror/autocomplete";
import { insertNewlineKeepIndent } from "@codemirror/commands";
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, keymap, placeholder, WidgetType } from "@codemirror/view";
import { isUnfinished } from "../../generated/engine.js";
import { box, element } from "../dom.ts";
import { type Complete, completion, createEditor, editorState, setText } from "../editor.ts";
import { History } from "./history.ts";

export type PromptHandlers = {
  submit(text: string): void;
  /** Gives whether there was anything to stop. */
  stop(): boolean;
  hint(line: string): Promise<string | undefined>;
  complete: Complete;
};

export class Prompt {
  private readonly history = new History();
  private readonly editor: EditorView;
  /** While a statement waits for an answer, the line is plain text. */
  private answer?: (text: string | undefined) => void;
  /** What the user was typing when a button or a question needed the line. It comes back afterwards. */
  private readonly setAside: string[] = [];
  private offered = "";

  constructor(private readonly handlers: PromptHandlers) {
    const state = editorState("Statement", [
      keymap.of([
        { key: "Enter", run: () => this.enter(), shift: insertNewlineKeepIndent },
        { key: "Mod-Enter", run: () => this.submit() },
        { key: "ArrowUp", run: () => this.browse(-1) },
        { key: "ArrowDown", run: () => this.browse(1) },
        { key: "Tab", run: () => this.tab() },
        { key: "Escape", run: () => handlers.stop() },
        { key: "Ctrl-c", run: (editor) => editor.state.selection.main.empty && handlers.stop() },
      ]),
      completion(handlers.complete),
      autocompletion({ aboveCursor: true }),
      placeholder("r d20, or help"),
      hintField,
      EditorView.contentAttributes.of({ enterkeyhint: "send" }),
      EditorView.updateListener.of((update) => update.docChanged && this.showHint()),
    ]);
    this.editor = createEditor(box("statement"), state);
    box("submit").onclick = () => this.submit();
    box("cancel").onclick = () => this.cancelQuestion();
    box("bring-back").onclick = () => this.cancelQuestion() || this.clear();
  }

  /** Puts `text` on the line, with the cursor `back` characters before its end. */
  offer(text: string, back = 0): void {
    this.cancelQuestion();
    this.makeRoom(text);
    this.editor.dispatch({ selection: { anchor: this.editor.state.doc.length - back } });
    this.focus();
  }

  focus(): void {
    this.editor.focus();
  }

  /** The next line that is entered, or nothing if the question is cancelled. */
  readAnswer(): Promise<string | undefined> {
    this.makeRoom("");
    this.focus();
    box("cancel").hidden = false;
    return new Promise((resolve) => {
      this.answer = (text) => {
        this.answer = undefined;
        box("cancel").hidden = true;
        this.clear();
        resolve(text);
      };
    });
  }

  /** Gives whether there was a question. */
  cancelQuestion(): boolean {
    const { answer } = this;
    answer?.(undefined);
    return answer !== undefined;
  }

  private makeRoom(text: string): void {
    if (this.text.trim() && this.text !== this.offered) this.setAside.push(this.text);
    this.offered = text;
    this.put(text);
  }

  /** Empties the line, or gives it back to what was set aside. */
  private clear(): void {
    this.offered = "";
    this.put(this.setAside.pop() ?? "");
  }

  private put(text: string): void {
    setText(this.editor, text);
    box("set-aside").hidden = this.setAside.length === 0;
    box("set-aside-text").textContent = this.setAside.at(-1) ?? "";
  }

  private get text(): string {
    return this.editor.state.doc.toString();
  }

  private enter(): boolean {
    return !this.answer && isUnfinished(this.text) ? insertNewlineKeepIndent(this.editor) : this.submit();
  }

  private submit(): boolean {
    const text = this.text;
    closeCompletion(this.editor);
    if (this.answer) {
      this.answer(text);
      return true;
    }
    this.clear();
    if (text.trim()) {
      this.history.add(text);
      this.handlers.submit(text);
    }
    return true;
  }

  private browse(step: -1 | 1): boolean {
    const { doc, selection } = this.editor.state;
    if (doc.lineAt(selection.main.head).number !== (step < 0 ? 1 : doc.lines)) return false;
    const entry = this.history.move(step, this.text);
    if (entry !== undefined) setText(this.editor, entry);
    return entry !== undefined;
  }

  /** On an empty line, Tab moves the focus as usual. */
  private tab(): boolean {
    if (!this.text.trim()) return false;
    const { editor } = this;
    if (currentCompletions(editor.state).length > 1) return moveCompletionSelection(true)(editor);
    if (!acceptCompletion(editor)) this.completeWord();
    return true;
  }

  private async completeWord(): Promise<void> {
    const [text, to] = [this.text, this.editor.state.selection.main.head];
    const { from, candidates } = await this.handlers.complete(text, to);
    const [insert] = candidates;
    if (text !== this.text || insert === undefined) return;
    if (candidates.length > 1) startCompletion(this.editor);
    else this.editor.dispatch({ changes: { from, to, insert }, selection: { anchor: from + insert.length } });
  }

  private async showHint(): Promise<void> {
    const text = this.text;
    const hint = text && !this.answer ? await this.handlers.hint(text) : undefined;
    if (hint && text === this.text) this.editor.dispatch({ effects: setHint.of(hint) });
  }
}

class Hint extends WidgetType {
  constructor(private readonly text: string) {
    super();
  }

  toDOM(): HTMLElement {
    return element("span", { className: "hint", ariaHidden: "true" }, this.text);
  }
}

const setHint = StateEffect.define<string>();

const hintField = StateField.define({
  create: () => Decoration.none,
  update(shown, { effects, docChanged, newDoc }) {
    const hint = effects.find((effect) => effect.is(setHint))?.value;
    if (hint === undefined) return docChanged ? Decoration.none : shown;
    return Decoration.set(Decoration.widget({ widget: new Hint(hint), side: 1 }).range(newDoc.length));
  },
  provide: (field) => EditorView.decorations.from(field),
});
