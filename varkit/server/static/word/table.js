// Words as the rows of a table, and the columns that such tables have.

import { addressInText } from "../address.js";
import { el, fill, table } from "../dom.js";
import { FIELDS, mark, standing, sureness } from "./layers.js";
import { WordList } from "./list.js";

export class WordTable extends WordList {
  /** `columns(words)` gives those to show, and `empty` is said if there are no words. */
  constructor({ columns, empty, ...others }) {
    super({ role: "grid", pageSize: 100, ...others });
    this.columns = columns;
    this.empty = empty;
  }

  draw() {
    // The table's rows are those of the grid around it, which keeps the focus.
    const drawn = table(null, this.columns(this.words), this.words);
    const roles = { thead: "rowgroup", tbody: "rowgroup", tr: "row", th: "columnheader", td: "gridcell" };
    drawn.setAttribute("role", "none");
    for (const part of drawn.querySelectorAll(Object.keys(roles))) part.setAttribute("role", roles[part.localName]);
    this.element.setAttribute("role", this.words.length ? "grid" : "group");
    fill(this.element, this.words.length ? drawn : el("p.empty", this.empty));
    return [...drawn.tBodies[0].rows];
  }
}

const CUT_LENGTH = 35; // a context that is longer may have been cut inside a word
const side = (text, edge) => (text.length > CUT_LENGTH ? text.replace(edge, "…") : text).replace(/\s+/g, " ");

/** The word between its neighbours, in line with those of the other rows. */
export function inContext(left, form, right) {
  return el("div.context", el("span", el("span", side(left, /^\S*/))), el("b", form), el("span", side(right, /\S*$/)));
}

const marked = (name, layer) => (word) => el("span", { class: mark(word, layer) }, word[name]);

export const COLUMNS = {
  document: { title: "Document", style: "name", cell: (word) => el("span", { title: word.document }, word.document) },
  link: { title: "Document", style: "name", cell: (word) => el("a", { href: addressInText(word) }, word.document) },
  form: { title: "Form", style: "old", cell: (word) => word.form },
  context: { title: "In context", style: "old around", cell: (word) => inContext(word.left, word.form, word.right) },
  norm: { title: FIELDS.norm, style: "old", cell: marked("norm", "norm") },
  tag: { title: FIELDS.tag, cell: marked("tag", "tag") },
  lemma: { title: FIELDS.lemma, style: "old", cell: (word) => word.lemma },
  semantic: { title: FIELDS.semantic, cell: (word) => word.semantic },
};

export const surenessColumn = (layer) => ({
  title: "Sure",
  style: "sureness",
  cell: (word) => sureness(word, layer) || (word[`${layer}_status`] !== "none" && standing(word, layer)),
});

/** The columns of the fields that any of the words has. */
export function readingColumns(words, { withSureness = false } = {}) {
  const used = Object.keys(FIELDS).filter((name) => words.some((word) => word[name]));
  const hasSureness = (name) => withSureness && ["norm", "tag"].includes(name);
  return used.flatMap((name) => (hasSureness(name) ? [COLUMNS[name], surenessColumn(name)] : [COLUMNS[name]]));
}
