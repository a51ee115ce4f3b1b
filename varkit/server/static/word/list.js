// Words that come a page at a time, of which one is chosen.

import { keepPlace } from "../address.js";
import { el, newId } from "../dom.js";
import { currentLayer, isDoubtful } from "./layers.js";

const PAGES_SEARCHED = 10; // for a doubtful word, at one key
const isSame = (one, other) => one.document === other.document && one.start === other.start;

/** The focus stays on `element` while its content is drawn anew. A subclass has `draw()`, which fills it and returns
 * an element for each word. `fetchPage({ offset, limit })` gives `{ total, words }`. */
export class WordList {
  words = [];
  total = 0;
  onChoose = () => {};
  onPage = () => {};

  constructor({ role, label, pageSize, at, fetchPage }) {
    const wanted = Math.max(Number.parseInt(at) || 0, 0);
    this.element = el("div.words", { role, "aria-label": label, tabindex: 0 });
    this.pageSize = pageSize;
    this.fetchPage = fetchPage;
    this.place = wanted % pageSize;
    this.offset = wanted - this.place;
  }

  get word() {
    return this.words[this.place];
  }

  /** Whether the arrow keys stop at it. */
  isStop() {
    return true;
  }

  placeOf(word) {
    return word ? this.words.findIndex((other) => isSame(word, other)) : -1;
  }

  wordAt(target) {
    return this.words[target.closest("[data-place]")?.dataset.place];
  }

  async load(offset) {
    const { total, words } = await this.fetchPage({ offset, limit: this.pageSize });
    const lastPage = Math.max(Math.ceil(total / this.pageSize) - 1, 0) * this.pageSize;
    if (offset > lastPage) await this.load(lastPage);
    else this.#show({ offset, total, words });
  }

  #show(page) {
    Object.assign(this, page);
    this.items = this.draw();
    this.items.forEach((item, place) => (item.dataset.place = place));
    this.onPage();
  }

  /** Keeps the chosen word, or if that has left the list, its place. */
  async refresh() {
    const before = this.word;
    await this.load(this.offset);
    this.choose(this.placeOf(before) < 0 ? this.place : this.placeOf(before), { scroll: false });
  }

  choose(place, { scroll = true } = {}) {
    this.items[this.place]?.removeAttribute("aria-selected");
    this.place = Math.max(Math.min(place, this.words.length - 1), 0);
    const item = this.items[this.place];
    if (item) {
      item.setAttribute("aria-selected", "true");
      this.element.setAttribute("aria-activedescendant", (item.id ||= newId()));
      if (scroll) item.scrollIntoView({ block: "nearest" });
      if (item.isConnected) keepPlace(this.offset + this.place);
    } else this.element.removeAttribute("aria-activedescendant");
    this.onChoose(this.word);
  }

  chooseWord(word) {
    if (this.placeOf(word) >= 0) this.choose(this.placeOf(word));
  }

  focus() {
    if (!this.word) return;
    this.element.focus({ preventScroll: true });
    this.items[this.place].scrollIntoView({ block: "nearest" });
  }

  /** `direction` is 1 or -1, here and below. Returns whether there was such a page. */
  async turn(direction) {
    const offset = this.offset + direction * this.pageSize;
    if (offset < 0 || offset >= this.total) return false;
    await this.load(offset);
    this.choose(direction > 0 ? 0 : this.words.length - 1);
    return true;
  }

  /** Goes to the nearest word that is wanted, and returns whether there was one. If not, it stays where it is. */
  async seek(direction, isWanted) {
    let { offset, total, words } = this;
    let place = this.place + direction;
    for (let pages = 0; ; pages++) {
      while (words[place] && !isWanted(words[place])) place += direction;
      if (words[place]) break;
      offset += direction * this.pageSize;
      if (pages === PAGES_SEARCHED || offset < 0 || offset >= total) return false;
      ({ total, words } = await this.fetchPage({ offset, limit: this.pageSize }));
      place = direction > 0 ? 0 : words.length - 1;
    }
    if (offset !== this.offset) this.#show({ offset, total, words });
    this.choose(place);
    return true;
  }

  step(direction) {
    return this.seek(direction, (word) => this.isStop(word));
  }

  stepLine(direction) {
    return this.step(direction);
  }

  seekDoubt(direction) {
    return this.seek(direction, (word) => isDoubtful(word, currentLayer()));
  }

  /** After a decision on `word`. If that has left the list, the next one already has its place. */
  async moveOn(word) {
    if (this.placeOf(word) >= 0) await this.step(1);
  }
}
