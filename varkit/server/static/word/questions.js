// The two decisions that need a dialog: where to split a word, and the parts of a clitic combination.

import { Refusal } from "../api.js";
import { ask } from "../dialog.js";
import { button, el, field } from "../dom.js";
import { completing } from "./completion.js";

/** After how many characters, or null. */
export async function askWhereToSplit(word) {
  const characters = [...word.form]; // code points, as the API counts
  const cuts = [...characters.keys()].filter((at) => at > 0 && !/[\p{M}\s]/u.test(characters[at]));
  if (!cuts.length) throw new Refusal(`“${word.form}” is too short to split.`);
  const likeliest = cuts.find((at) => /\s/.test(characters[at - 1])) ?? cuts[0];
  const option = (at) =>
    el(
      "label.old",
      el("input", { type: "radio", name: "at", value: at, checked: at === likeliest, autofocus: at === likeliest }),
      `${characters.slice(0, at).join("").trim()} | ${characters.slice(at).join("")}`,
    );
  const options = el("div.cuts", { role: "radiogroup", "aria-label": "Where to split" }, cuts.map(option));
  const answer = await ask(`Split “${word.form}”`, options, "Split");
  return answer && Number(answer.get("at"));
}

/** The tag and the lemma, or null. */
export async function askForClitics(word) {
  const [tags, lemmas] = [word.tag.split("+"), word.lemma.split("+")];
  const parts = el("div.stack");

  function addPart() {
    const place = parts.children.length;
    const tag = completing("tag", { value: tags[place], required: place < 2, autofocus: place === 1 && !!word.tag });
    const lemma = completing("lemma", { value: lemmas[place] });
    parts.append(el("div.fields", field(`Tag ${place + 1}`, tag), field(`Lemma ${place + 1}`, lemma)));
    return tag;
  }

  while (parts.children.length < Math.max(tags.length, 2)) addPart();
  const content = [
    el("p.soft", "Give a tag and a lemma for each word that is written in it. They are joined with +."),
    parts,
    el(
      "div",
      button("Add a part", () => addPart().focus()),
    ),
  ];
  const answer = await ask(`Clitic combination in “${word.form}”`, content, "Save");
  if (!answer) return null;
  const joined = (name) =>
    answer
      .getAll(name)
      .filter((_, n) => answer.getAll("tag")[n].trim())
      .join("+");
  return { tag: joined("tag"), lemma: joined("lemma") };
}
