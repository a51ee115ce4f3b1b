// Words as running text, the original beside its reading.

import { get } from "../api.js";
import { el, fill } from "../dom.js";
import { currentLayer, mark, reading, standing } from "./layers.js";
import { WordList } from "./list.js";

// A long line is cut into rows, so that its two sides stay level: at a full stop, or failing that at any space.
const LONG_ROW = 30;
const LONGEST_ROW = 70;

export class WordText extends WordList {
  constructor({ name, at }) {
    const fetchPage = (page) => get("words", { document: name, ...page });
    super({ role: "listbox", label: `The words of ${name}`, pageSize: 1500, at, fetchPage });
    this.element.classList.add("text");
  }

  isStop(word) {
    return word.is_word;
  }

  draw() {
    const layer = currentLayer();
    const readings = this.words.map((word) => readingOf(word, layer));
    this.originals = this.words.map((word, place) => el("span", { "data-place": place }, word.form));
    const side = (places, items) => places.map((place, n) => [shownGap(this.words[place].gap, n), items[place]]);
    const rows = rowsOf(this.words).map((places) =>
      el(
        "div.line",
        { class: /\n\s*\n/.test(this.words[places[0]].gap) && "paragraph" },
        el("div", { "aria-hidden": "true" }, side(places, this.originals)),
        el("div", side(places, readings)),
      ),
    );
    const titles = [el("div", "Original"), el("div", layer === "norm" ? "Normalised" : "With lemma and tag")];
    fill(this.element, el("div.line.titles", { "aria-hidden": "true" }, titles), rows);
    this.element.classList.toggle("tagged", layer === "tag");
    return readings;
  }

  choose(place, options) {
    this.originals[this.place]?.classList.remove("twin");
    super.choose(place, options);
    if (!this.word) return;
    const layer = currentLayer();
    this.originals[this.place].classList.add("twin");
    this.items[this.place].ariaLabel = `${this.word.form}: ${reading(this.word, layer)}. ${standing(this.word, layer)}`;
  }

  /** To the nearest word on the next line as the eye sees it. */
  async stepLine(direction) {
    const box = (place) => this.items[place].getBoundingClientRect();
    const centre = (place) => (box(place).left + box(place).right) / 2;
    const isLevel = (one, other) => Math.abs(box(one).top - box(other).top) < box(one).height / 2;
    const line = [];
    for (let place = this.place + direction; this.words[place]; place += direction) {
      if (isLevel(place, this.place) || !this.isStop(this.words[place])) continue;
      if (line.length && !isLevel(place, line[0])) break;
      line.push(place);
    }
    const distance = (place) => Math.abs(centre(place) - centre(this.place));
    if (line.length) this.choose(line.sort((one, other) => distance(one) - distance(other))[0]);
    else await this.turn(direction);
  }
}

function readingOf(word, layer) {
  const shown = word.norm || word.form;
  if (layer === "norm") return el("span", { role: "option", class: mark(word, layer) }, shown);
  const under = word.is_word && [el("i", word.lemma), el("small", word.tag)];
  return el("span", { role: "option" }, el("span", { class: mark(word, layer) }, shown), under);
}

const shownGap = (gap, placeInRow) => (placeInRow ? gap : gap.trim());

/** The places of the words on each row. */
function rowsOf(words) {
  const rows = [];
  words.forEach((word, place) => {
    const length = rows.at(-1)?.length;
    const isLong = length > LONGEST_ROW || (length > LONG_ROW && /^[.!?;:]$/.test(words[place - 1].form));
    if (!place || word.gap.includes("\n") || (isLong && word.gap)) rows.push([]);
    rows.at(-1).push(place);
  });
  return rows;
}
