// Telling the editor what was done, what went wrong and how far long work has come.

import { Refusal, get } from "./api.js";
import { button, el, fill } from "./dom.js";

const POLL_MS = 250;
const part = (id) => document.getElementById(id);

export const say = (message) => fill(part("said"), message);
export const clearWarning = () => fill(part("warning"));
const clearNotes = () => fill(part("notes"));

export function warn(error, more = "", close = clearWarning) {
  if (!(error instanceof Refusal)) reportError(error);
  const notice = el("div.notice.wrong", { tabindex: -1 }, el("p", error.message, more), button("Close", close));
  fill(part("warning"), notice);
  return notice;
}

/** A warning that takes the keys until it is closed, so that quick typing cannot run past it. */
export function interrupt(error, more) {
  const before = document.activeElement;
  const close = () => {
    clearWarning();
    before.focus();
  };
  const notice = warn(error, `${more} Press Esc to go on.`, close);
  notice.addEventListener("keydown", (event) => {
    event.stopPropagation();
    if (event.key === "Escape") close();
  });
  notice.focus();
}

/** For a handler whose failure needs no more than a message. */
export function reporting(work) {
  return async (...given) => {
    clearWarning();
    try {
      await work(...given);
    } catch (error) {
      warn(error);
    }
  };
}

/** Likewise, for long work that a second click must not start again. */
export function oneAtATime(work) {
  let running;
  return (...given) => (running ??= reporting(work)(...given).finally(() => (running = null)));
}

/** Shows `title` and a bar until `work` is done. `work` may call its argument with a job to move the bar. */
export async function withProgress(title, work) {
  const task = el("span.soft");
  const bar = el("progress", { "aria-label": title });
  const notice = part("jobs").appendChild(el("p.notice", el("b", title), bar, task));
  say(`${title}…`);
  try {
    return await work((job) => {
      task.textContent = job.task;
      if (job.total > 1) bar.value = job.done / job.total;
      else bar.removeAttribute("value");
    });
  } finally {
    notice.remove();
    say("");
  }
}

/** Follows the job that `start` gives, and returns its result. */
export function runJob(title, start) {
  return withProgress(title, async (advance) => {
    let job = await start();
    while (job.state === "running") {
      advance(job);
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      job = await get(`jobs/${job.id}`);
    }
    const notes = el(
      "ul",
      job.notes.map((note) => el("li", note)),
    );
    fill(part("notes"), job.notes.length > 0 && el("div.notice", notes, button("Close", clearNotes)));
    if (job.state !== "done") throw new Refusal(job.error, job.state === "conflict");
    return job.result;
  });
}
