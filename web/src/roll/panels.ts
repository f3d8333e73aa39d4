/** The buttons for dice, procedures, counters and campaigns. */

import { box, button, byId, element, refill } from "../dom.ts";
import type { Gauge, Overview, Shortcut } from "../protocol.ts";
import type { Actions } from "./actions.ts";
import { level } from "./gauge.ts";

const DICE = ["d4", "d6", "d8", "d10", "d12", "d20", "d100"];

export class Panels {
  private readonly campaigns = byId("campaigns", HTMLSelectElement);

  constructor(private readonly actions: Actions) {
    box("dice").append(...DICE.map((die) => button(die, () => actions.run(`r ${die}`), `Roll ${die}`)));
    box("advantage").onclick = () => actions.run("r d20 adv");
    box("disadvantage").onclick = () => actions.run("r d20 dis");
    this.campaigns.onchange = () => actions.run(`campaign ${this.campaigns.value}`);
    box("new-campaign").onclick = () => actions.offer("campaign ");
  }

  show({ shortcuts, gauges, campaign, campaigns }: Overview): void {
    refill(box("procedures"), () => shortcuts.map(this.shortcut, this));
    refill(box("counters"), () => gauges.map(this.gauge, this));
    this.campaigns.replaceChildren(...campaigns.map((name) => element("option", {}, name)));
    this.campaigns.value = campaign;
  }

  /** Makes `text` the statement that one tap runs again. */
  showLatest(text: string): void {
    const [again, start] = [box("again"), text.slice(0, 40)];
    again.hidden = false;
    again.textContent = `↻ ${start}`;
    again.ariaLabel = `Again: ${start}`;
    again.onclick = () => this.actions.run(text);
  }

  private shortcut({ name, needsArguments }: Shortcut): HTMLElement {
    return needsArguments
      ? button(`.${name}(…)`, () => this.actions.offer(`.${name}()`, 1))
      : button(`.${name}`, () => this.actions.run(`.${name}`));
  }

  private gauge(gauge: Gauge): HTMLElement {
    const { name, kind } = gauge;
    const action = (label: string, text: string, meaning: string) =>
      button(label, () => this.actions.run(text), `${meaning} ${name}`);
    const buttons =
      kind === "deck"
        ? [action("Draw", `draw $${name}`, "Draw from")]
        : [action("−", `$${name} -= 1`, "Take 1 from"), action("+", `$${name} += 1`, "Add 1 to")];
    const reading = element(
      "div",
      { className: "reading" },
      element("span", { className: "name" }, name),
      ...level(gauge),
    );
    return element("div", { className: "gauge" }, reading, ...buttons);
  }
}
