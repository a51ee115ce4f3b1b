// Choosing a project's models. None is ever chosen for the editor: that of another language would be sure and wrong.

import { get, send } from "../api.js";
import { el, field, fill, select } from "../dom.js";
import { runJob } from "../notices.js";
import { project } from "../project.js";

const NONE = ["", "None"];

export const modelOptions = (models, kind) => models.filter((one) => one.kind === kind).map(({ name }) => [name, name]);

/** A field whose hint is the description of the model that is chosen in it. */
export function modelField(label, control, models, hint) {
  const element = field(label, control, hint);
  const describe = () =>
    fill(element.lastChild, models.find(({ name }) => name === control.value)?.description || hint);
  control.addEventListener("change", describe);
  describe();
  return element;
}

export async function modelFields() {
  const [models, chosen] = [await get("models"), project.state.models];
  const pipelines = modelOptions(models, "pipeline").map(([name]) => [name, `${name} (modern, after normalising)`]);
  const normaliser = select([NONE, ...modelOptions(models, "normaliser")], chosen.normaliser);
  const tagger = select([NONE, ...modelOptions(models, "tagger"), ...pipelines], chosen.tagger || chosen.modern);
  const lexicon = select([NONE, ...modelOptions(models, "lexicon")], chosen.semantic);
  const lexiconField = modelField("Semantic lexicon", lexicon, models, "Gives semantic fields.");
  const isModern = () => pipelines.some(([name]) => name === tagger.value);
  const showLexicon = () => (lexiconField.hidden = !isModern() || lexicon.length === 1);
  showLexicon();
  return {
    element: el(
      "div.fields.level",
      { onchange: showLexicon },
      modelField("Normaliser", normaliser, models, "Puts old spelling into modern spelling."),
      modelField("Tagger", tagger, models, "Gives tags and lemmas."),
      lexiconField,
    ),
    choice: () => ({
      normaliser: normaliser.value,
      ...(isModern() ? { modern: tagger.value, semantic: lexicon.value } : { tagger: tagger.value }),
    }),
  };
}

export const useModels = (choice) => runJob("Applying the models", () => send("PUT", "project/models", choice));
