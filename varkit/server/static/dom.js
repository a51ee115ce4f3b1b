// Building the page. A string only ever becomes a text node or an attribute, so no data can become markup.

/** `el("p.soft", { onclick }, "text")`. Attributes and children that are false, null or undefined are left out. */
export function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(key.slice(2), value);
    else if (isGiven(value)) element.setAttribute(key, value === true ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  return children.length ? fill(element, children) : element;
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isGiven));
  return element;
}

const isGiven = (value) => value !== false && value != null;

let ids = 0;
export const newId = () => `id-${++ids}`;

export const button = (label, onclick, attributes) => el("button", { type: "button", onclick, ...attributes }, label);
export const submit = (label) => el("button.primary", label);
export const heading = (text) => el("h1", { tabindex: -1 }, text);
export const keyCap = (key) => el("kbd", { "aria-hidden": "true" }, key);
export const input = (attributes) =>
  el("input", { type: "text", autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });

export function field(label, control, hint) {
  control.id ||= newId();
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return el(
    "div.field",
    el("label", { for: control.id }, label),
    control,
    hint && el("small", { id: `${control.id}-hint` }, hint),
  );
}

/** `options` are pairs of a value and its label. */
export function select(options, chosen, attributes = {}) {
  return el(
    "select",
    attributes,
    options.map(([value, label]) => el("option", { value, selected: value === chosen }, label)),
  );
}

/** Radio buttons in a row. `choose` ticks one without calling `onchange`. */
export function switches(label, options, onchange) {
  const name = newId();
  const radios = options.map(([value]) => el("input", { type: "radio", name, value, onchange: () => onchange(value) }));
  const labels = options.map(([, text, title], n) => el("label", { title }, radios[n], text));
  return {
    element: el("div.switches", { role: "radiogroup", "aria-label": label }, labels),
    choose: (value) => radios.forEach((radio) => (radio.checked = radio.value === value)),
  };
}

export function form(name, onsubmit, ...children) {
  const element = el(name, ...children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    onsubmit(Object.fromEntries(new FormData(element)));
  });
  return element;
}

/** A column has a `title`, a `cell(item, place)` and perhaps a `style`, which is a class. */
export function table(label, columns, items) {
  const titles = columns.map(({ title, style }) => el("th", { scope: "col", class: style }, title));
  const row = (item, n) =>
    el(
      "tr",
      columns.map(({ cell, style }) => el("td", { class: style }, cell(item, n))),
    );
  return el("table", { "aria-label": label }, el("thead", el("tr", titles)), el("tbody", items.map(row)));
}

/** "1–100 of 250", between buttons that call `turn` with -1 or 1. */
export function pager(turn) {
  const back = button("‹", () => turn(-1), { "aria-label": "Previous page" });
  const on = button("›", () => turn(1), { "aria-label": "Next page" });
  const range = el("span");
  const element = el("div.pager", { hidden: true }, back, range, on);
  const show = (offset, shown, total) => {
    range.textContent = `${number(offset + 1)}–${number(offset + shown)} of ${number(total)}`;
    back.disabled = offset === 0;
    on.disabled = offset + shown >= total;
    element.hidden = back.disabled && on.disabled;
  };
  return { element, show };
}

const numbers = new Intl.NumberFormat("en-GB", { maximumFractionDigits: 1 });
export const number = (value) => numbers.format(value);
export const percent = (share) => `${Math.round(share * 100)}%`;
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
