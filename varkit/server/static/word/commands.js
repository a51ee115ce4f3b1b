// What an editor can do with the chosen word of a list, by key or by button.

import { addressInText, go } from "../address.js";
import { Refusal, get } from "../api.js";
import { say } from "../notices.js";
import { inTurn, project, takeStep } from "../project.js";
import { LAYERS, chooseLayer, currentLayer } from "./layers.js";
import { SCOPES, WordPanel, shownValue } from "./panel.js";
import { askForClitics, askWhereToSplit } from "./questions.js";

/** Gives the commands, and the panel that calls them. A command finds its word when its turn comes, and not when
 * its key is pressed: by then the commands before it have moved on. */
export function commandsFor(list, usualScope) {
  const wordOfStep = new Map();
  let scope = usualScope;

  function useScope(chosen) {
    panel.scopes.choose((scope = chosen));
  }

  function onWord(command) {
    list.focus();
    inTurn(() => list.word && command(list.word));
  }

  function move(command) {
    panel.dropTyped();
    onWord(command);
  }

  async function edit(word, change) {
    const { document, start, end, version } = word;
    const request = { document, start, end, version, scope, ...change };
    useScope(usualScope);
    await takeStep("POST", "edit", request);
    wordOfStep.set(project.state.steps, word);
  }

  async function decide(word, change) {
    await edit(word, change);
    await list.moveOn(word);
  }

  async function merge(first) {
    await edit(first, { action: "merge" });
    list.chooseWord(first);
  }

  /** The panel's fields change at once, so that what is typed next lands in the right one. */
  function useLayer(layer = panel.layer === "norm" ? "tag" : "norm") {
    panel.useLayer(layer);
    const redraw = async () => {
      chooseLayer(layer);
      await list.refresh();
      list.choose(list.place);
      say(`Correcting: ${LAYERS[layer].title.toLowerCase()}`);
    };
    inTurn(redraw, { evenAfterFailure: true });
  }

  const commands = {
    useScope,
    useLayer,
    nextScope: () =>
      inTurn(() => {
        const order = [...new Set([usualScope, "all", "alike", "one"])];
        useScope(order[(order.indexOf(scope) + 1) % order.length]);
        say(`The next decision is for: ${SCOPES.find(([name]) => name === scope)[2].toLowerCase()}.`);
      }),

    select: (word) => move(() => list.chooseWord(word)),
    step: (direction) => move(() => list.step(direction)),
    stepLine: (direction) => move(() => list.stepLine(direction)),
    turn: (direction) => move(() => list.turn(direction)),
    toEdge: (direction) => move(() => list.choose(direction > 0 ? Infinity : 0)),
    seekDoubt: (direction) =>
      move(async () => {
        if (!(await list.seekDoubt(direction))) say("No doubtful word is near. The queue has any that are left.");
      }),
    showInText: () => move((word) => go(addressInText(word))),

    accept(change) {
      const typed = panel.takeTyped();
      onWord((word) => {
        const shown = LAYERS[currentLayer()].fields.map((name) => [name, shownValue(word, name)]);
        const values = { ...Object.fromEntries(shown.filter(([, value]) => value)), ...typed };
        if (!Object.keys(values).length) throw new Refusal(`“${word.form}” has no tag to accept. Type one.`);
        return decide(word, { ...values, ...change });
      });
    },
    pick: (values, word) => move(() => decide(word, values)),
    pickRank: (rank) =>
      move(async (word) => {
        const choice = (await panel.alternatives.ranked())[rank - 1];
        if (!choice) throw new Refusal(`“${word.form}” has no alternative ${rank}.`);
        await decide(word, choice.values);
      }),
    ignore: () => move((word) => decide(word, { action: "ignore" })),
    dictionary: () => move((word) => decide(word, { action: "dictionary" })),
    mergeNext: () => move(merge),
    mergePrevious: () =>
      move(async ({ document, index }) => {
        if (!index) throw new Refusal("This is the document's first word.");
        await merge((await get("words", { document, offset: index - 1, limit: 1 })).words[0]);
      }),
    split: () =>
      move(async (word) => {
        const at = await askWhereToSplit(word);
        if (at) await edit(word, { action: "split", at });
      }),
    clitics: () =>
      move(async (word) => {
        const values = await askForClitics(word);
        if (values) await edit(word, values);
      }),

    /** Goes back to the word of the step that was undone or redone, so that it can be decided again. */
    retraced(direction) {
      list.chooseWord(wordOfStep.get(project.state.steps + (direction === "undo" ? 1 : 0)));
    },
  };
  const panel = new WordPanel(commands);
  useScope(usualScope);
  return { commands, panel };
}
