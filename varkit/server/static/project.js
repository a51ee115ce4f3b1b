// The project as this tab last saw it, and the order in which the editor's commands are carried out.

import { get, send } from "./api.js";
import { clearWarning, interrupt, say, warn } from "./notices.js";

export const project = { state: null, onChange: async () => {} };

/** Takes the state that a change returned, or else asks for it, and brings the page up to date. */
export async function changed(state) {
  project.state = state ?? (await get("project"));
  await project.onChange();
}

let lastTurn = Promise.resolve();
let waiting = 0;
let failures = 0;

/** Commands run one after another, so that each acts on what the one before has left, however fast they come.
 * After a failure those that wait are dropped, since they were meant for another word. */
export function inTurn(command, { evenAfterFailure = false } = {}) {
  const failuresBefore = failures;
  document.body.classList.toggle("busy", ++waiting > 0);
  lastTurn = lastTurn.then(async () => {
    try {
      if (failures === failuresBefore || evenAfterFailure) await command();
    } catch (error) {
      if (error.isConflict) await changed().catch(() => {});
      failures++;
      const dropped = waiting > 1 ? " The keys that you pressed after that were not carried out." : "";
      if (error.isConflict || dropped) interrupt(error, dropped);
      else warn(error);
    }
    document.body.classList.toggle("busy", --waiting > 0);
  });
}

export const turnsDone = () => lastTurn;

/** Makes a change that is one step in the log, and says what it was. */
export async function takeStep(method, path, body) {
  const state = await send(method, path, body);
  clearWarning();
  await changed(state);
  say(`Saved: ${state.undo}`);
}

/** `direction` is "undo" or "redo". */
export async function retrace(direction) {
  const { revision, [direction]: label } = project.state;
  if (label === null) return say(`There is nothing to ${direction}.`);
  const state = await send("POST", direction, { revision });
  clearWarning();
  await changed(state);
  say(`${direction === "undo" ? "Undone" : "Redone"}: ${label}`);
}
