// The part of the address after #, which names a view and what it shows.

import { queryString } from "./api.js";

export const address = (view, values = {}) => `#/${view}${queryString(values)}`;
export const addressInText = (word) => address("text", { document: word.document, at: word.index });

export function here() {
  const [, view, query] = location.hash.match(/^#\/(\w*)\??(.*)/) ?? [];
  return { view: view || "documents", values: Object.fromEntries(new URLSearchParams(query)) };
}

/** Going to the address that is open shows it afresh. */
export function go(target) {
  if (target === location.hash) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = target;
}

let pending;

/** So that reload and Back return to the same word. Browsers limit how often an address may be rewritten. */
export function keepPlace(at) {
  const { view, values } = here();
  const opened = location.hash;
  const rewrite = () => location.hash === opened && history.replaceState(null, "", address(view, { ...values, at }));
  clearTimeout(pending);
  pending = setTimeout(rewrite, 120);
}
