/** The one message that stands above the view. */

import { box, button, element } from "./dom.ts";

/** Shows a message above the view, until it is dismissed or another takes its place. Gives a way to dismiss it. */
export function announce(text: string, ...actions: HTMLElement[]): () => void {
  const [notice, message] = [box("notice"), element("p", {}, text)];
  const dismiss = () => message.isConnected && notice.replaceChildren();
  notice.replaceChildren(message, ...actions, button("×", dismiss, "Dismiss"));
  return dismiss;
}
