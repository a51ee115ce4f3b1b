// Changing the project's models, and training new ones on the corrections.

import { saveFile, send } from "../api.js";
import { button, el, fill, form, heading, submit, table } from "../dom.js";
import { oneAtATime, reporting, runJob, say } from "../notices.js";
import { changed, project } from "../project.js";
import { modelFields, useModels } from "./model-fields.js";

export function modelsView() {
  const [choosing, trained] = [el("div"), el("div.scrolls")];
  let fields;

  const use = oneAtATime(async (choice) => {
    await useModels(choice);
    await changed();
    say("Every text was read again. Your decisions stand.");
  });
  const train = oneAtATime(async (kind) => {
    const [name] = await runJob(`Training a ${kind}`, () => send("POST", "project/train", { kind }));
    await changed();
    say(`Trained ${name}.`);
  });
  const save = reporting(async (name) => say(`Downloaded ${await saveFile("project/model", { name })}.`));

  function actions([name, kind]) {
    const { normaliser } = project.state.models;
    const choice = kind === "tagger" ? { normaliser, tagger: name } : { ...project.state.models, normaliser: name };
    const isUsed = project.state.models[kind] === name;
    return [
      isUsed ? el("span.soft", "In use ") : button("Use", () => use(choice), { "aria-label": `Use ${name}` }),
      " ",
      button("Download", () => save(name), { "aria-label": `Download ${name}` }),
    ];
  }

  async function refresh() {
    const own = Object.entries(project.state.own_models);
    const columns = [
      { title: "Model", cell: ([name]) => name },
      { title: "Kind", cell: ([, kind]) => kind },
      { title: el("span.unseen", "Actions"), style: "number", cell: actions },
    ];
    fields = await modelFields();
    fill(choosing, fields.element);
    fill(trained, table("Trained models", columns, own)).hidden = !own.length;
  }

  const element = el(
    "div.sheet",
    heading("Models"),
    form(
      "form.card.stack",
      () => use(fields.choice()),
      el("h2", "In use"),
      choosing,
      el("p", "Every text is read again, with what was learned from you. No model overwrites a decision of yours."),
      el("div", submit("Read again with these models")),
    ),
    el(
      "section.card.stack",
      el("h2", "Train on your corrections"),
      el("p", "A new model adapts the one in use to the words that are settled. Use it here, or download it."),
      el(
        "div.row",
        ["normaliser", "tagger"].map((kind) => button(`Train a ${kind}`, () => train(kind))),
      ),
      trained,
    ),
  );
  return { element, refresh };
}
