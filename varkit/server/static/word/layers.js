// The two things that are corrected, spelling and tags, and how a word's standing in each is shown.

import { el, percent } from "../dom.js";
import { project } from "../project.js";

export const LAYERS = {
  norm: { title: "Spelling", fields: ["norm"] },
  tag: { title: "Tag and lemma", fields: ["tag", "lemma", "semantic"] },
};
export const FIELDS = { norm: "Normal form", tag: "Tag", lemma: "Lemma", semantic: "Semantic field" };
export const STATUSES = {
  unchanged: "Left by the model",
  changed: "Changed by the model",
  doubtful: "Under the threshold",
  learned: "Learned from you",
  model: "Tagged by the model",
  own: "From the file",
  decided: "Decided",
};
export const DOUBT = 0.8;
export const GRAVE_DOUBT = 0.5;

const MARKS = {
  grave: `Under ${percent(GRAVE_DOUBT)} sure`,
  doubt: `Under ${percent(DOUBT)}`,
  changed: "Changed",
  learned: "Learned",
  decided: "Decided",
};

export function currentLayer() {
  const { normaliser, tagger } = project.state.models;
  return sessionStorage.getItem("layer") ?? (tagger && !normaliser ? "tag" : "norm");
}

export const chooseLayer = (layer) => sessionStorage.setItem("layer", layer);

const status = (word, layer) => word[`${layer}_status`];
const confidence = (word, layer) => word[`${layer}_confidence`];
const isOpen = (word, layer) => !["none", "own", "decided"].includes(status(word, layer));

export const isDoubtful = (word, layer) => word.is_word && isOpen(word, layer) && confidence(word, layer) < DOUBT;
export const sureness = (word, layer) => (isOpen(word, layer) ? percent(confidence(word, layer)) : "");
export const reading = (word, layer) => (layer === "norm" ? word.norm : `${word.tag} ${word.lemma}`.trim());

/** The class that colours and underlines the word. */
export function mark(word, layer) {
  if (isDoubtful(word, layer)) return confidence(word, layer) < GRAVE_DOUBT ? "grave" : "doubt";
  if (layer === "norm" && word.norm_status === "own" && word.norm !== word.form) return "changed";
  return status(word, layer) in MARKS ? status(word, layer) : null;
}

export function standing(word, layer) {
  const said = STATUSES[status(word, layer)] ?? "Not read by a model";
  if (status(word, layer) === "doubtful") return `${said}, so left as written`;
  return isOpen(word, layer) ? `${said}, ${sureness(word, layer)} sure` : said;
}

export function legend(layer) {
  const marks = Object.entries(MARKS).filter(([name]) => layer === "norm" || !["changed", "learned"].includes(name));
  return el(
    "p.legend",
    marks.map(([name, meaning]) => el(`span.${name}`, meaning)),
  );
}
