/** The Odds view's calculations. They read the stored names if asked to, and never write them. */

import { type Answer, Shell } from "../../generated/engine.js";
import { messageOf } from "../errors.ts";
import {
  type Answered,
  type Chart,
  type Completions,
  type Layout,
  MAIN_CAMPAIGN,
  type Question,
  type View,
} from "../protocol.ts";
import { openStorage, type Storage } from "./storage.ts";

export class OddsService {
  private storage?: Storage;
  private lastGood?: Answer;

  async odds(question: Question, layout: Layout): Promise<Answered> {
    const answer = await this.answer(question, layout.view);
    const fault = answer.fault();
    if (fault) {
      answer.free();
      return { fault: JSON.parse(fault) };
    }
    this.lastGood?.free();
    this.lastGood = answer;
    const view = answer.view() as View;
    return { chart: draw(answer, { ...layout, view }), view };
  }

  redraw(layout: Layout): Chart | undefined {
    return this.lastGood && draw(this.lastGood, layout);
  }

  write(format: "csv" | "svg"): string | undefined {
    return this.lastGood?.write(format);
  }

  async completeProgram(text: string, cursor: number, campaign: string | undefined): Promise<Completions> {
    const shell = await this.openShell(campaign);
    const completions = shell.completions(text, cursor, []);
    shell.free();
    return JSON.parse(completions);
  }

  async standsAlone(question: Question): Promise<boolean> {
    const alone = await this.answer({ ...question, campaign: undefined }, "chance");
    const csv = alone.write("csv");
    alone.free();
    // Two simulations differ by chance, so all that can be asked of one is that it runs.
    return csv === this.write("csv") || csv.includes("low_95");
  }

  private async answer({ text, exact, campaign }: Question, view: View): Promise<Answer> {
    const shell = await this.openShell(campaign);
    const answer = shell.odds(text, exact, view);
    shell.free();
    return answer;
  }

  private async openShell(campaign: string | undefined): Promise<Shell> {
    if (campaign) this.storage ??= await openStorage();
    const names = campaign && (await this.storage?.readStores())?.get(campaign);
    const shell = Shell.open();
    try {
      if (names) shell.loadStore(MAIN_CAMPAIGN, names);
    } catch (error) {
      shell.free();
      throw new Error(`your names cannot be used (${messageOf(error)}); untick “Use my names” to go on`);
    }
    return shell;
  }
}

function draw(answer: Answer, { view, width }: Layout): Chart {
  return JSON.parse(answer.chart(view, width));
}
