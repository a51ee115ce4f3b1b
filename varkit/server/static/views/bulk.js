// One correction for all the words that a search finds, which is seen before it is made.

import { send } from "../api.js";
import { ask } from "../dialog.js";
import { counted, el, field, fill, submit, table } from "../dom.js";
import { inTurn, takeStep } from "../project.js";
import { completing } from "../word/completion.js";
import { FIELDS } from "../word/layers.js";
import { COLUMNS } from "../word/table.js";

const PAUSE_MS = 200;

export async function correctInBulk(query) {
  const inputs = Object.keys(FIELDS).map((name) => completing(name, { maxlength: 200 }));
  const [said, changes, confirm] = [el("p", { role: "status" }), el("div.preview", { tabindex: 0 }), submit("Correct")];
  let previewed, timer;

  function forget() {
    clearTimeout(timer);
    timer = previewed = null;
    confirm.disabled = true;
    changes.hidden = true;
    fill(said, "Type a value to see what would change. A field that is left empty stays as it is.");
  }

  async function preview(values) {
    const asked = timer;
    try {
      const answer = await send("POST", "bulk/preview", { query, ...values });
      if (asked !== timer) return;
      previewed = { query, ...values, revision: answer.revision };
      const part = answer.total > answer.words.length ? ` The first ${answer.words.length} are shown.` : "";
      fill(said, `${counted(answer.total, "word")} would be corrected, as one step that can be undone.${part}`);
      fill(changes, tableOfChanges(answer, Object.keys(values))).hidden = false;
      confirm.disabled = !answer.total;
    } catch (error) {
      if (asked === timer) fill(said, error.message);
    }
  }

  function oninput() {
    const given = inputs.filter((input) => input.value.trim()).map((input) => [input.name, input.value]);
    forget();
    if (given.length) timer = setTimeout(() => preview(Object.fromEntries(given)), PAUSE_MS);
  }

  forget();
  const fields = el(
    "div.fields",
    { oninput },
    inputs.map((input) => field(FIELDS[input.name], input)),
  );
  if (await ask("Correct all the words found", [fields, said, changes], confirm, "wide")) {
    inTurn(() => takeStep("POST", "bulk", previewed));
  }
}

function tableOfChanges({ words, corrected }, names) {
  const change = (name) => ({
    ...COLUMNS[name],
    cell(word, place) {
      const [before, after] = [word[name], corrected[place][name]];
      return before === after ? after : [before && [el("del", before), " "], el("ins", after)];
    },
  });
  return table("Preview", [COLUMNS.document, COLUMNS.context, ...names.map(change)], words);
}
