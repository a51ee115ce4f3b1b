// A word's ranked alternatives, with each method's share in the case for them.

import { get } from "../api.js";
import { el, fill, keyCap, percent } from "../dom.js";

const PAUSE_MS = 70; // so that running over words asks the models about none of them
const MOST = 9;
const COLOURS = 7;

export class Alternatives {
  element = el("div.alternatives");

  /** `onPick(values, word)` follows a click on one. */
  constructor(onPick) {
    this.onPick = onPick;
  }

  show(word, layer) {
    clearTimeout(this.timer);
    this.asked = null;
    this.word = word;
    this.layer = layer;
    fill(this.element).dataset.layer = layer;
    if (word) this.timer = setTimeout(() => this.ranked(), PAUSE_MS);
  }

  /** Those of the word that is shown, each with the `values` that choosing it would set. */
  ranked() {
    this.asked ??= this.#ask(this.word, this.layer);
    return this.asked;
  }

  async #ask(word, layer) {
    const { document, start, end } = word;
    const unanswered = (error) => ({ norms: [], tags: [], note: error.message });
    const { norms, tags, note } = await get("choices", { document, start, end }).catch(unanswered);
    const choices = (layer === "norm" ? norms : tags)
      .slice(0, MOST)
      .map(({ confidence, shares = {}, ...values }) => ({ confidence, shares: Object.entries(shares), values }));
    if (word === this.word && layer === this.layer) this.#draw(choices, word, note);
    return choices;
  }

  #draw(choices, word, note) {
    if (!choices.length)
      return fill(this.element, el("p.soft", note || "No model has an alternative. Type a reading."));
    const reasons = el("div.reasons", { "aria-hidden": "true" });
    const option = (choice, rank) => {
      const { norm, lemma, tag } = choice.values;
      const explain = () => fill(reasons, reasonsFor(choice));
      const attributes = {
        type: "button",
        "aria-current": Object.entries(choice.values).every(([name, value]) => word[name] === value) && "true",
        "aria-keyshortcuts": rank + 1,
        "aria-description": choice.shares.map(([method, share]) => `${method} ${percent(share)}`).join(", "),
        // The second half of a double click would land on the next word's list.
        onclick: (event) => event.detail < 2 && this.onPick(choice.values, word),
        onpointerenter: explain,
        onfocus: explain,
      };
      const parts = [el("span.old", norm ?? lemma), tag ? el("span.tag", tag) : bar(choice.shares)];
      return el("li", el("button", attributes, keyCap(rank + 1), parts, el("span.number", percent(choice.confidence))));
    };
    fill(this.element, el("ol", { "aria-label": "Alternatives" }, choices.map(option)), reasons);
    fill(reasons, reasonsFor(choices[0]));
  }
}

const swatch = (place) => el(`i.method-${place % COLOURS}`);

function bar(shares) {
  const part = ([, share], place) => {
    const element = swatch(place);
    element.style.width = `${share * 100}%`;
    return element;
  };
  return el("span.shares", shares.map(part));
}

function reasonsFor({ values, shares }) {
  const line = ([method, share], place) => el("li", swatch(place), method, el("span.number", percent(share)));
  return shares.length > 0 && [el("p", "Each method's share in ", el("b", values.norm)), el("ul", shares.map(line))];
}
