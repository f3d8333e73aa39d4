/** Keeps the session's logs, one for each campaign, in step with the stored ones. */

import type { Shell } from "../../generated/engine.js";
import type { Storage } from "./storage.ts";

/** `src/session/page/mod.rs` keeps as many. */
const MOST_ENTRIES = 5000;

export class Logs {
  /** For each campaign, the number of the last stored entry that the session has. */
  private readonly ends = new Map<string, number>();

  constructor(private readonly shell: Shell) {}

  /** Loads each log that another tab, or an earlier visit, has added to. */
  async refresh(storage: Storage): Promise<void> {
    if (storage.refusal) return;
    for (const campaign of this.shell.campaigns()) {
      const end = await storage.end(`log/${campaign}`);
      if (end === (this.ends.get(campaign) ?? 0)) continue;
      this.shell.loadLog(campaign, await storage.read(`log/${campaign}`));
      this.ends.set(campaign, end);
    }
  }

  /** Stores what has been logged since the session's checkpoint. */
  async save(storage: Storage): Promise<void> {
    for (const campaign of this.shell.campaigns()) {
      const entries = this.shell.newlyLogged(campaign);
      if (entries.length === 0) continue;
      await storage.append(`log/${campaign}`, entries, MOST_ENTRIES);
      // If another tab has added entries meanwhile, this falls short, and the next refresh loads them.
      this.ends.set(campaign, (this.ends.get(campaign) ?? 0) + entries.length);
    }
  }
}
