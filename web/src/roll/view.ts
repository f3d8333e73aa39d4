/** The Roll view: the shell, with its names and files. */

import { Activity } from "../activity.ts";
import { currentCampaign, enterCampaign } from "../campaign.ts";
import { box, button, download, pickFiles } from "../dom.ts";
import { Crash, Engine } from "../engine.ts";
import { messageOf } from "../errors.ts";
import { announce } from "../notice.ts";
import { errorRuns } from "../output.ts";
import type { Entry, Outcome, ShellState } from "../protocol.ts";
import type { Actions } from "./actions.ts";
import { Files, quoted } from "./files.ts";
import { OrderPanel } from "./order.ts";
import { Panels } from "./panels.ts";
import { askToPersist } from "./persistence.ts";
import { Prompt } from "./prompt.ts";
import { TranscriptView } from "./transcript.ts";
import { Welcome } from "./welcome.ts";

/** Ending the worker loses the stack, so it has a while to stop by itself. */
const PATIENCE = 2000;
const AFTER_CRASH =
  "the shell has restarted with the names and settings that it had before this line; " +
  "the stack, `undo` and very large unsaved lists are gone";

const hasMouse = (): boolean => matchMedia("(pointer: fine)").matches;

export class RollView {
  private readonly actions: Actions = {
    run: (text) => this.run(text),
    offer: (text, back) => {
      showMore(false);
      this.prompt.offer(text, back);
    },
  };
  private readonly engine: Engine;
  private readonly prompt: Prompt;
  private readonly panels = new Panels(this.actions);
  private readonly order = new OrderPanel(this.actions);
  private readonly files = new Files(this.actions);
  private readonly welcome = new Welcome(this.actions, (name) => this.isTaken(name));
  private readonly transcript = new TranscriptView();
  private readonly activity = new Activity(box("roll-activity"));
  private readonly otherTabs = new BroadcastChannel("rollsh");
  private state?: ShellState;
  private dismissWarning?: () => void;
  private queue: Promise<void>;

  constructor(module: WebAssembly.Module) {
    this.engine = new Engine(module, PATIENCE, () => this.state);
    this.prompt = new Prompt({
      submit: (text) => this.run(text),
      stop: () => this.stop(),
      hint: async (line) => (this.activity.isBusy ? undefined : this.engine.call("hint", [line])),
      complete: (text, cursor) => this.engine.call("complete", [text, cursor, this.files.names]),
    });
    this.otherTabs.onmessage = () => this.refresh();
    box("roll").addEventListener("click", (event) => this.releaseFocus(event));
    box("more").onclick = () => showMore(box("more").ariaExpanded !== "true");
    box("download-names").onclick = () => this.downloadNames();
    box("clear-transcript").onclick = () => this.clearTranscript();
    box("lift-limits").onclick = () => this.liftLimits();
    pickFiles("import-names", false, ([file]) => file && this.importNames(file));
    pickFiles("add-files", true, (files) => this.take(files));
    this.queue = this.open().catch((error) => void announce(`The shell cannot start: ${messageOf(error)}.`));
  }

  enter(): void {
    // On a phone the keyboard would cover the dice.
    if (hasMouse()) this.prompt.focus();
  }

  /** Cancels a question, or stops a statement. Gives whether there was either. */
  stop(): boolean {
    this.activity.stop();
    return this.prompt.cancelQuestion() || this.activity.isBusy;
  }

  /** Makes files available to statements, and offers a use for the first. Nothing runs yet. */
  async take(files: File[]): Promise<void> {
    await this.files.add(files);
    if (files[0]) await this.files.offer(files[0].name);
  }

  private async open(): Promise<void> {
    const { state, earlier } = await this.engine.call("open", [currentCampaign()]);
    if (earlier.length === 0 && state.stores.size === 0) this.welcome.show();
    this.show(state);
    const latest = earlier.at(-1);
    if (latest) this.panels.showLatest(latest.text);
    this.transcript.restore(earlier);
  }

  /** A button that was clicked must not keep the focus, or each space typed next would press it again. */
  private releaseFocus({ detail }: MouseEvent): void {
    const [focused, isByKeyboard] = [document.activeElement, detail === 0];
    if (isByKeyboard || !(focused instanceof HTMLButtonElement)) return;
    if (hasMouse()) this.prompt.focus();
    else focused.blur();
  }

