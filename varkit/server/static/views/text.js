// A document as running text.

import { el, fill, number } from "../dom.js";
import { project } from "../project.js";
import { currentLayer, isDoubtful, legend } from "../word/layers.js";
import { WordText } from "../word/text.js";
import { workspace } from "../word/workspace.js";
import { documentHeading } from "./document-heading.js";

export function textView({ document: name = "", at }) {
  const bookmark = `place/${project.state.name}/${name}`;
  const list = new WordText({ name, at: at ?? localStorage.getItem(bookmark) });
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
    fill(remaining, `${number(count)} doubtful here`);
  }

  const title = "After a decision, go to the next doubtful word and not simply to the next word";
  const summary = el("div.bar.soft", key, remaining, el("label", { title }, skipping, " Skip sure words"));
  const onChoose = (word) => word && localStorage.setItem(bookmark, word.index);
  return workspace({ list, top: documentHeading(name, "text", list), summary, onPage, onChoose });
}
