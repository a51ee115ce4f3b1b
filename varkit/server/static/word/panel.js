// The panel in which one word is decided. It shows and asks; `commands` do the work.

import { address, addressInText } from "../address.js";
import { button, el, field, fill, form, keyCap, submit, switches } from "../dom.js";
import { Alternatives } from "./alternatives.js";
import { completing } from "./completion.js";
import { FIELDS, LAYERS, currentLayer, standing } from "./layers.js";

export const SCOPES = [
  ["one", "This word", "Only this word"],
  ["alike", "Those alike", "The open words of this form that have this reading"],
  ["all", "All", "Every word of this form that was not decided on its own"],
];
export const ACTIONS = [
  ["=", "ignore", "Ignore"],
  ["!", "dictionary", "Add to dictionary"],
  ["<", "mergePrevious", "Merge with previous"],
  [">", "mergeNext", "Merge with next"],
  ["/", "split", "Split…"],
  ["+", "clitics", "Clitic combination…"],
];

export class WordPanel {
  #typed = new Set(); // the fields that hold what the editor has typed, which nothing may overwrite
  #inputs = Object.fromEntries(Object.keys(FIELDS).map((name) => [name, completing(name, { maxlength: 200 })]));
  #about = el("div.about");
  #links = el("p.links");
  #idle = el("p.empty", "A word that you choose is corrected here.");

  constructor(commands) {
    const layers = Object.entries(LAYERS).map(([name, { title }]) => [name, title]);
    this.layers = switches("What to correct", layers, commands.useLayer);
    this.scopes = switches("Apply to", SCOPES, commands.useScope);
    this.alternatives = new Alternatives(commands.pick);
    const fields = Object.entries(this.#inputs).map(([name, input]) => field(FIELDS[name], input));
    const typing = form("form.fields", () => commands.accept(), fields, submit(["Accept", keyCap("↵")]));
    typing.addEventListener("input", (event) => this.#typed.add(event.target.name));
    const action = ([key, name, label]) => button([label, keyCap(key)], commands[name], { "aria-keyshortcuts": key });
    const scope = el(
      "div.field",
      el("span.label", { "aria-hidden": "true" }, "Apply to ", keyCap("*")),
      this.scopes.element,
    );
    const actions = el("div.actions", ACTIONS.map(action));
    this.body = el("div.stack", this.#about, this.alternatives.element, typing, scope, actions, this.#links);
    this.element = el("aside.panel.stack", { "aria-label": "Word" }, this.layers.element, this.body, this.#idle);
    this.useLayer(currentLayer());
  }

  useLayer(layer) {
    this.layer = layer;
    this.layers.choose(layer);
    this.dropTyped();
  }

  show(word) {
    const layer = currentLayer();
    this.word = word;
    this.alternatives.show(word, layer);
    this.body.hidden = !word;
    this.#idle.hidden = !!word;
    if (!word) return;
    const result = layer === "norm" ? word.norm : word.lemma;
    const other = layer === "norm" ? [word.lemma, word.tag, word.semantic] : [word.norm !== word.form && word.norm];
    fill(
      this.#about,
      el("h2", word.form, result && result !== word.form && [el("span.soft", " → "), result]),
      el("p.soft", [standing(word, layer), ...other].filter(Boolean).join(" · ")),
    );
    fill(
      this.#links,
      el("a", { href: addressInText(word) }, "Show in the text"),
      el("a", { href: address("search", { form: word.form }) }, "Every word of this form"),
    );
    this.#fillFields();
  }

  #fillFields() {
    for (const [name, input] of Object.entries(this.#inputs)) {
      input.parentElement.hidden = !LAYERS[this.layer].fields.includes(name);
      if (this.word && !this.#typed.has(name) && input.value !== shownValue(this.word, name)) {
        input.value = shownValue(this.word, name);
        if (input === document.activeElement) input.select();
      }
    }
  }

  /** With the present value selected, so that a key replaces it, or with the caret at its end. */
  startTyping({ replace }) {
    const input = this.#inputs[LAYERS[this.layer].fields[0]];
    input.focus();
    input.setSelectionRange(replace ? 0 : input.value.length, input.value.length);
  }

  /** Hands over what was typed, by field, and forgets it. */
  takeTyped() {
    const typed = Object.fromEntries([...this.#typed].map((name) => [name, this.#inputs[name].value]));
    this.#typed.clear();
    return typed;
  }

  dropTyped() {
    this.#typed.clear();
    this.#fillFields();
  }
}

export const shownValue = (word, name) => word[name] || (name === "norm" ? word.form : "");
