// Requests to varkit's JSON API.

export class Refusal extends Error {
  constructor(message, isConflict = false) {
    super(message);
    this.isConflict = isConflict;
  }
}

/** Without the values that are empty. */
export function queryString(values) {
  const given = Object.entries(values).filter(([, value]) => value !== "" && value != null);
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

async function request(path, options) {
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new Refusal("varkit does not answer. Start varkit review again, and reload this page.");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Refusal(detail ?? `This failed unexpectedly (${response.status}).`, response.status === 409);
}

export async function get(path, values = {}) {
  return (await request(path + queryString(values))).json();
}

export async function send(method, path, body) {
  const content =
    body instanceof FormData
      ? { body }
      : { body: JSON.stringify(body), headers: { "content-type": "application/json" } };
  return (await request(path, { method, ...content })).json();
}

/** Fetched rather than linked to, so that a refusal is shown and not saved as a file. Returns the file's name. */
export async function saveFile(path, values = {}) {
  const response = await request(path + queryString(values));
  const link = document.createElement("a");
  link.download = decodeURIComponent(response.headers.get("content-disposition").split("''")[1]);
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  return link.download;
}
