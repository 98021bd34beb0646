// Between the bar and the list on one side, and Thunderbird and the host on the other.

import { ask } from "./host.js";
import { openReply } from "./replying.js";

const LARGEST_MESSAGE = 50 * 2 ** 20; // wire.py allows for this much
const COUNT_EVERY = 15_000; // milliseconds
const BAR_SCRIPTS = ["parts.js", "writer.js", "bar.js"];

const styles = Promise.all(["base.css", "bar.css"].map(async (name) => (await fetch(name)).text()));
let countedAt;

async function rawOf(messageId) {
  const { size } = await messenger.messages.get(messageId);
  if (size > LARGEST_MESSAGE) throw new Error("this message has over 50 MB, so it was not read or checked");
  const file = await messenger.messages.getRaw(messageId, { data_format: "File" });
  const reader = new FileReader();
  await new Promise((onload, onerror) => Object.assign(reader, { onload, onerror }).readAsDataURL(file));
  return reader.result.slice(reader.result.indexOf(",") + 1);
}

/** How the host is told which message is meant. */
const named = async ({ account, id, messageId }) => (id ? { account, id } : { raw: await rawOf(messageId) });

async function inbox() {
  const listed = await ask("inbox");
  messenger.action.setBadgeText({ text: `${listed.total || ""}${listed.is_failing ? "!" : ""}` });
  return listed;
}

/** Keep the number on the toolbar button true. The list is only made again if something has changed. */
async function count() {
  try {
    const revision = await ask("revision");
    if (revision !== countedAt) await inbox();
    countedAt = revision;
  } catch {
    countedAt = undefined;
    messenger.action.setBadgeText({ text: "!" }); // The list gives the reason.
  }
}

/** Call `visit` with the id of each tab that may show a message. It fails in those that show none. */
async function inEachTab(visit) {
  const tabs = await messenger.tabs.query({ type: ["mail", "messageDisplay"] });
  await Promise.allSettled(tabs.map(({ id }) => visit(id)));
}

async function control(job, { about, ...fields }) {
  await ask(job, { ...(await named(about)), ...fields });
  count();
  if (!about.messageId) inEachTab((id) => messenger.tabs.sendMessage(id, "changed"));
}

// What the bar and the list can ask for. `about` is a bar's or a row's own record.
const JOBS = {
  styles: async () => (await styles).join("\n"),
  inbox,
  done: (fields) => control("done", fields),
  snooze: (fields) => control("snooze", fields),

  async read(_, tab) {
    const { messages } = await messenger.messageDisplay.getDisplayedMessages(tab.id);
    if (messages.length !== 1) return null;
    const messageId = messages[0].id;
    return { ...(await ask("read", { raw: await rawOf(messageId) })), messageId };
  },

  /** `suggestion` is given where the text is one, and is then learned. A text that `isLetter` has its greeting. */
  async reply({ about, text, suggestion, isLetter, toAll }) {
    const [message, name] = await Promise.all([messenger.messages.get(about.messageId), named(about)]);
    await openReply(message, about.written_to, isLetter ? text : await ask("letter", { ...name, text }), toAll);
    if (suggestion && about.has_home) await ask("choose", { ...name, ...suggestion });
  },

  async open({ about }) {
    const query = { headerMessageId: about.message_id };
    const { messages } = about.message_id ? await messenger.messages.query(query) : { messages: [] };
    if (!messages.length) throw new Error(`Thunderbird does not have this message; answer it with \`awkwardly reply ${about.id}\``);
    const inInbox = messages.find(({ folder }) => folder?.specialUse?.includes("inbox"));
    await messenger.messageDisplay.open({ messageId: (inInbox ?? messages[0]).id });
  },
};

// An error that is thrown here would reach the asker without its text.
messenger.runtime.onMessage.addListener(({ job, ...fields }, { tab }) =>
  JOBS[job](fields, tab).then((result) => ({ result }), (error) => ({ error: error.message })));

// A draft comes in pieces, so it has a port of its own. That closes when the user leaves the message.
messenger.runtime.onConnect.addListener((port) => {
  const stopper = new AbortController();
  let post = (news) => port.postMessage(news);
  port.onDisconnect.addListener(() => {
    post = () => {};
    stopper.abort();
  });
  port.onMessage.addListener(async ({ about, text, stop }) => {
    if (stop) return stopper.abort();
    try {
      const options = { onPiece: (piece) => post({ piece }), signal: stopper.signal };
      post({ result: await ask("write", { ...(await named(about)), text }, options) });
    } catch (error) {
      post({ error: error.message });
    }
  });
});

// Without a listener, Thunderbird would not run this file when it starts.
messenger.runtime.onStartup.addListener(() => {});

async function start() {
  // This file runs anew each time that Thunderbird wakes the add-on.
  await messenger.scripting.messageDisplay.unregisterScripts();
  await messenger.scripting.messageDisplay.registerScripts([{ id: "bar", js: BAR_SCRIPTS, runAt: "document_end" }]);
  await inEachTab((tabId) => messenger.scripting.executeScript({ target: { tabId }, files: BAR_SCRIPTS }));
}

start();
count();
setInterval(count, COUNT_EVERY);
