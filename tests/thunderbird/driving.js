// What driving.py can do within Thunderbird's main window.

const { MailServices } = ChromeUtils.importESModule("resource:///modules/MailServices.sys.mjs");
const { AddonManager } = ChromeUtils.importESModule("resource://gre/modules/AddonManager.sys.mjs");
const main = Services.wm.getMostRecentWindow("mail:3pane");
const tabs = main.document.getElementById("tabmail");
const ID = "thunderbird@awkwardly.invalid";

async function until(condition) {
  while (!condition()) await new Promise((resolve) => main.setTimeout(resolve, 30));
  return condition();
}

const mailPane = () => tabs.currentAboutMessage?.getMessagePaneBrowser?.();
const extension = () => WebExtensionPolicy.getByID(ID).extension;

async function select(messageId) {
  tabs.closeOtherTabs(0);
  const panes = await until(() => tabs.currentAbout3Pane?.folderTree && tabs.currentAbout3Pane);
  await panes.hasDOMContentLoaded.promise;
  for (const { incomingServer } of MailServices.accounts.accounts) {
    const inbox = incomingServer.rootFolder.getChildNamed("Inbox");
    if (!inbox) continue;
    if (inbox.getTotalMessages(false) <= 0) {
      panes.displayFolder(inbox); // That makes its index.
      await until(() => inbox.getTotalMessages(false) > 0 && !inbox.locked);
    }
    const header = inbox.msgDatabase.getMsgHdrForMessageID(messageId);
    if (!header) continue;
    if (panes.gFolder !== inbox) panes.displayFolder(inbox);
    const place = () => panes.gDBView?.findIndexOfMsgHdr(header, true);
    await until(() => place() < 2 ** 31);
    panes.threadTree.selectedIndex = -1;
    await until(() => !tabs.currentAboutMessage?.gMessage);
    const before = mailPane()?.contentDocument;
    panes.threadTree.selectedIndex = place();
    await until(() => mailPane()?.contentDocument !== before && mailPane()?.currentURI.scheme === "mailbox");
    return;
  }
  throw new Error(`no inbox has ${messageId}`);
}

const listPane = () => main.document.querySelector(".webextension-popup-browser");

/** Call `job` with the elements of the "bar" or the "list" that match. The list is in another process. */
function within(part, selector, job, argument) {
  if (part === "bar") {
    const root = mailPane()?.contentDocument?.documentElement?.firstElementChild?.openOrClosedShadowRoot;
    return job([...(root?.querySelectorAll(selector) ?? [])], argument);
  }
  const messages = listPane()?.messageManager;
  if (!messages) return job([], argument);
  const name = `${Math.random()}`;
  const elements = `[...content.document.querySelectorAll(${JSON.stringify(selector)})]`;
  const script = `sendAsyncMessage("${name}", (${job})(${elements}, ${JSON.stringify(argument)}))`;
  return new Promise((resolve) => {
    messages.addMessageListener(name, ({ data }) => resolve(data));
    main.setTimeout(() => resolve(job([], argument)), 2000); // The list has closed, or changed its process.
    messages.loadFrameScript(`data:,${encodeURIComponent(script)}`, false);
  });
}

function texts(elements) {
  return elements.map((each) => each.value || each.textContent);
}

/** With the mouse, so that nothing happens where something covers the element. */
function click(elements, words) {
  const element = elements.find((each) => each.textContent.includes(words) && !each.ariaDisabled);
  if (!element) return false;
  const { x, y, width, height } = element.getBoundingClientRect();
  for (const type of ["mousedown", "mouseup"]) {
    element.ownerDocument.defaultView.synthesizeMouseEvent(type, x + width / 2, y + height / 2);
  }
  return true;
}

function type(keys) {
  const keyboard = Cc["@mozilla.org/text-input-processor;1"].createInstance(Ci.nsITextInputProcessor);
  keyboard.beginInputTransactionForTests(main);
  for (const key of keys) {
    const keyCode = { Enter: 13, Delete: 46, Backspace: 8 }[key] ?? key.toUpperCase().charCodeAt(0);
    const event = new main.KeyboardEvent("", { key, keyCode });
    keyboard.keydown(event);
    keyboard.keyup(event);
  }
}

const toolbarButton = () => main.document.querySelector(`.unified-toolbar [extension="${ID}"]`);

async function install(path) {
  const file = Cc["@mozilla.org/file/local;1"].createInstance(Ci.nsIFile);
  file.initWithPath(path);
  await (await AddonManager.getInstallForFile(file)).install();
  await until(() => WebExtensionPolicy.getByID(ID)?.extension?.backgroundState === "running");
  return extension().warnings;
}

async function restartAddon() {
  const addon = await AddonManager.getAddonByID(ID);
  await addon.disable();
  await addon.enable();
}

async function useTheme(name) {
  await (await AddonManager.getAddonByID(`thunderbird-compact-${name}@mozilla.org`)).enable();
}

function replyWith(words) {
  const window = Services.wm.getMostRecentWindow("msgcompose");
  const editor = window?.composeEditorReady && window.GetCurrentEditor();
  const text = editor && editor.outputToString("text/plain", Ci.nsIDocumentEncoder.OutputFormatted);
  if (!text || !text.includes(words)) return null;
  const { to, cc, subject, references } = window.GetComposeDetails();
  const tags = [...editor.document.body.querySelectorAll("*")].map((each) => each.localName);
  return { text, tags, to, cc, subject, references, from: window.gCurrentIdentity.email, html: window.IsHTMLEditor() };
}

async function closeReply() {
  const window = Services.wm.getMostRecentWindow("msgcompose");
  window.gContentChanged = window.gMsgCompose.bodyModified = false;
  window.close();
  await until(() => !Services.wm.getMostRecentWindow("msgcompose"));
}
