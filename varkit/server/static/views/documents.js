// The project's documents, or while it has none, the first steps.

import { address, go } from "../address.js";
import { get, queryString } from "../api.js";
import { button, counted, el, field, fill, form, heading, input, number, pager, submit, table } from "../dom.js";
import { oneAtATime, say } from "../notices.js";
import { changed, inTurn, takeStep } from "../project.js";
import { download } from "./document-heading.js";
import { modelFields, useModels } from "./model-fields.js";
import { upload, uploadFields } from "./upload.js";

const PAGE_SIZE = 50;
const remove = (name) => inTurn(() => takeStep("DELETE", `documents${queryString({ document: name })}`));
const action = (label, name, command) => button(label, () => command(name), { "aria-label": `${label} ${name}` });
const figure = (title, key) => ({ title, style: "number", cell: (one) => number(Math.round(one[key])) });
const COLUMNS = [
  {
    title: "Document",
    style: "old title",
    cell: ({ name }) => el("a", { href: address("text", { document: name }) }, name),
  },
  { title: "File", style: "name soft", cell: ({ file }) => el("span", { title: file }, file) },
  figure("Words", "words"),
  figure("Decided", "decided"),
  figure("Doubtful", "doubtful"),
  figure("Likely errors", "errors"),
  {
    title: el("span.unseen", "Actions"),
    style: "number",
    cell: ({ name }) => [action("Download", name, download), " ", action("Remove", name, remove)],
  },
];

export function documentsView() {
  const element = el("div.sheet");
  const list = documentList();
  const adding = addingForm([el("h2", "Add texts"), uploadFields()], "Add");
  let hadDocuments;

  async function refresh() {
    const documents = await get("documents");
    const hasDocuments = documents.length > 0;
    list.show(documents);
    if (hasDocuments === hadDocuments) return;
    hadDocuments = hasDocuments;
    fill(element, hasDocuments ? [heading("Documents"), list.element, adding] : await firstSteps());
  }

  return { element, refresh };
}

function documentList() {
  const [rows, summary] = [el("div.scrolls"), el("p.soft")];
  const wanted = input({ oninput: () => show(all, 0) });
  const finder = el("div.inline", field("Find a document", wanted));
  const pages = pager((direction) => show(all, offset + direction * PAGE_SIZE));
  let [all, offset] = [[], 0];

  function show(documents, from = offset) {
    const found = documents.filter(({ name }) => name.toLowerCase().includes(wanted.value.toLowerCase()));
    [all, offset] = [documents, from < found.length ? from : 0];
    const shown = found.slice(offset, offset + PAGE_SIZE);
    const words = found.reduce((sum, one) => sum + one.words, 0);
    fill(summary, `${counted(found.length, "document")}, ${counted(words, "word")}`);
    fill(rows, table("Documents", COLUMNS, shown));
    finder.hidden = all.length <= 10 && !wanted.value;
    pages.show(offset, shown.length, found.length);
  }

  return { element: el("div.stack", el("div.bar", summary, finder, pages.element), rows), show };
}

async function firstSteps() {
  const models = await modelFields();
  const steps = [
    el("h2", "1. Choose the models"),
    el("p", "Take those for your text's language and period. Without any, you type every reading yourself."),
    models.element,
    el("h2", "2. Add a text"),
    uploadFields(),
  ];
  return [
    heading("Start with a text"),
    el(
      "p.lead",
      "varkit proposes modern spellings, tags and lemmas. You correct them, and download your own file back.",
    ),
    addingForm(steps, "Start", () => useModels(models.choice())),
  ];
}

/** One new document is opened at once, unless the editor has gone elsewhere in the meantime. */
function addingForm(fields, verb, prepare) {
  const add = oneAtATime(async () => {
    await prepare?.();
    const names = await upload(element);
    if (!names.length) return;
    element.reset();
    if (names.length === 1 && element.isConnected) go(address("text", { document: names[0] }));
    else await changed();
    say(`Added ${names.length === 1 ? names[0] : counted(names.length, "document")}.`);
  });
  const element = form("form.card.stack", add, fields, el("div", submit(verb)));
  return element;
}
