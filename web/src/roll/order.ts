/** The initiative order: whose turn it is, and each one's hit points and notes. */

import { box, button, element, refill } from "../dom.ts";
import type { Combatant, Gauge, Order } from "../protocol.ts";
import type { Actions } from "./actions.ts";
import { level } from "./gauge.ts";

export class OrderPanel {
  private readonly list = box("combatants");
  /** The field for each one's amount, which keeps what is typed in it while the rows are made anew. */
  private amounts = new Map<string, HTMLInputElement>();
  private turn?: string;

  constructor(private readonly actions: Actions) {
    box("next-turn").onclick = () => actions.run("init next");
    box("previous-turn").onclick = () => actions.run("init back");
  }

  show({ round, combatants }: Order): void {
    const turn = combatants.find((combatant) => combatant.hasTurn)?.title;
    box("order").hidden = combatants.length === 0;
    box("turn").textContent = turn ? `Round ${round}: ${turn}` : "The order";
    this.amounts = new Map(combatants.map(({ name }) => [name, this.amounts.get(name) ?? amountField(name)]));
    refill(this.list, () => combatants.map(this.row, this));
    const row = this.list.querySelector<HTMLElement>("[aria-current]");
    if (row && turn !== this.turn) this.list.scrollTop = row.offsetTop;
    this.turn = turn;
  }

  private row({ name, title, roll, hasTurn, hitPoints, notes }: Combatant): HTMLElement {
    const reading = button("", () => this.actions.offer(`init note ${name} `));
    Object.assign(reading, { className: "reading", title: "Add a note" });
    reading.append(element("span", { className: "name" }, element("small", {}, roll), ` ${title}`));
    if (hitPoints) reading.append(...level(hitPoints));
    if (notes.length > 0) reading.append(element("span", { className: "notes" }, notes.join(", ")));
    const properties = {
      className: hitPoints?.share === 0 ? "fallen" : "",
      ariaCurrent: hasTurn ? "true" : null,
    };
    return element("li", properties, reading, ...(hitPoints ? this.controls(name, hitPoints) : []));
  }

  private controls(name: string, hitPoints: Gauge): HTMLElement[] {
    const amount = this.amounts.get(name) ?? amountField(name);
    const change = (operator: string) => {
      if (!amount.value.trim()) return amount.focus();
      this.actions.run(`$${hitPoints.name} ${operator} ${amount.value.trim()}`);
      amount.value = "";
    };
    amount.onkeydown = (event) => {
      if (event.key === "Enter") change("-=");
    };
    return [
      amount,
      button("−", () => change("-="), `Hurt ${name}`),
      button("+", () => change("+="), `Heal ${name}`),
    ];
  }
}

/** It takes a roll as well as a number, but a phone shows its keys for numbers. */
function amountField(name: string): HTMLInputElement {
  return element("input", { inputMode: "numeric", placeholder: "0", ariaLabel: `Amount for ${name}` });
}
