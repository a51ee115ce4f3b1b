// The log of decisions: its steps, those that no longer fit, and taking it out or in.

import { address } from "../address.js";
import { get, saveFile } from "../api.js";
import { button, el, fill, heading, number, pager, table } from "../dom.js";
import { reporting, say } from "../notices.js";
import { inTurn, project, takeStep } from "../project.js";
import { FIELDS } from "../word/layers.js";
import { COLUMNS, inContext } from "../word/table.js";

const PAGE_SIZE = 100;
const times = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
const STEPS = [
  { title: "Step", style: "old title", cell: (step) => step.label },
  { title: "Decisions", style: "number", cell: (step) => number(step.decisions) },
  { title: "When", style: "number soft", cell: (step) => times.format(new Date(step.time)) },
];
const MISFITS = [
  COLUMNS.document,
  { ...COLUMNS.context, title: "As it stood", cell: (one) => inContext(one.before, one.form, one.after) },
  {
    title: "Decision",
    style: "old",
    cell: (one) =>
      Object.keys(FIELDS)
        .map((name) => one[name])
        .filter(Boolean)
        .join(", ") || one.action,
  },
  { title: "Now", cell: (one) => el("a", { href: address("search", { form: one.form }) }, "Find the form") },
];

export function historyView() {
  const kept = "Their words are gone, or cannot be told from others. They stay in the log, and hold again if the words come back.";
  const misfits = pagedTable("Decisions that no longer fit", "misfits", MISFITS, "misfits", kept);
  const steps = pagedTable("Steps", "history", STEPS, "steps", "The latest first. Undo takes back the one at the top.");
  const file = el("input", { type: "file", hidden: true, onchange: importLog });

  function importLog() {
    const content = new FormData();
    content.set("file", file.files[0]);
    file.value = "";
    inTurn(() => takeStep("POST", "log", content));
  }

  const exportLog = reporting(async () => say(`Downloaded ${await saveFile("log")}.`));
  const actions = el(
    "div.row",
    button("Export the log", exportLog),
    button("Import a log…", () => file.click()),
    file,
  );
  const empty = el("p.soft", "Nothing has been decided yet.");
  return {
    element: el("div.sheet", el("div.bar", heading("History"), actions), misfits.element, steps.element, empty),
    async refresh() {
      await Promise.all([misfits.refresh(), steps.refresh()]);
      empty.hidden = project.state.steps > 0;
    },
  };
}

/** `counter` is the field of the project's state that has their number. */
function pagedTable(title, path, columns, counter, explanation) {
  const rows = el("div.scrolls");
  const pages = pager(reporting((direction) => refresh(offset + direction * PAGE_SIZE)));
  const element = el("section.stack", el("h2", title), el("div.bar", el("p.soft", explanation), pages.element), rows);
  let offset = 0;

  async function refresh(from = offset) {
    const total = project.state[counter];
    offset = from < total ? from : 0;
    const items = await get(path, { offset, limit: PAGE_SIZE });
    fill(rows, table(title, columns, items));
    pages.show(offset, items.length, total);
    element.hidden = !total;
  }

  return { element, refresh };
}
