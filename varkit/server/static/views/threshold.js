// The slider for how sure the normaliser must be to change a word, which shows what a setting would do.

import { get } from "../api.js";
import { counted, el, fill, form, newId, number, submit } from "../dom.js";
import { inTurn, takeStep } from "../project.js";

export function thresholdSlider() {
  const slider = el("input", { type: "range", id: newId(), min: 0, max: 100, oninput: showEffect });
  const [setting, effect, apply] = [el("b.number"), el("p"), submit("Apply")];
  let curve;

  function showEffect() {
    const [tried, present] = [slider.valueAsNumber, Math.round(curve.threshold * 100)];
    const more = curve.changed[tried] - curve.changed[present];
    const difference = more ? ` (${number(Math.abs(more))} ${more > 0 ? "more" : "fewer"} than now)` : "";
    const wrong = number(Math.round(curve.wrong[tried]));
    fill(setting, `${tried}%`);
    fill(effect, `Changes ${counted(curve.changed[tried], "open word")}${difference}, about ${wrong} of them wrongly.`);
    slider.setAttribute("aria-valuetext", `${tried}%. ${effect.textContent}`);
    apply.disabled = tried === present;
  }

  async function refresh() {
    const before = curve?.threshold;
    curve = await get("threshold");
    if (curve.threshold !== before) slider.value = Math.round(curve.threshold * 100);
    showEffect();
  }

  function save() {
    const threshold = slider.valueAsNumber / 100;
    slider.focus();
    inTurn(() => takeStep("PUT", "threshold", { threshold }));
  }

  const label = el("label", { for: slider.id }, "Threshold");
  return { element: form("form.threshold", save, label, slider, setting, effect, apply), refresh };
}
