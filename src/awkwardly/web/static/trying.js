// The try-it box: any text, judged as it is typed.

import { post, reasonOf } from "./api.js";
import { $, announce, fill, h } from "./dom.js";
import { marked, offers, owedIn, sentence, verdict } from "./parts.js";
import { toast } from "./toast.js";

const QUIET_MS = 1000; // a screen reader speaks once the typing rests
let isAsking = false;
let speaking;

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    toast("Copied");
  } catch {
    toast("This browser does not let the page copy");
  }
}

const explained = async (message) => (await post("explain", message)).json();

const judgement = (result) => [
  verdict({ ...result.verdict, due: result.verdict.asks.find((each) => each.due)?.due }, "of an answer"),
  result.text && h("div.card", {}, h("div.text", { dir: "auto" }, marked(result.text, owedIn(result.verdict)))),
  ...offers(result, copy),
];

async function judged(raw) {
  if (!raw.trim()) return [];
  try {
    const result = await explained({ raw: raw.toWellFormed() });
    if (!result.forwarded) return judgement(result);
    const { forwarded: text, forwarded_from: from } = result; // Without its sender, a lookalike would get no warning.
    const forwarded = judgement(await explained(from ? { raw: `From: ${from}\n\n${text}` } : { text }));
    return [...(result.text ? judgement(result) : []), h("h2", {}, "The forwarded message"), ...forwarded];
  } catch (error) {
    return [h("p.muted", { role: "alert" }, sentence(reasonOf(error)))];
  }
}

/** One question at a time, and then again if more was typed: no delay, and no answers out of order. */
async function judge() {
  const raw = $("try-text").value;
  $("examples").hidden = Boolean(raw.trim());
  if (isAsking) return;
  isAsking = true;
  fill($("try-result"), await judged(raw).finally(() => (isAsking = false)));
  clearTimeout(speaking);
  speaking = setTimeout(() => announce($("try-result").querySelector(".banner p")?.textContent ?? ""), QUIET_MS);
  if ($("try-text").value !== raw) judge();
}

$("try-text").addEventListener("input", judge);
for (const example of $("examples").children) {
  example.addEventListener("click", () => {
    $("try-text").value = example.textContent;
    $("try-text").focus();
    judge();
  });
}
