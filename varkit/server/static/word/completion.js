// Fields that complete from the tags, lemmas and semantic fields in use.

import { get } from "../api.js";
import { el, fill, input, newId } from "../dom.js";
import { warn } from "../notices.js";

const lists = new Map();

/** The values are fetched when the field is first entered. */
export function completing(name, attributes) {
  if (!["tag", "lemma", "semantic"].includes(name)) return input({ name, ...attributes });
  if (!lists.has(name)) lists.set(name, document.body.appendChild(el("datalist", { id: newId() })));
  const list = lists.get(name);
  const field = input({ name, list: list.id, ...attributes });
  const offer = (values) =>
    fill(
      list,
      values.map((value) => el("option", { value })),
    );
  field.addEventListener("focus", () => get("values", { layer: name }).then(offer, warn), { once: true });
  return field;
}
