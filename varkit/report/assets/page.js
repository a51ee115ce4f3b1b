"use strict";

// A printed page cannot be unfolded.
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((part) => (part.open = true)));

for (const link of document.querySelectorAll("a[data-svg]")) {
  link.addEventListener("click", () => {
    const svg = new XMLSerializer().serializeToString(link.closest("figure").querySelector("svg"));
    link.href = "data:image/svg+xml;charset=utf-8," + encodeURIComponent(svg);
  });
}

// Phones hide their scroll bars.
const wide = new ResizeObserver((parts) => {
  for (const { target } of parts) target.parentNode.classList.toggle("cut", target.scrollWidth > target.clientWidth + 2);
});
document.querySelectorAll(".scrolls").forEach((part) => wide.observe(part));

const panel = document.getElementById("attested");
if (panel) showAttestations(panel, JSON.parse(document.getElementById("attestations").textContent));

function add(parent, name, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(name), { textContent: text, className }));
}

function showAttestations(panel, { fields, sites }) {
  const MOST_ROWS = 8;
  const spreads = Object.entries(fields).map(([name, field]) => [name, field.texts, new Map(field.spellings)]);
  spreads.sort(([a], [b]) => (a === "date") - (b === "date"));
  const map = panel.querySelector(".map svg");
  const dots = map?.appendChild(document.createElementNS(map.namespaceURI, "g"));

  function drawDots(rows) {
    const positions = new Map(sites);
    dots.replaceChildren();
    for (const { value, count, texts } of rows.filter((row) => positions.has(row.value))) {
      const [x, y] = positions.get(value);
      const dot = dots.appendChild(document.createElementNS(map.namespaceURI, "circle"));
      const radius = count ? 2.5 + 10 * Math.sqrt(count / (texts + 2)) : 1.8;
      const shape = { cx: x, cy: map.viewBox.baseVal.height - y, r: radius, class: count ? "has" : "lacks" };
      for (const [key, setting] of Object.entries(shape)) dot.setAttribute(key, setting);
      dot.appendChild(document.createElementNS(map.namespaceURI, "title")).textContent = `${value}: ${count} of ${texts}`;
    }
  }

  function drawBars(name, rows, bars) {
    const found = rows.filter((row) => row.count).sort((a, b) => b.count / (b.texts + 2) - a.count / (a.texts + 2));
    if (!found.length) return;
    const list = add(add(bars, "div"), "table");
    add(list, "caption", `Training texts that have it, by ${name === "date" ? "period" : name}`);
    for (const { value, count, texts } of name === "date" ? rows : found.slice(0, MOST_ROWS)) {
      const row = add(list, "tr");
      add(row, "td", value);
      add(add(row, "td", "", "bar"), "i").style.width = `${texts && (100 * count) / texts}%`;
      add(row, "td", `${count} of ${texts}`, "number");
    }
    if (name !== "date" && found.length > MOST_ROWS) add(add(list, "tr"), "td", `and ${found.length - MOST_ROWS} more`);
  }

  function choose(word) {
    const form = word.dataset.form;
    const reading = word.closest(".reading");
    for (const other of document.querySelectorAll(".chosen")) other.classList.remove("chosen");
    for (const same of reading.querySelectorAll("[data-form]")) same.classList.toggle("chosen", same.dataset.form === form);
    panel.querySelector("h3").textContent = form;
    const bars = panel.querySelector(".bars");
    bars.replaceChildren();
    for (const [name, values, spellings] of spreads) {
      const counts = new Map(spellings.get(form));
      const rows = values.map(([value, texts], number) => ({ value, texts, count: counts.get(number) ?? 0 }));
      if (name === "place" && dots) drawDots(rows);
      drawBars(name, rows, bars);
    }
    if (!bars.children.length) add(bars, "p", "No labelled training text has this spelling.");
    reading.append(panel);
    panel.hidden = false;
  }

  function pick(event) {
    const word = event.target.closest("[data-form]");
    if (!word || (event.type === "keydown" && event.key !== "Enter" && event.key !== " ")) return;
    event.preventDefault();
    choose(word);
  }

  document.body.classList.add("choosable");
  addEventListener("click", pick);
  addEventListener("keydown", pick);
  panel.querySelector("button").addEventListener("click", () => (panel.hidden = true));
  const first = document.querySelector(".text [role=button]");
  if (first && matchMedia("(min-width: 801px)").matches) choose(first);
}
