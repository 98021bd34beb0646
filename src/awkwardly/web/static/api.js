// Calls to the server. The token is not a cookie, which every other port of this host would be sent.

export class Refused extends Error {}

// A token from a link or the form. It is stored only once the server has taken it, so an old link locks no other tab.
let offered = "";
const token = () => offered || localStorage.getItem("token") || "";

export function offerToken(text) {
  offered = text.replace(/[^!-~]/g, "?"); // a header holds nothing else
}

/** Take a token out of the link, and so out of sight and out of bookmarks. */
export function takeTokenFromLink() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given === null) return;
  offerToken(given);
  history.replaceState(null, "", location.pathname);
}

export let wasTokenRefused = false; // It may be so before the rest of the page has loaded.

export const hasToken = () => Boolean(token());

async function call(path, query, options = {}) {
  const tried = token();
  const headers = { Authorization: `Bearer ${tried}`, "Content-Type": "application/json" };
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  const response = await fetch(`api/v1/${path}?${given}`, { ...options, headers }).catch(() => {
    throw new Refused("the server cannot be reached; check that `awkwardly serve` is running");
  });
  const wasOffered = tried && tried === offered;
  if (wasOffered) offered = "";
  if (response.status === 401) {
    if (tried === localStorage.getItem("token")) localStorage.removeItem("token");
    if (hasToken()) return call(path, query, options);
    wasTokenRefused ||= Boolean(tried);
    if (tried) dispatchEvent(new Event("locked"));
  } else if (wasOffered) localStorage.setItem("token", tried);
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw Object.assign(new Refused(detail ?? "the server failed; its terminal says why"), { isGone: response.status === 404 });
}

export const get = async (path, query = {}) => (await call(path, query)).json();

export const post = (path, body, query = {}, options = {}) =>
  call(path, query, { ...options, method: "POST", body: JSON.stringify(body) });

/** A call about one row of a list. */
export const postAbout = ({ id, account }, path, body, options) => post(path, { id, ...body }, { account }, options);

/** The records of a response in JSON Lines, as they arrive. */
export async function* linesOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  while (true) {
    const { done, value } = await reader.read().catch(() => {
      throw new Refused("the server broke off; check that `awkwardly serve` is running");
    });
    if (done) return;
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

/** What the server said. Any other error is a fault of the page, and is thrown on. */
export function reasonOf(error) {
  if (!(error instanceof Refused)) throw error;
  return error.message;
}
