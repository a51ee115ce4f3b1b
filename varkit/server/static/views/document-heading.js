// What the two views of one document have in common: its name, the way between them, and downloading it.

import { address, go } from "../address.js";
import { saveFile } from "../api.js";
import { ask } from "../dialog.js";
import { button, el, field, heading, select } from "../dom.js";
import { reporting, say, withProgress } from "../notices.js";
import { turnsDone } from "../project.js";

const FORMATS = [
  ["", "My own file with the corrections, if possible"],
  ["normalised", "Text in modern spelling"],
  ["text", "Text as written"],
  ["tei", "TEI"],
  ["folia", "FoLiA"],
  ["conllu", "CoNLL-U"],
  ["vertical", "Vertical, for CQP and Sketch Engine"],
  ["xlsx", "Excel"],
  ["csv", "CSV"],
  ["tsv", "TSV"],
  ["jsonl", "JSON Lines"],
];

export const download = reporting(async (name) => {
  const hint = "TEI, FoLiA and CoNLL-U come back whole. Any other file comes back as modern text, without tags or lemmas.";
  const answer = await ask(
    `Download ${name}`,
    field("Format", select(FORMATS, "", { name: "format" }), hint),
    "Download",
  );
  if (!answer) return;
  await turnsDone();
  const save = () => saveFile("download", { document: name, format: answer.get("format") });
  say(`Downloaded ${await withProgress("Writing the file", save)}.`);
});

/** The other view opens at the word that is chosen in `list`. */
export function documentHeading(name, current, list) {
  const tab = (view, label) => {
    const onclick = (event) => {
      if (event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      go(address(view, { document: name, at: list.word?.index }));
    };
    const href = address(view, { document: name });
    return el("a", { href, onclick, "aria-current": view === current && "page" }, label);
  };
  const tabs = el(
    "nav.switches",
    { "aria-label": "Views of this document" },
    tab("text", "Text"),
    tab("matrix", "Matrix"),
  );
  return el(
    "div.bar",
    heading(name),
    el(
      "div.row",
      tabs,
      button("Download…", () => download(name)),
    ),
  );
}
