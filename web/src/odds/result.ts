/** The Odds view's right-hand side: the chart, its table and downloads, and any error over them. */

import { Activity } from "../activity.ts";
import { box, byId, download } from "../dom.ts";
import type { Engine } from "../engine.ts";
import { messageOf } from "../errors.ts";
import { chart, errorRuns, styled, tables } from "../output.ts";
import { type Chart, type Fault, type Layout, type Question, VIEWS, type View } from "../protocol.ts";

const FORMATS = ["csv", "svg"] as const;

export class Result {
  private readonly activity = new Activity(box("odds-activity"));
  private readonly figures = box("figures");
  private latest?: Question;
  private calculation?: Promise<unknown>;
  private drawnWidth = 0;

  constructor(
    private readonly engine: Engine,
    onViewChange: () => void,
  ) {
    box("views").onchange = () => {
      this.redraw();
      onViewChange();
    };
    new ResizeObserver(() => {
      const { width } = this.layout;
      // A hidden view has no width.
      if (width > 0 && width !== this.drawnWidth) this.redraw();
    }).observe(this.figures);
    for (const format of FORMATS) {
      box(format).onclick = async () => {
        const text = await engine.call("write", [format]);
        if (text) download(new File([text, "\n"], `odds.${format}`));
      };
    }
  }

  get view(): View {
    return VIEWS.find((view) => byId(view, HTMLInputElement).checked) ?? "chance";
  }

  set view(view: View) {
    byId(view, HTMLInputElement).checked = true;
  }

  /** Gives whether there was anything to stop. */
  stop(): boolean {
    this.activity.stop();
    return this.activity.isBusy;
  }

  /** Ends any earlier calculation, and shows this one. Gives the place of its error. */
  compute(question: Question): Promise<Fault["range"]> {
    this.stop();
    const range = this.calculate(question);
    this.calculation = range;
    return range;
  }

  private async calculate(question: Question): Promise<Fault["range"]> {
    this.latest = question;
    if (!question.text.trim()) {
      this.setState("stale");
      return null;
    }
    this.setState("busy");
    const { layout } = this;
    const answer = await this.activity
      .during((control) => this.engine.call("odds", [question, layout], control))
      .catch((error) => ({ fault: { runs: errorRuns(messageOf(error)), range: null } }));
    if (question !== this.latest) return null;
    if ("fault" in answer) {
      this.setState("stale", styled(answer.fault.runs, "error"));
      return answer.fault.range;
    }
    if (answer.view !== layout.view) this.view = answer.view;
    this.draw(answer.chart, layout);
    this.setState("fresh");
    return null;
  }

  /** Whether the latest question's chart, once it is ready, would be another without the stored names. */
  async dependsOnNames(): Promise<boolean> {
    const question = this.latest;
    await this.calculation;
    if (!question?.campaign || question !== this.latest || this.figures.dataset.state !== "fresh")
      return false;
    const check = this.activity.during(async (control) => {
      const standsAlone = await this.engine.call("standsAlone", [question], control);
      return !standsAlone && !control.signal.aborted;
    });
    return check.catch(() => false);
  }

  private get layout(): Layout {
    return { view: this.view, width: this.figures.clientWidth };
  }

  private async redraw(): Promise<void> {
    const { layout } = this;
    const redrawn = await this.engine.call("redraw", [layout]);
    if (redrawn) this.draw(redrawn, layout);
  }

  private draw({ svg, blocks }: Chart, layout: Layout): void {
    this.drawnWidth = layout.width;
    this.figures.replaceChildren(...chart(svg), ...tables(blocks));
  }

  /** An error stays for the first moments of the next calculation, so that it does not flicker with every key. */
  private setState(state: "busy" | "fresh" | "stale", ...error: HTMLElement[]): void {
    this.figures.dataset.state = state;
    if (state !== "busy") box("fault").replaceChildren(...error);
    for (const format of FORMATS) byId(format, HTMLButtonElement).disabled = state !== "fresh";
  }
}
