// Pasting a charter to get the report on its place and date.

import { get, send } from "../api.js";
import { el, field, fill, form, heading, select, submit } from "../dom.js";
import { oneAtATime, say, withProgress } from "../notices.js";
import { modelField, modelOptions } from "./model-fields.js";

let last = {}; // so that a look at another view loses no pasted text

export async function charterView() {
  const models = await get("models");
  const options = [["", "Choose…"], ...modelOptions(models, "classifier")];
  const model = select(options, last.model, { name: "model", required: true });
  const text = el("textarea.old", { name: "text", rows: 8, required: true, spellcheck: "false" }, last.text);
  const report = el("section.stack");

  const makeReport = oneAtATime(async (request) => {
    const { url } = await withProgress("Placing and dating", () => send("POST", "reports", request));
    const title = el("h2", { tabindex: -1 }, "Report");
    const frame = el("iframe", {
      src: url,
      title: "Report on place and date",
      sandbox: "allow-scripts allow-downloads",
    });
    fill(report, el("div.bar", title, el("a", { href: url, target: "_blank" }, "Open in a tab of its own")), frame);
    title.focus({ preventScroll: true });
    report.scrollIntoView();
    say("The report is ready.");
  });

  const element = el(
    "div.sheet",
    heading("Place and date"),
    el("p.lead", "Paste a charter to see where and when its spelling says that it was written, and why."),
    form(
      "form.card.stack",
      makeReport,
      { oninput: () => (last = { text: text.value, model: model.value }) },
      field("Text", text, "In its own spelling. It is not added to the project."),
      modelField("Model", model, models, "One for the charter's language and period."),
      el("div", submit("Make the report")),
    ),
    report,
  );
  return { element };
}
