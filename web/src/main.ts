/** Loads the engine, and shows the view that the address names. A view starts when it is first shown. */

import engineUrl from "engine.wasm";
import init from "../generated/engine.js";
import { box } from "./dom.ts";
import { messageOf } from "./errors.ts";
import { Manual } from "./manual/view.ts";
import { announce } from "./notice.ts";
import { PREFIX } from "./odds/link.ts";
import { OddsView } from "./odds/view.ts";
import { watchMarks } from "./output.ts";
import { RollView } from "./roll/view.ts";

function showSection(): "roll" | "odds" {
  const shown = location.hash.startsWith("#odds") ? "odds" : "roll";
  for (const name of ["roll", "odds"]) {
    box(name).hidden = name !== shown;
    box(`to-${name}`).ariaCurrent = name === shown ? "page" : null;
  }
  return shown;
}

async function loadEngine(): Promise<WebAssembly.Module> {
  const response = await fetch(engineUrl);
  if (!response.ok) throw new Error(`its engine could not be fetched (${response.status})`);
  // Streaming would need the host to know the file's media type.
  const module = await WebAssembly.compile(await response.arrayBuffer());
  await init({ module_or_path: module });
  return module;
}

function start(module: WebAssembly.Module): void {
  let roll: RollView | undefined;
  let odds: OddsView | undefined;
  const shown = () => (box("roll").hidden ? odds : roll);
  const route = () => {
    if (showSection() === "odds") {
      odds ??= new OddsView(module);
      if (location.hash.startsWith(PREFIX)) odds.openLink(location.hash);
      else odds.enter();
    } else {
      odds?.leave();
      roll ??= new RollView(module);
      roll.enter();
      // Not for one who only follows a link: that leaves nothing behind in the browser.
      navigator.serviceWorker?.register("offline.js").catch(() => {});
    }
  };
  addEventListener("hashchange", route);
  addEventListener(
    "dragover",
    (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault(),
  );
  addEventListener("drop", (event) => {
    const files = [...(event.dataTransfer?.files ?? [])];
    if (files.length === 0) return;
    event.preventDefault();
    shown()?.take(files);
  });
  const manual = new Manual(module);
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.defaultPrevented && !shown()?.stop()) manual.close();
  });
  watchMarks();
  // What is inert cannot take the focus, which `route` gives to the prompt.
  box("views-of-page").inert = false;
  route();
}

addEventListener("unhandledrejection", (event) => announce(`That did not work: ${messageOf(event.reason)}.`));
showSection();
loadEngine()
  .then(start)
  .catch((error) =>
    announce(`The page cannot start: ${messageOf(error)}. It needs a web server and WebAssembly.`),
  );
