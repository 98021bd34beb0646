// Calls to the server. The token is not a cookie, which every other port of this host would be sent.

export class Refused extends Error {}

export function keepToken(token) {
  localStorage.setItem("token", token.replace(/[^!-~]/g, "?")); // a header holds nothing else
}

/** Move a token from the link to the browser's storage, and so out of sight and out of bookmarks. */
export function takeTokenFromLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return;
  keepToken(token);
  history.replaceState(null, "", location.pathname);
}

export const hasToken = () => Boolean(localStorage.getItem("token"));

async function call(path, query, options = {}) {
  const headers = { Authorization: `Bearer ${localStorage.getItem("token")}`, "Content-Type": "application/json" };
  const response = await fetch(`api/v1/${path}?${new URLSearchParams(query)}`, { ...options, headers }).catch(() => {
    throw new Refused("the server cannot be reached; check that `awkwardly serve` is running");
  });
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event("locked"));
  const { detail } = await response.json().catch(() => ({}));
  throw new Refused(detail ?? "the server failed; its terminal says why");
}

export const get = async (path, query = {}) => (await call(path, query)).json();

export const post = (path, body, query = {}) => call(path, query, { method: "POST", body: JSON.stringify(body) });

/** A call about one row of a list. */
export const postAbout = ({ id, account }, path, body) => post(path, { id, ...body }, { account });