  private run(text: string): void {
    // A tap during a question would otherwise wait unseen behind it.
    this.prompt.cancelQuestion();
    showMore(false);
    this.queue = this.queue.then(async () => {
      const prompt = box("label").textContent;
      const place = this.transcript.begin(prompt, text);
      const asked: Entry[] = [];
      const say = (entry: Entry) => {
        asked.push(entry);
        this.transcript.show(place, [entry]);
      };
      const entries = await this.converse(text, say).catch(failure);
      // The answer matters more than its copy, so it is shown even if that cannot be kept.
      await this.engine.call("keep", [{ prompt, text, entries: [...asked, ...entries] }]).catch(() => {});
      this.panels.showLatest(text);
      this.transcript.show(place, entries);
    });
  }

  /** Runs `text` until it has no more questions. Each run that ends in one is taken back by the worker. */
  private async converse(text: string, say: (entry: Entry) => void): Promise<Entry[]> {
    const statement = { text, width: this.transcript.chartWidth, files: this.files.all };
    for (const answers: string[] = []; ; ) {
      const outcome = await this.activity.during((control) =>
        this.engine.call("run", [{ ...statement, answers }], control),
      );
      if (outcome.question === null) return this.finish(outcome);
      say({ kind: "text", runs: [["heading", outcome.question]] });
      const answer = await this.prompt.readAnswer();
      if (answer === undefined) return [{ kind: "note", text: "cancelled; nothing has changed" }];
      say({ kind: "text", runs: [["faint", answer]] });
      answers.push(answer);
    }
  }

  private finish({ state, entries, read, written, edit, hasStored }: Outcome): Entry[] {
    this.show(state);
    const notes = this.files.notesOnReading(read);
    written.forEach(download);
    this.files.addWritten(written);
    if (edit !== null) this.prompt.offer(edit);
    if (hasStored) {
      this.otherTabs.postMessage("stored");
      askToPersist();
    }
    return [...entries, ...notes];
  }

  private async refresh(): Promise<ShellState> {
    const state = await this.engine.call("state", []);
    this.show(state);
    return state;
  }

  private show(state: ShellState): void {
    if (state.trouble?.cause !== this.state?.trouble?.cause) this.warn(state);
    this.state = state;
    enterCampaign(state.campaign);
    box("label").textContent = `[${state.prompt}]>>`;
    box("limited").hidden = !state.hasChatLimits;
    this.panels.show(state);
    this.order.show(state.order);
    this.welcome.update();
  }

  private async isTaken(name: string): Promise<boolean> {
    const { candidates } = await this.engine.call("complete", [name, name.length, []]);
    return candidates.includes(name);
  }

  private warn({ trouble }: ShellState): void {
    // Its button would act on whichever campaign is open by then.
    this.dismissWarning?.();
    if (trouble?.kind === "refused") {
      const advice = "Your names last only until you reload or close this tab, so download them first.";
      announce(`The browser refuses to store anything here (${trouble.cause}). ${advice}`);
    } else if (trouble) {
      const restart = button("Download them, and start empty", async () => {
        await this.downloadNames();
        await this.engine.call("setAside", []);
        await this.refresh();
        announce("The unusable names are in your downloads, and the store is empty.");
      });
      this.dismissWarning = announce(
        `Your names cannot be used, and are left as they are: ${trouble.cause}. Dice still roll.`,
        restart,
      );
    }
  }

  private async downloadNames(): Promise<void> {
    const { stores, campaign } = await this.refresh();
    const names = stores.get(campaign);
    if (names === undefined) announce("You have stored no names yet.");
    else download(new File([names], "environment.json"));
  }

  private async importNames(file: File): Promise<void> {
    await this.files.add([file]);
    this.run(`import ${quoted(file.name)}`);
  }

  private async clearTranscript(): Promise<void> {
    await this.engine.call("forgetExchanges", []);
    this.transcript.clear();
    showMore(false);
  }

  private async liftLimits(): Promise<void> {
    await this.engine.call("liftLimits", []);
    this.run("set persist limits default");
  }
}

/** On a narrow screen, the panels that are seldom needed take the place of the shell on request. */
function showMore(isShown: boolean): void {
  box("more").ariaExpanded = String(isShown);
}

function failure(error: unknown): Entry[] {
  const entries: Entry[] = [{ kind: "error", runs: errorRuns(messageOf(error)) }];
  return error instanceof Crash ? [...entries, { kind: "note", text: AFTER_CRASH }] : entries;
}
