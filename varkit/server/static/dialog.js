// A question in a modal dialog.

import { button, el, newId, submit } from "./dom.js";

/** Resolves to the fields' values as FormData, or to null if it was cancelled. `confirm` is a label or a button;
 * without it there is only something to read. */
export function ask(title, content, confirm, style) {
  const id = newId();
  const close = button(confirm ? "Cancel" : "Close", () => finish(null), { autofocus: !confirm });
  const buttons = el("div.row.end", close, typeof confirm === "string" ? submit(confirm) : confirm);
  const form = el("form.stack", el("h2", { id }, title), content, buttons);
  const dialog = el("dialog", { "aria-labelledby": id, class: style }, form);
  let resolve;

  function finish(answer) {
    dialog.close();
    dialog.remove();
    resolve(answer);
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    finish(new FormData(form));
  });
  dialog.addEventListener("close", () => finish(null));
  document.body.appendChild(dialog).showModal();
  dialog.scrollTop = 0;
  return new Promise((given) => (resolve = given));
}
