/** The engine's text, tables and charts as elements. */

import { box, button, download, element } from "./dom.ts";
import type { Block, Column, Entry, Runs } from "./protocol.ts";

/** The characters that are shown from each end of a long text. */
const EXCERPT = 1000;

export function answer(entry: Entry): HTMLElement {
  switch (entry.kind) {
    case "text":
      return styled(entry.runs, "answer");
    case "error":
      return styled(entry.runs, "error");
    case "note":
      return element("p", { className: "note" }, entry.text);
    case "long": {
      const whole = button("Download all of it", () => download(new File([entry.text], "output.txt")));
      return element("div", {}, styled([["plain", excerpt(entry.text)]], "answer"), whole);
    }
    case "odds": {
      const details = element(
        "details",
        { open: entry.svg === null },
        element("summary", {}, "Table"),
        ...tables(entry.blocks),
      );
      return element("div", { className: "figures" }, ...chart(entry.svg), details);
    }
  }
}

/** A statement as it was typed. */
export function echo(prompt: string, text: string): HTMLElement {
  const label = element("span", { className: "label", ariaHidden: "true" }, `${prompt} `);
  return element("div", { className: "styled echo" }, label, excerpt(text));
}

function excerpt(text: string): string {
  return text.length > 4 * EXCERPT ? `${text.slice(0, EXCERPT)}\n…\n${text.slice(-EXCERPT)}` : text;
}

export function styled(runs: Runs, className = ""): HTMLElement {
  const text = element("div", { className: `styled ${className}` });
  for (const [role, run] of runs) {
    if (role === "plain") text.append(run);
    else if (role === "dropped") text.append(element("del", {}, tilde(), run, tilde()));
    else text.append(element("span", { className: role }, run));
  }
  return text;
}

/** Copied text and speech lose the strike, so a dropped die keeps the marks that a terminal gives it. */
const tilde = (): HTMLElement => element("span", { className: "unseen" }, "~");

export function errorRuns(message: string): Runs {
  return [
    ["failure", "error"],
    ["plain", `: ${message}`],
  ];
}

export function tables(blocks: Block[]): HTMLElement[] {
  return blocks.map((block) => (block.kind === "text" ? styled(block.runs) : table(block.columns)));
}

function table(columns: Column[]): HTMLElement {
  const className = (column: Column) => (column.isFlushLeft ? "words" : "");
  const headings = columns.map((it) => element("th", { scope: "col", className: className(it) }, it.heading));
  const body = element("tbody");
  columns[0]?.cells.forEach((_, row) => {
    const cell = (column: Column, index: number) =>
      element(index === 0 ? "th" : "td", { className: className(column) }, column.cells[row] ?? "");
    body.append(element("tr", {}, ...columns.map(cell)));
  });
  const head = element("thead", {}, element("tr", {}, ...headings));
  return element("div", { className: "table", tabIndex: 0 }, element("table", {}, head, body));
}

/** The library's SVG, in which users' text is escaped. It is one tab stop, and arrows move between its marks. */
export function chart(source: string | null): Element[] {
  if (source === null) return [];
  const svg = new DOMParser().parseFromString(source, "image/svg+xml").documentElement;
  const marks = [...svg.querySelectorAll<SVGElement>("[tabindex]")];
  marks.forEach((mark, index) => {
    mark.setAttribute("aria-label", mark.textContent);
    mark.tabIndex = index === 0 ? 0 : -1;
  });
  // The page's own tooltip takes their place, and also shows on focus.
  for (const title of svg.querySelectorAll("title")) title.remove();
  svg.classList.add("chart");
  svg.addEventListener("keydown", (event) => {
    const at = marks.indexOf(event.target as SVGElement);
    const moves: Record<string, number> = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 };
    const move = moves[event.key];
    if (move === undefined) return;
    event.preventDefault();
    marks.at(move % marks.length)?.focus();
  });
  // The tab stop goes along with the focus, so that Tab and Shift-Tab leave the chart.
  svg.addEventListener("focusin", ({ target }) => {
    if (!marks.includes(target as SVGElement)) return;
    for (const mark of marks) mark.tabIndex = mark === target ? 0 : -1;
  });
  return [svg];
}

/** Shows the value of whichever mark has the pointer or the focus. */
export function watchMarks(): void {
  const tooltip = box("tooltip");
  const show = ({ target }: Event) => {
    const mark = target instanceof SVGElement && target.matches(".chart [tabindex]") ? target : undefined;
    tooltip.hidden = !mark;
    if (!mark) return;
    tooltip.textContent = mark.getAttribute("aria-label");
    const { left, width, top } = mark.getBoundingClientRect();
    const furthest = document.documentElement.clientWidth - tooltip.offsetWidth - 4;
    tooltip.style.left = `${Math.max(4, Math.min(left + (width - tooltip.offsetWidth) / 2, furthest))}px`;
    tooltip.style.top = `${Math.max(4, top - tooltip.offsetHeight - 6)}px`;
  };
  for (const type of ["pointerover", "focusin", "scroll", "input"]) addEventListener(type, show, true);
}
