// Adding texts to the project.

import { Refusal, send } from "../api.js";
import { ask } from "../dialog.js";
import { el, field, input, select } from "../dom.js";
import { runJob } from "../notices.js";

const MAX_MEGABYTES = 100;
const READINGS = [
  ["expanded", "Expanded"],
  ["diplomatic", "Diplomatic"],
  ["regularised", "Regularised"],
];
const HINT =
  "Plain text, Word, TEI, FoLiA, CoNLL-U, PAGE, ALTO, CorA, VARD, Adelheid, tables and more, " +
  `up to ${MAX_MEGABYTES} MB at a time. Pages that are chosen together make one text.`;

export function uploadFields() {
  const reading = select(READINGS, "expanded", { name: "reading" });
  const encoding = input({ name: "encoding", value: "utf-8", required: true });
  return [
    field("Files", el("input", { type: "file", name: "files", multiple: true, required: true }), HINT),
    el(
      "details",
      el("summary", "How it is read"),
      el(
        "div.fields.level",
        field("Reading", reading, "Which side of an edition's abbreviations and corrections is read."),
        field("Encoding", encoding, "For plain text that is not UTF-8, such as cp1252."),
        field("Format", input({ name: "format" }), "If it is not recognised: text, tsv or tei, say."),
      ),
    ),
  ];
}

/** Sends a form that has these fields. Returns the new documents' names. */
export async function upload(form) {
  const content = new FormData(form);
  // A browser may take the server's early refusal for a broken connection.
  if (content.getAll("files").reduce((bytes, file) => bytes + file.size, 0) > MAX_MEGABYTES * 1e6) {
    throw new Refusal(`An upload may have ${MAX_MEGABYTES} MB at most. Add fewer files at a time, or split the text.`);
  }
  const add = () => runJob("Adding the text", () => send("POST", "documents", content));
  try {
    return await add();
  } catch (error) {
    if (!error.isConflict) throw error;
    const outcome = "Your decisions are replayed on the new transcription, and any that no longer fit are shown.";
    if (!(await ask("Replace the text?", [el("p", error.message), el("p", outcome)], "Replace"))) return [];
    content.set("replace", "true");
    return add();
  }
}
