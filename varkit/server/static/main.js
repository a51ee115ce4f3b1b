// Shows the view that the address names, and runs what is common to all views.

import { here } from "./address.js";
import { get } from "./api.js";
import { counted, el, fill, heading } from "./dom.js";
import { showKeys } from "./help.js";
import { clearWarning, warn } from "./notices.js";
import { inTurn, project, retrace, turnsDone } from "./project.js";
import { charterView } from "./views/charter.js";
import { documentsView } from "./views/documents.js";
import { queueView, variantsView } from "./views/groups.js";
import { historyView } from "./views/history.js";
import { modelsView } from "./views/models.js";
import { matrixView, searchView } from "./views/search.js";
import { textView } from "./views/text.js";

// A view gives its `element`, and perhaps `refresh`, `focus` and `retraced`, which follows an undo or a redo.
const VIEWS = {
  documents: documentsView,
  text: textView,
  matrix: matrixView,
  queue: queueView,
  variants: variantsView,
  search: searchView,
  models: modelsView,
  history: historyView,
  charter: charterView,
};
const main = document.querySelector("main");
const part = (id) => document.getElementById(id);
let shown = {};
let visits = 0;

async function showView() {
  const visit = ++visits;
  await turnsDone();
  const { view, values } = here();
  const name = Object.hasOwn(VIEWS, view) ? view : "documents";
  let made;
  main.setAttribute("aria-busy", "true");
  try {
    project.state = await get("project");
    showState();
    made = await VIEWS[name](values);
    await made.refresh?.();
    clearWarning();
  } catch (error) {
    const back = el("a", { href: "#/documents" }, "Go to the documents");
    made = { element: el("div.sheet", heading("This cannot be shown"), el("p", back)) };
    warn(error);
  }
  if (visit !== visits) return;
  shown = made;
  fill(main, shown.element).removeAttribute("aria-busy");
  main.scrollTop = 0;
  document.title = `${main.querySelector("h1").textContent} – varkit`;
  for (const link of document.querySelectorAll("header nav a")) {
    link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  }
  focusView();
}

function focusView() {
  main.querySelector("h1")?.focus();
  shown.focus?.();
}

function showState() {
  const { name, misfits } = project.state;
  part("project-name").textContent = name;
  for (const direction of ["undo", "redo"]) {
    part(direction).disabled = project.state[direction] === null;
    part(direction).title = project.state[direction] ?? "";
  }
  part("misfits").hidden = !misfits;
  const verb = misfits === 1 ? "fits" : "fit";
  part("misfits").firstChild.textContent = `${counted(misfits, "decision")} no longer ${verb} the text.`;
}

function undoOrRedo(direction) {
  inTurn(async () => {
    await retrace(direction);
    shown.retraced?.(direction);
  });
}

function onKey(event) {
  const isTyping = event.target.matches("input[type=text], textarea");
  if (event.defaultPrevented || isTyping || document.querySelector("dialog")) return;
  const key = event.key.toLowerCase();
  const isCommand = (event.ctrlKey || event.metaKey) && !event.altKey;
  if (isCommand && key === "z") undoOrRedo(event.shiftKey ? "redo" : "undo");
  else if (isCommand && key === "y") undoOrRedo("redo");
  else if (key === "?") showKeys();
  else return;
  event.preventDefault();
}

project.onChange = async () => {
  showState();
  await shown.refresh?.();
};
part("skip").addEventListener("click", focusView);
for (const direction of ["undo", "redo"]) {
  part(direction).addEventListener("click", (event) => {
    if (event.detail) shown.focus?.(); // after the mouse, the keys belong to the words again
    undoOrRedo(direction);
  });
}
part("help").addEventListener("click", showKeys);
addEventListener("keydown", onKey);
addEventListener("hashchange", showView);
addEventListener("beforeunload", (event) => document.body.matches(".busy") && event.preventDefault());
showView();
