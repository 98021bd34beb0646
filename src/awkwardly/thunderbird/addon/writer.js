// The part of the bar in which the user's own language model writes a draft.

/** `open` is the bar's button that opens a reply with the text of the element `draft`. */
function writer(bar, draft, open) {
  const instruction = h("input", {
    type: "text",
    maxLength: 2000,
    ariaLabel: "What the reply should say",
    placeholder: "Or say what to write: yes, but not before Thursday",
  });
  const go = h("button.plain.write", { type: "button", title: `With ${bar.model}` }, "Write");
  const note = h("p.muted.note", { role: "status" });
  let port;
  open.hidden = true;

  function remarks({ gaps, finished }) {
    if (!finished) return "This draft is not finished.";
    return gaps.length ? "Fill in the gaps, such as [date?], where the model made something up." : "Read it before you send it.";
  }

  function end(words) {
    port.disconnect();
    port = undefined;
    go.textContent = "Write";
    open.hidden = !draft.textContent;
    note.replaceChildren(...sentence(words));
  }

  function start() {
    draft.replaceChildren();
    open.hidden = true;
    go.textContent = "Stop";
    note.textContent = `${bar.model} is writing…`;
    port = messenger.runtime.connect();
    port.onMessage.addListener(({ piece, result, error }) => {
      if (result || error) end(error ?? remarks(result));
      else draft.append(piece);
    });
    port.postMessage({ about: bar, text: instruction.value });
  }

  go.addEventListener("click", () => (port ? port.postMessage({ stop: true }) : start()));
  instruction.addEventListener("keydown", ({ key, isComposing }) => {
    if (key === "Enter" && !isComposing && !port) start();
  });
  return h("div.writer", {}, h("div.row", {}, instruction, go), draft, h("div.row", {}, open, note));
}
