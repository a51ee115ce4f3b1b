// The list of keys.

import { ask } from "./dialog.js";
import { el } from "./dom.js";

const KEYS = {
  Moving: [
    ["← → ↑ ↓", "Another word"],
    ["Space", "The next doubtful word"],
    ["Shift+Space", "The doubtful word before"],
    ["Home End", "The page's first or last word"],
    ["PageUp PageDown", "Another page"],
    ["@", "Show the word in its text"],
    ["Tab Esc", "To the word's panel, and back"],
  ],
  Deciding: [
    ["Enter", "Accept, and move on"],
    ["1 … 9", "Choose an alternative"],
    ["a … z", "Type a correction, then Enter"],
    ["F2", "Edit the present reading"],
    ["Shift+Enter", "As Enter, for all of this form"],
    ["%", "In the queue: accept down to here"],
    ["*", "The next decision is for all"],
    ["#", "Spelling, or tag and lemma"],
  ],
  "More on a word": [
    ["=", "Ignore: leave it as written"],
    ["!", "Add it to the dictionary"],
    ["< >", "Merge with the previous or next"],
    ["/", "Split"],
    ["+", "Add a clitic combination"],
  ],
  Anywhere: [
    ["Ctrl+Z", "Undo (⌘Z on a Mac)"],
    ["Ctrl+Shift+Z", "Redo"],
    ["?", "This list"],
  ],
};

export function showKeys() {
  const entry = ([keys, meaning]) => [
    el(
      "dt",
      keys.split(" ").map((key) => (key === "…" ? "to " : [el("kbd", key), " "])),
    ),
    el("dd", meaning),
  ];
  const groups = Object.entries(KEYS).map(([title, keys]) => el("section", el("h3", title), el("dl", keys.map(entry))));
  ask("Keys", el("div.keys", groups), null, "wide");
}
