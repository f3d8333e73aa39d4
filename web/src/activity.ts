/** A progress bar and a Stop button, which appear only if work takes a while. */

import { button, element } from "./dom.ts";
import type { Control } from "./engine.ts";

export class Activity {
  private readonly bar = element("progress", { ariaLabel: "Progress" });
  private readonly stopButton = button("Stop", () => this.stop());
  private controller?: AbortController;

  constructor(private readonly place: HTMLElement) {
    place.append(this.bar, this.stopButton);
    place.hidden = true;
  }

  get isBusy(): boolean {
    return this.controller !== undefined;
  }

  async during<T>(work: (control: Control) => Promise<T>): Promise<T> {
    const controller = new AbortController();
    this.controller = controller;
    this.bar.removeAttribute("value");
    const timer = setTimeout(() => {
      this.place.hidden = false;
    }, 200);
    const onProgress = (settled: number) => {
      if (settled > 0) this.bar.value = settled;
    };
    try {
      return await work({ signal: controller.signal, onProgress });
    } finally {
      clearTimeout(timer);
      if (this.controller === controller) {
        this.controller = undefined;
        this.place.hidden = true;
      }
    }
  }

  stop(): void {
    // The reason is shown if the work had not yet started.
    this.controller?.abort(new Error("interrupted"));
  }
}
