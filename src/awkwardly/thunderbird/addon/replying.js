// Opening Thunderbird's own reply, with a text in it. Only the user can send it.

const withoutTag = (address) => address.toLowerCase().replace(/\+[^@]*@/, "@");

/** Left to itself, `beginReply` answers from the default account, wherever the message came to. */
async function identityFor(message, writtenTo) {
  const all = await messenger.identities.list();
  const accountId = message.folder?.accountId;
  const near = all.filter((identity) => identity.accountId === accountId);
  for (const identities of [near, all]) {
    for (const form of [(address) => address.toLowerCase(), withoutTag]) {
      for (const address of writtenTo) {
        const found = identities.find(({ email }) => form(email) === form(address));
        if (found) return found;
      }
    }
  }
  return accountId && messenger.identities.getDefault(accountId);
}

/** It is typed at the caret, so it stays text, and the user's settings for quotes and signatures hold. */
function type(text) {
  return document.execCommand("insertText", false, text);
}

export async function openReply(message, writtenTo, text, toAll) {
  if (message.external) throw new Error("Thunderbird lets no add-on answer a file or an attachment; copy it to a folder first");
  const identity = await identityFor(message, writtenTo);
  const details = identity ? { identityId: identity.id } : {};
  const tab = await messenger.compose.beginReply(message.id, toAll ? "replyToAll" : "replyToSender", details);
  const [typed] = await messenger.scripting.executeScript({ target: { tabId: tab.id }, func: type, args: [text] });
  if (!typed?.result) throw new Error("the reply is open, but its text could not be put in");
}
