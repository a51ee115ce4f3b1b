// The words that fit some filters: in one document as a matrix, or in all of them as a concordance.

import { address, go } from "../address.js";
import { get } from "../api.js";
import { button, counted, el, field, fill, form, heading, number, percent, select, submit } from "../dom.js";
import { completing } from "../word/completion.js";
import { DOUBT, FIELDS, GRAVE_DOUBT, STATUSES } from "../word/layers.js";
import { COLUMNS, WordTable, readingColumns } from "../word/table.js";
import { workspace } from "../word/workspace.js";
import { correctInBulk } from "./bulk.js";
import { documentHeading } from "./document-heading.js";

const PATTERNS = { form: "Form", ...FIELDS };
const ANY = ["", "Any"];
const STATES = [ANY, ["open", "Open"], ...Object.entries(STATUSES)];
const BOUNDS = [ANY, ...[0.95, DOUBT, GRAVE_DOUBT].map((bound) => [String(bound), `Under ${percent(bound)}`])];
const NOTHING_FOUND = "No word fits all of these filters.";

export function matrixView({ at, ...query }) {
  const position = { title: "No.", style: "number position", cell: (word) => number(word.index + 1) };
  const columns = (words) => [position, COLUMNS.form, ...readingColumns(words, { withSureness: true })];
  const list = new WordTable({ label: "Words", at, columns, empty: NOTHING_FOUND, fetchPage: finding(query) });
  const filters = filterForm("Filter", query, (given) => go(address("matrix", { document: query.document, ...given })));
  return results(list, query, [documentHeading(query.document, "matrix", list), filters]);
}

export function searchView({ at, ...query }) {
  const isAsked = Object.keys(query).length > 0;
  const list = new WordTable({
    label: "Words found",
    at,
    columns: (words) => [COLUMNS.document, COLUMNS.context, ...readingColumns(words)],
    empty: isAsked ? NOTHING_FOUND : "Search all documents on any of the fields together.",
    fetchPage: isAsked ? finding(query) : async () => ({ total: 0, words: [] }),
  });
  const filters = filterForm("Search", query, (given) => go(address("search", given)));
  const view = results(list, query, [heading("Search"), filters]);
  return { ...view, focus: () => (list.word ? list : filters.elements[0]).focus() };
}

const finding = (query) => (page) => get("search", { ...query, ...page });

function filterForm(verb, query, onsubmit) {
  return form(
    "form.fields",
    onsubmit,
    { role: "search" },
    Object.entries(PATTERNS).map(([name, label]) => field(label, completing(name, { value: query[name] }))),
    field("Status", select(STATES, query.status, { name: "status" })),
    field("Sure", select(BOUNDS, query.below, { name: "below" })),
    submit(verb),
  );
}

function results(list, query, top) {
  const found = el("b", { role: "status" });
  const bulk = button("Correct all of them…", () => correctInBulk(query));
  const code = (sign) => el("code", sign);
  const hint = el("span.soft", code("*"), " is any letters, ", code("?"), " is one, and ", code("|"), " means or.");
  const onPage = () => {
    fill(found, counted(list.total, "word"));
    found.hidden = bulk.hidden = !list.total;
  };
  return workspace({ list, top, summary: el("div.row", found, bulk, hint), onPage });
}
