/** What the two views' editors share: colours, completion and the marking of an error. */

import { autocompletion, type CompletionSource } from "@codemirror/autocomplete";
import { history, historyKeymap, standardKeymap } from "@codemirror/commands";
import { EditorState, type Extension, StateEffect, StateField, Transaction } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap } from "@codemirror/view";
import { highlight } from "../generated/engine.js";
import type { Completions, Fault, Shade } from "./protocol.ts";

/** Colouring runs at every key, outside the worker, so a longer text goes without. */
const LONGEST_COLORED = 50_000;

export type Complete = (text: string, cursor: number) => Promise<Completions>;

export function createEditor(place: HTMLElement, state: EditorState): EditorView {
  // In a shadow root CodeMirror needs no inline style element, which the security policy forbids.
  const root = place.attachShadow({ mode: "open" });
  return new EditorView({ root, parent: root, state });
}

/** A text with an undo history of its own. */
export function editorState(label: string, extensions: Extension, doc = ""): EditorState {
  return EditorState.create({
    doc,
    extensions: [
      extensions,
      history(),
      keymap.of([...standardKeymap, ...historyKeymap]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": label }),
      EditorView.decorations.compute(["doc"], (state) => colors(state.doc.toString())),
      // A dropped file is the page's to handle.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
      faultMark,
      theme,
    ],
  });
}

/** Replaces the whole text. That is no step for undo. */
export function setText(editor: EditorView, text: string): void {
  const changes = editor.state.changes({ from: 0, to: editor.state.doc.length, insert: text });
  editor.dispatch({
    changes,
    selection: { anchor: changes.newLength },
    annotations: Transaction.addToHistory.of(false),
  });
}

function colors(text: string): DecorationSet {
  const shades: Shade[] = text.length > LONGEST_COLORED ? [] : JSON.parse(highlight(text));
  const spans = shades.filter(([from, to]) => from < to);
  return Decoration.set(spans.map(([from, to, kind]) => Decoration.mark({ class: kind }).range(from, to)));
}

/** A list that opens by itself after `$` or `.`. Nothing in it is chosen, so Enter keeps its meaning. */
export function completion(complete: Complete): Extension {
  const source: CompletionSource = async (context) => {
    if (!context.explicit && !context.matchBefore(/(^|[^\w.\]])[$.][\p{L}_][\p{L}\p{N}_.]*|\$/u)) return null;
    const { from, candidates } = await complete(context.state.doc.toString(), context.pos);
    const typed = context.state.sliceDoc(from, context.pos);
    const options = candidates.filter((label) => label !== typed).map((label) => ({ label }));
    return { from, options, filter: false };
  };
  return autocompletion({ override: [source], icons: false, selectOnOpen: false, interactionDelay: 0 });
}

const setFault = StateEffect.define<Fault["range"]>();

const faultMark = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { effects, docChanged, newDoc }) {
    const range = effects.find((effect) => effect.is(setFault))?.value;
    if (range === undefined && !docChanged) return marks;
    if (!range || newDoc.length === 0) return Decoration.none;
    // An error at the very end is shown on the last character.
    const from = Math.min(range[0], newDoc.length - 1);
    const to = Math.min(Math.max(range[1], from + 1), newDoc.length);
    return Decoration.set(Decoration.mark({ class: "fault" }).range(from, to));
  },
  provide: (field) => EditorView.decorations.from(field),
});

export function markFault(editor: EditorView, range: Fault["range"]): void {
  editor.dispatch({ effects: setFault.of(range) });
}

const theme = EditorView.theme({
  "&": { height: "100%", maxHeight: "inherit" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { font: "inherit", overflow: "auto" },
  ".cm-content": { padding: "var(--editor-padding, 0) 0", caretColor: "var(--accent)" },
  ".cm-line": { padding: "0 8px 0 4px" },
  ".cm-placeholder, .hint": { color: "var(--faint)" },
  ".hint": { marginLeft: "2ch", fontSize: "0.85em", whiteSpace: "nowrap" },
  ".cm-gutters": { background: "none", border: "none", color: "var(--faint)", padding: "0 4px 0 8px" },
  ".cm-tooltip": {
    background: "var(--surface)",
    border: "1px solid var(--line)",
    borderRadius: "8px",
    boxShadow: "var(--shadow)",
    overflow: "hidden",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { font: "inherit" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "5px 12px" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--accent)", color: "var(--on-accent)" },
  ".verb, .keyword": { color: "var(--keyword)" },
  ".dice": { color: "var(--accent)", fontWeight: "600" },
  ".number": { color: "var(--amber)" },
  ".text": { color: "var(--green)" },
  ".name": { color: "var(--teal)" },
  ".comment": { color: "var(--faint)" },
  ".invalid": { color: "var(--red)" },
  ".fault": { textDecoration: "underline wavy var(--red)", background: "var(--red-wash)" },
});
