// A document as running text.

import { counted, el, fill } from "../dom.js";
import { currentLayer, isDoubtful, legend } from "../word/layers.js";
import { WordText } from "../word/text.js";
import { workspace } from "../word/workspace.js";
import { documentHeading } from "./document-heading.js";

export function textView({ document: name = "", at }) {
  const list = new WordText({ name, at });
  const [key, remaining] = [el("div"), el("span")];
  const skipping = el("input", {
    type: "checkbox",
    checked: sessionStorage.getItem("skip") !== "false",
    onchange: () => sessionStorage.setItem("skip", skipping.checked),
    onclick: (event) => event.detail && list.focus(),
  });
  list.moveOn = async () => (skipping.checked && (await list.seekDoubt(1))) || list.step(1);

  function onPage() {
    const count = list.words.filter((word) => isDoubtful(word, currentLayer())).length;
    fill(key, legend(currentLayer()));
    fill(remaining, counted(count, "doubtful word"), list.total > list.words.length && " on this page");
  }

  const summary = [key, el("div.row.soft", remaining, el("label", skipping, " Move on to the next doubtful word"))];
  return workspace({ list, top: documentHeading(name, "text", list), summary, onPage });
}
