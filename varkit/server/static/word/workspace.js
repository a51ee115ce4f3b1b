// A list of words beside the word panel, with the keys that drive both. Every view of words is one of these.

import { el, pager } from "../dom.js";
import { commandsFor } from "./commands.js";
import { ACTIONS } from "./panel.js";

const MOVES = {
  ArrowLeft: ["step", -1],
  ArrowRight: ["step", 1],
  ArrowUp: ["stepLine", -1],
  ArrowDown: ["stepLine", 1],
  PageUp: ["turn", -1],
  PageDown: ["turn", 1],
  Home: ["toEdge", -1],
  End: ["toEdge", 1],
};
const OTHERS = {
  "*": "nextScope",
  "#": "useLayer",
  "@": "showInText",
  ...Object.fromEntries(ACTIONS.map(([key, name]) => [key, name])),
};
const STARTS_A_WORD = /^([\p{L}'’&]|Dead|Process)$/u;

/** `top` stands above the list, `summary` beside its pager, and `bottom` under it. `keys` are the view's own. */
export function workspace({ list, top, summary, bottom, scope = "one", keys = {}, onChoose, onPage }) {
  const { commands, panel } = commandsFor(list, scope);
  const pages = pager(commands.turn);

  list.onChoose = (word) => {
    panel.show(word);
    onChoose?.(word);
  };
  list.onPage = () => {
    pages.show(list.offset, list.words.length, list.total);
    onPage?.();
  };

  /** The command for a key that is pressed in the list. One that decides is not repeated when its key is held. */
  function commandFor({ key, shiftKey, repeat }) {
    const once = (command) => () => repeat || command();
    if (key in MOVES) return () => commands[MOVES[key][0]](MOVES[key][1]);
    if (key === " ") return () => commands.seekDoubt(shiftKey ? -1 : 1);
    if (key === "Enter") return once(() => commands.accept(shiftKey ? { scope: "all" } : {}));
    if (/^[1-9]$/.test(key)) return once(() => commands.pickRank(Number(key)));
    if (key === "F2") return () => panel.startTyping({ replace: false });
    if (key in keys) return once(keys[key]);
    return key in OTHERS && once(() => commands[OTHERS[key]]());
  }

  list.element.addEventListener("keydown", (event) => {
    // AltGr, which some keyboards need for a sign, comes as Ctrl with Alt.
    const isShortcut = event.metaKey || (event.ctrlKey && !event.altKey) || (event.altKey && event.key in MOVES);
    if (isShortcut || !list.word) return;
    const command = commandFor(event);
    if (command) {
      event.preventDefault();
      command();
    } else if (STARTS_A_WORD.test(event.key)) panel.startTyping({ replace: true }); // the key then lands in the field
  });
  list.element.addEventListener("click", ({ target }) => list.wordAt(target) && commands.select(list.wordAt(target)));

  panel.element.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape") {
      panel.dropTyped();
      list.focus();
    } else if (event.key === "Enter" && event.target.matches("input")) {
      event.preventDefault();
      commandFor(event)();
    }
  });
  // After a click on a switch the keys belong to the list again. A click by the arrow keys has no `detail`.
  panel.element.addEventListener("click", (event) => {
    if (event.detail && event.target.closest(".switches")) setTimeout(() => list.focus());
  });

  const bar = el("div.bar", summary, pages.element);
  return {
    element: el("div.workspace", el("div.word-area", el("div.top.stack", top, bar), list.element), panel.element, bottom),
    refresh: () => list.refresh(),
    focus: () => list.focus(),
    retraced: commands.retraced,
  };
}
