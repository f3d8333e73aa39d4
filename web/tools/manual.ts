/** Makes the page's manual from the Markdown in `docs/`. */

import { readdirSync, readFileSync } from "node:fs";
import { basename, sep } from "node:path";
import { Marked, type RendererObject } from "marked";
import type { ManualPage } from "../src/manual/pages.ts";

/** The pages for developers, and those on the terminal and its files. */
const LEFT_OUT = ["architecture", "library", "performance", "command-line", "workbench", "store"];
/** An example cannot run in the page if it needs the command line, a restart or a file. */
const NEEDS_MORE = /^\$ |^@restart|^>> .*\w\.(roll|dice|anydice|json|ya?ml|csv|md|txt)\b/m;

const escaped = (text: string): string => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** No two pages have the same file name, so the folder is left out. */
const pageName = (path: string): string => basename(path, ".md");

/** The pages in the order in which the README names them. */
export function manualPages(): ManualPage[] {
  const readme = readFileSync("../README.md", "utf8");
  const place = (path: string) => `${readme} docs/${path}`.indexOf(`docs/${path}`);
  const paths = readdirSync("../docs", { recursive: true, encoding: "utf8" })
    .map((path) => path.replaceAll(sep, "/"))
    .filter((path) => path.endsWith(".md") && !LEFT_OUT.includes(pageName(path)));
  const names = paths.map(pageName);
  return paths
    .sort((a, b) => place(a) - place(b))
    .map((path) => {
      const name = pageName(path);
      const source = readFileSync(`../docs/${path}`, "utf8");
      const html = new Marked({ renderer: renderer(name, names) }).parse(source, { async: false });
      const title = /^# (.*)/.exec(source)?.[1]?.replaceAll("`", "") ?? name;
      return { name, title, html: html.replaceAll("<table>", '<table tabindex="0">') };
    });
}

function renderer(page: string, pages: string[]): RendererObject {
  return {
    heading({ tokens, depth, text }) {
      const anchor = text
        .toLowerCase()
        .replace(/[^\p{L}\p{N} _-]/gu, "")
        .replaceAll(" ", "-");
      // The site's name is the only heading of the first level.
      return `<h${depth + 1} data-anchor="${anchor}">${this.parser.parseInline(tokens)}</h${depth + 1}>`;
    },
    link({ href, tokens }) {
      const words = this.parser.parseInline(tokens);
      const [file, heading = ""] = href.split("#");
      const name = file ? pageName(file) : page;
      return pages.includes(name)
        ? `<a href="#manual" data-page="${name}" data-heading="${escaped(heading)}">${words}</a>`
        : words;
    },
    code: ({ text, lang }) => (lang === "roll" ? example(text) : `<pre>${escaped(text)}</pre>`),
    html: ({ text }) => (text.startsWith("<!--") ? "" : escaped(text)),
    image: () => "",
  };
}

/** A transcript as the tests read it, without the lines that only they need. */
function example(block: string): string {
  const shown = block.split("\n").filter((line) => !/^(@|\/\/ )/.test(line));
  const lines = shown.map((line) => {
    if (/^(>>|\.\.|\$) /.test(line)) return `<b>${escaped(line.replace(/^\$/, "$$ roll"))}</b>`;
    const figure = line
      .replace(/^\? P (.*) (\S+)$/, "? the chance of $1 is $2")
      .replace(/^\? (.*)/, "… $1 …");
    return escaped(figure.replace(/^! (.*)/, "error: … $1 …"));
  });
  const data = NEEDS_MORE.test(block) ? "" : ` data-settings="${escaped(JSON.stringify(settings(block)))}"`;
  return `<div class="example"${data}><pre>${lines.join("\n")}</pre></div>`;
}

/** The given faces and seeds are left out, so that each run rolls anew. */
function settings(block: string): string[] {
  const flags = [...(/^@flags (.*)/m.exec(block)?.[1] ?? "").matchAll(/--(\w+)(?: (\w\S*))?/g)];
  return flags.filter(([, name]) => name !== "seed").map(([, name, value = "on"]) => `set ${name} ${value}`);
}
