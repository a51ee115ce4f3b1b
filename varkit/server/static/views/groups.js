// Words that are read alike, decided a group at a time: the queue and the list of variants.

import { address, go } from "../address.js";
import { get } from "../api.js";
import { button, counted, el, field, fill, form, heading, input, keyCap, number, table } from "../dom.js";
import { warn } from "../notices.js";
import { inTurn, project, takeStep } from "../project.js";
import { LAYERS, chooseLayer, currentLayer } from "../word/layers.js";
import { COLUMNS, WordTable, readingColumns, surenessColumn } from "../word/table.js";
import { workspace } from "../word/workspace.js";
import { thresholdSlider } from "./threshold.js";

const KINDS = { variants: "Open variants", decided: "Decided", modern: "Left as modern" };
const COUNT = { title: "Words", style: "number", cell: (group) => number(group.count) };
const ERRORS = { title: "Likely errors", style: "number", cell: (group) => group.errors.toFixed(1) };
const CONCORDANCE_LINES = 50;
const PAUSE_MS = 120;

export function queueView({ at }) {
  const columns = () => {
    const reading = LAYERS[currentLayer()].fields.slice(0, 2).map((name) => COLUMNS[name]);
    return [COUNT, COLUMNS.form, ...reading, ERRORS, COLUMNS.context];
  };
  const fetchPage = (page) => groups("queue", { layer: currentLayer(), ...page });
  const empty = "Nothing is open here: either all is decided, or no model has read this layer.";
  const list = new WordTable({ label: "Queue", at, columns, empty, fetchPage });

  function acceptAbove() {
    list.focus();
    inTurn(async () => {
      if (!list.word) return;
      const { offset, place, word } = list;
      const seen = { layer: currentLayer(), offset, count: place + 1, revision: word.revision };
      await takeStep("POST", "queue/accept", seen);
      list.choose(0);
    });
  }

  const summary = el(
    "div.row",
    el("p.soft", "First the decisions that are likely to put the most words right."),
    button(["Accept down to here", keyCap("%")], acceptAbove, { "aria-keyshortcuts": "%" }),
  );
  return groupView(list, heading("Queue"), summary, { "%": acceptAbove });
}

export function variantsView({ at, kind = "variants", form: pattern }) {
  const { normaliser } = project.state.models;
  if (normaliser) chooseLayer("norm");
  const empty = normaliser ? "This list has no such forms." : "To find variants, choose a normaliser under Models.";
  const columns = () => [COUNT, COLUMNS.form, COLUMNS.norm, surenessColumn("norm"), COLUMNS.context];
  const fetchPage = (page) => groups("variants", { kind, form: pattern, ...page });
  const list = new WordTable({ label: "Variants", at, columns, empty, fetchPage });
  const tab = ([name, label]) =>
    el(
      "a",
      { href: address("variants", { kind: name, form: pattern }), "aria-current": name === kind && "page" },
      label,
    );
  const tabs = el("nav.switches", { "aria-label": "Lists" }, Object.entries(KINDS).map(tab));
  const finder = field("Find a form", input({ name: "form", value: pattern, placeholder: "such as vn*" }));
  const summary = form(
    "form.inline",
    (given) => go(address("variants", { kind, ...given })),
    { role: "search" },
    finder,
  );
  const threshold = normaliser ? thresholdSlider() : null;
  const view = groupView(list, [el("div.bar", heading("Variants"), tabs), threshold?.element], summary);
  return { ...view, refresh: () => Promise.all([view.refresh(), threshold?.refresh()]) };
}

/** A group stands in the list as its most doubtful word. */
async function groups(path, values) {
  const { total, groups, revision } = await get(path, values);
  return { total, words: groups.map(({ word, ...counts }) => ({ ...word, ...counts, revision })) };
}

function groupView(list, top, summary, keys) {
  const bottom = el("section.concordance", { "aria-label": "Concordance" });
  let timer;

  async function showConcordance(word) {
    const { total, words } = await get("search", { form: word.form, limit: CONCORDANCE_LINES });
    if (word !== list.word) return;
    const link = el(
      "a",
      { href: address("search", { form: word.form }) },
      `Review ${counted(total, "word")} one by one`,
    );
    const lines = table("Concordance", [COLUMNS.link, COLUMNS.context, ...readingColumns(words).slice(0, 3)], words);
    fill(bottom, el("div.bar", el("h2", "Concordance of ", el("i", word.form)), link), el("div.lines", lines));
  }

  function onChoose(word) {
    clearTimeout(timer);
    bottom.hidden = !word;
    if (word) timer = setTimeout(() => showConcordance(word).catch(warn), PAUSE_MS);
  }

  return workspace({ list, top, summary, bottom, scope: "alike", keys, onChoose });
}
