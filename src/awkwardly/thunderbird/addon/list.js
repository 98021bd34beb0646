// The toolbar button's list of what needs an answer.

const [heading, trouble, list, notes] = ["h1", ".trouble", "ul", "footer"].map((each) => document.querySelector(each));

const explaining = (work) => () => work().then(
  () => trouble.replaceChildren(),
  (error) => trouble.replaceChildren(...sentence(error.message)),
);

function row(about) {
  const open = explaining(async () => {
    await tell("open", { about });
    window.close();
  });
  // The row stays where it is, so that a slip can be undone.
  const toggle = explaining(async () => {
    await tell("done", { about, undo: item.classList.contains("put-away") });
    done.textContent = item.classList.toggle("put-away") ? "Undo" : "Done";
  });
  const done = h("button.plain.done", { onclick: toggle }, "Done");
  const item = h("li", {},
    h("button.open", { onclick: open },
      h("span.line", {},
        h("strong.cut", { dir: "auto" }, about.who),
        h("span.cut", { dir: "auto" }, about.subject || "(no subject)"),
        about.warnings.map((title) => h("span.tag.danger", { title }, "May be a scam")),
        about.due && dueTag(about.due),
        pressureTags(about)),
      about.address && h("span.cut.muted.address", {}, about.address),
      h("span.cut.muted", { dir: "auto" }, about.ask)),
    done);
  return item;
}

explaining(async () => {
  const { rows, total, notes: said } = await tell("inbox").finally(() => (heading.textContent = "Awkwardly"));
  heading.textContent = total > 1 ? `${total} need an answer` : `${total || "Nothing"} needs an answer`;
  if (rows.length < total) said.unshift(`These are the first ${rows.length}. \`awkwardly inbox\` shows all.`);
  list.replaceChildren(...rows.map(row));
  notes.replaceChildren(...said.map((each) => h("p", {}, sentence(each))));
})();
