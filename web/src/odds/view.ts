/** The Odds view: an editor, and a chart that follows it. */

import { acceptCompletion, moveCompletionSelection } from "@codemirror/autocomplete";
import type { EditorState, Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { currentCampaign } from "../campaign.ts";
import { box, byId, pickFiles } from "../dom.ts";
import { completion, createEditor, editorState, markFault } from "../editor.ts";
import { Engine } from "../engine.ts";
import { announce } from "../notice.ts";
import type { Question } from "../protocol.ts";
import { decode } from "../text.ts";
import { fromFragment, MOST_BYTES, type Program, toFragment } from "./link.ts";
import { ProgramMenu } from "./menu.ts";
import { Result } from "./result.ts";
import { hideLink, shareLink } from "./share.ts";
import { type ProgramId, Shelf } from "./shelf.ts";

/** This worker holds nothing that cannot be computed again, so it is soon given up on. */
const PATIENCE = 250;
/** Browsers limit how often the address may change. */
const ADDRESS_DELAY = 400;

export class OddsView {
  private readonly engine: Engine;
  private readonly result: Result;
  private readonly extensions: Extension;
  private readonly editor: EditorView;
  private readonly shelf = new Shelf();
  private readonly menu = new ProgramMenu(this.shelf, (id) => this.choose(id));
  private readonly exact = byId("exact", HTMLInputElement);
  private readonly usesNames = byId("uses-names", HTMLInputElement);
  /** Each program has an undo history of its own, so undo cannot bring one's text into another. */
  private readonly states = new Map<ProgramId, EditorState>();
  private id?: ProgramId;
  /** What the user chose for "Use my names", which a link overrides only while it is shown. */
  private wantsNames = true;
  private addressTimer?: ReturnType<typeof setTimeout>;
  /** Takes away a message about the program, once that has changed. */
  private dismissMessage?: () => void;

  constructor(module: WebAssembly.Module) {
    this.engine = new Engine(module, PATIENCE);
    this.result = new Result(this.engine, () => {
      hideLink();
      this.keepAddressSoon();
    });
    this.extensions = [
      lineNumbers(),
      placeholder("3d6 vs 1d20"),
      keymap.of([
        {
          key: "Tab",
          run: (it) => acceptCompletion(it) || (moveCompletionSelection(true)(it) && acceptCompletion(it)),
        },
        { key: "Escape", run: () => this.stop() },
      ]),
      completion((text, cursor) =>
        this.engine.call("completeProgram", [text, cursor, this.question.campaign]),
      ),
      EditorView.updateListener.of((update) => update.docChanged && this.edit()),
    ];
    this.editor = createEditor(box("program"), editorState("Program", this.extensions));
    this.exact.onchange = this.usesNames.onchange = () => {
      this.compute();
      this.keepAddressSoon();
    };
    this.usesNames.addEventListener("change", () => {
      this.wantsNames = this.usesNames.checked;
    });
    box("share").onclick = () => this.share();
    pickFiles("open-program", false, (files) => this.take(files));
    addEventListener("storage", () => this.followOtherTabs());
  }

  enter(): void {
    if (this.id) {
      this.keepAddress();
      // The Roll view may have changed the names.
      this.compute();
    } else {
      this.choose(this.shelf.latest);
    }
  }

  leave(): void {
    this.dismissMessage?.();
    this.stop();
  }

  /** Gives whether there was anything to stop. */
  stop(): boolean {
    return this.result.stop();
  }

  async openLink(fragment: string): Promise<void> {
    const program = await fromFragment(fragment).catch(() => undefined);
    this.exact.checked = program?.exact ?? false;
    this.result.view = program?.view ?? "chance";
    // The visitor's own names and settings must not change what the sender saw.
    this.usesNames.checked = false;
    this.open(this.shelf.addVisitor("From a link", program?.text ?? ""));
    if (!program)
      this.say("This link is damaged: it may have been cut short when it was copied. Ask for it again.");
  }

  async take([file]: File[]): Promise<void> {
    if (!file) return;
    if (file.size > MOST_BYTES) return this.say(`${file.name} is longer than the editor's limit of 1 MiB.`);
    this.open(this.shelf.addVisitor(file.name, decode(await file.arrayBuffer())));
    this.keepAddress();
  }

  private choose(id: ProgramId): void {
    if (!this.id || this.shelf.own.some((own) => own.id === id)) this.usesNames.checked = this.wantsNames;
    this.shelf.latest = id;
    this.open(id);
    this.keepAddress();
  }

  private open(id: ProgramId): void {
    if (this.id) this.states.set(this.id, this.editor.state);
    this.id = id;
    const [text, earlier] = [this.shelf.read(id), this.states.get(id)];
    this.editor.setState(
      earlier?.doc.toString() === text ? earlier : editorState("Program", this.extensions, text),
    );
    this.menu.show(id);
    this.compute();
  }

  /** Only an edit writes a program, so a tab that merely shows one cannot overwrite it. */
  private edit(): void {
    if (!this.id) return;
    const isKept = this.shelf.write(this.id, this.question.text);
    this.menu.show(this.id);
    this.compute();
    if (!isKept) this.say("The browser will not store this edit. Share gives a link that holds it.");
    this.keepAddressSoon();
  }

  /** Takes up another tab's edit, so that the next edit here does not write the old text over it. */
  private followOtherTabs(): void {
    if (!this.id) return;
    if (!this.shelf.find(this.id)) this.open("draft");
    else if (this.shelf.read(this.id).replace(/\r\n?/g, "\n") !== this.question.text) this.open(this.id);
    else this.menu.show(this.id);
  }

  private get question(): Question {
    return {
      text: this.editor.state.doc.toString(),
      exact: this.exact.checked,
      campaign: this.usesNames.checked ? currentCampaign() : undefined,
    };
  }

  private get program(): Program {
    return { text: this.question.text, view: this.result.view, exact: this.exact.checked };
  }

  private async compute(): Promise<void> {
    hideLink();
    this.dismissMessage?.();
    if (box("odds").hidden) return;
    const { question } = this;
    const range = await this.result.compute(question);
    if (question.text === this.question.text) markFault(this.editor, range);
  }

  private say(message: string): void {
    this.dismissMessage = announce(message);
  }

  private keepAddressSoon(): void {
    clearTimeout(this.addressTimer);
    this.addressTimer = setTimeout(() => this.keepAddress(), ADDRESS_DELAY);
  }

  /** A program that the browser does not keep lives in the address, so that a reload finds it. */
  private async keepAddress(): Promise<void> {
    const before = location.hash;
    const fragment = this.id && this.shelf.isUnkept(this.id) ? await toFragment(this.program) : "#odds";
    if (location.hash === before && !box("odds").hidden) history.replaceState(null, "", fragment);
  }

  private async share(): Promise<void> {
    await shareLink(this.program);
    if (await this.result.dependsOnNames()) {
      const advice = "The link does not carry them, so put their definitions in the program.";
      this.say(`These odds depend on your stored names or settings. ${advice}`);
    }
  }
}
