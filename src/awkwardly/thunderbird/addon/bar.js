// The bar above an open message. It runs within the message's own document.

(async () => {
  if (globalThis.hasBar) return;
  globalThis.hasBar = true;

  const SNOOZES = { "3 hours": "For three hours", tomorrow: "Until tomorrow", "next week": "Until next week", reply: "Until somebody writes" };
  const TITLES = {
    needed: "Needs an answer",
    unneeded: "Needs no answer",
    closed: "Dealt with",
    encrypted: "This message is encrypted, so Awkwardly has not read it",
    done: "Marked as done",
    dismissed: "Dismissed",
    muted: "This sender is muted",
  };

  // Mail brings its own style sheets. They cannot reach into a shadow tree, nor paint over a popover,
  // so they cannot hide a warning. The popover takes no room, so its holder does that for it.
  const holder = h("div", {});
  const root = holder.attachShadow({ mode: "closed" });
  const [room, panel] = [h("div", {}), h("section", { popover: "manual", ariaLabel: "Awkwardly" })];
  const trouble = h("p.trouble", { role: "alert" });
  const toAll = h("input", { type: "checkbox" });
  let writing;
  root.append(h("style", {}, await tell("styles")), room, panel);
  new ResizeObserver(() => (room.style.height = `${panel.offsetHeight}px`)).observe(panel);

  function show(kind, ...content) {
    panel.className = kind;
    panel.replaceChildren(...content.filter(Boolean), trouble);
    if (holder.isConnected) return;
    document.documentElement.prepend(holder); // Outside the body, it is not selected or quoted with the mail.
    panel.showPopover();
  }

  /** A button that is off while its work runs, and says so if that fails. */
  function button(selector, label, work) {
    const element = h(`button.${selector}`, { type: "button" }, label);
    element.addEventListener("click", async () => {
      if (element.ariaDisabled) return;
      element.ariaDisabled = "true";
      trouble.replaceChildren();
      try {
        await work();
      } catch (error) {
        trouble.replaceChildren(...sentence(error.message));
      }
      element.ariaDisabled = null;
    });
    return element;
  }

  function title(bar) {
    if (bar.warnings.length) return "This may be a scam";
    if (bar.state === "unneeded" && bar.asks.length) return "Needs no answer, but asks";
    if (bar.state !== "snoozed") return TITLES[bar.state];
    const until = bar.until && new Date(bar.until).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    return `Snoozed until ${until ?? "somebody writes"}`;
  }

  function controls(bar) {
    const control = (selector, label, job, fields) =>
      button(`plain.${selector}`, label, async () => {
        await tell(job, { about: bar, ...fields });
        await refresh();
        panel.querySelector("header button")?.focus();
      });
    if (bar.state === "done" || bar.state === "snoozed") {
      return [control("undo", "Undo", bar.state === "done" ? "done" : "snooze", { undo: true })];
    }
    const isNotice = bar.state === "unneeded" && bar.asks.length && !bar.warnings.length;
    if (!bar.has_home || !(bar.state === "needed" || isNotice)) return [];
    const snoozes = Object.entries(SNOOZES).map(([text, label]) => control("when", label, "snooze", { text }));
    const snooze = button("plain.snooze", "Snooze…", () => {
      snooze.replaceWith(...snoozes);
      snoozes[0].focus();
    });
    return [control("done", "Done", "done"), snooze];
  }

  function replies(bar) {
    const reply = (text, suggestion) => () => tell("reply", { about: bar, text, suggestion, toAll: toAll.checked });
    const before = bar.answered_before;
    const buttons = [
      ...bar.suggestions.map((each) => button("reply", each.text, reply(each.text, each))),
      bar.each_question && button("plain.questions", "Answer each question", reply(bar.each_question)),
      before && button("plain.before", `As you answered before: ${before.text}`, reply(before.text)),
    ].filter(Boolean);
    return h("div.replies", { role: "group", ariaLabel: "Suggested replies" },
      buttons,
      !buttons.length && bar.silent_because && h("p.muted", {}, `No suggestions: ${bar.silent_because}.`),
      bar.has_others && (buttons.length || bar.model) && h("label.muted", {}, toAll, "Reply to all"));
  }

  /** It is made once, so that drawing the bar again loses no draft. */
  function writerFor(bar) {
    const draft = h("p.draft", { dir: "auto" });
    const open = () => tell("reply", { about: bar, text: draft.textContent, isLetter: true, toAll: toAll.checked });
    return (writing ??= writer(bar, draft, button("plain.open", "Open as a reply", open)));
  }

  function draw(bar) {
    const isOpen = bar.state === "needed" || bar.state === "unneeded";
    const hasOffers = bar.suggestions.length || bar.model;
    const isQuiet = !bar.asks.length && (bar.state === "closed" || (bar.state === "unneeded" && !hasOffers));
    if (!bar.warnings.length && (isQuiet || bar.state === "own")) return holder.remove();
    const head = h("header", {}, h("strong", {}, title(bar)), isOpen && pressureTags(bar), h("span.controls", {}, controls(bar)));
    if (bar.warnings.length) return show("warned", head, h("ul", {}, bar.warnings.map((each) => h("li", {}, sentence(each)))));
    if (!isOpen) return show("closed", head);
    const asks = bar.asks.map(({ text, due }) => h("li", {}, h("q", { dir: "auto" }, text), due && dueTag(due)));
    show(bar.state, head, asks.length && h("ul.asks", {}, asks), replies(bar), bar.model && writerFor(bar));
  }

  async function refresh() {
    try {
      const bar = await tell("read");
      if (bar) draw(bar);
    } catch (error) {
      const again = h("span.controls", {}, button("plain.again", "Try again", refresh));
      show("closed", h("header", {}, h("span", {}, h("strong", {}, "Awkwardly: "), sentence(error.message)), again));
    }
  }

  messenger.runtime.onMessage.addListener(() => void refresh()); // The toolbar's list has changed something.
  await refresh();
})();
