"""Whole drafts for real questions: from `write`, and from the same model given the bare message.

    python benchmarks/writing.py questions MAILDIR                  # the questions and their real answers
    python benchmarks/writing.py drafts MAILDIR URL MODEL [--trial] # both drafts for each, as JSON Lines
    python benchmarks/writing.py count                              # the figures, from the labels

MAILDIR is the Enron corpus. writing.tsv has, for each question, notes that give the gist of the real answer, and
the labels of the last run. A model wrote both. The questions marked as trial served to improve the prompt,
and are not counted. Before each question, only the mail that is older than it has been learned.
"""

import argparse
import csv
import json
import random
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from awkwardly import Assistant
from awkwardly.mail.parse import parse_message
from awkwardly.mail.signoff import split_courtesies
from awkwardly.records import as_json
from awkwardly.settings import LanguageModel
from awkwardly.writing.server import Completion

MAILBOXES = ("corman-s", "geaccone-t", "presto-k", "watson-k", "dasovich-j")
EACH, TRIAL = 6, 4  # questions from each mailbox; further ones for trying the prompt
MAX_TOKENS = 100
TABLE = Path(__file__).with_suffix(".tsv")
BARE = "From: {name}\nSubject: {subject}\n\n{text}\n\nWrite a short reply to this email. My notes: {notes}"


def core(text):
    return " ".join(split_courtesies(text)[1].split())


def answered_questions(mailbox):
    """Short messages with a question mark, from the later half, whose real answer says more than a stock reply."""
    with TemporaryDirectory() as home, Assistant(home) as assistant:
        assistant.learn(mailbox)
        replied = [each.id for each in assistant.outcomes() if each.action == "reply"]
        for id in replied[len(replied) // 2 :]:
            question, thread = assistant.message(id), assistant.thread(id)
            later = thread[[each.id for each in thread].index(id) + 1 :]
            if not (later and later[0].sent and later[0].date.timestamp() > question.date):
                continue
            asked, answer = core(question.text), core(later[0].text)
            if "?" in asked and 8 <= len(asked.split()) <= 80 and 10 <= len(answer.split()) <= 70:
                yield {"id": question.message_id, "question": asked, "answer": answer}


def questions(maildir):
    for place, name in enumerate(MAILBOXES):
        found = sorted(answered_questions(maildir / name), key=lambda each: each["id"])
        for number, each in enumerate(random.Random(0).sample(found, EACH + (place < TRIAL))):
            print(json.dumps({"mailbox": name, "trial": number >= EACH} | each))


def table():
    with TABLE.open(encoding="utf-8") as lines:
        return list(csv.DictReader(lines, delimiter="\t"))


def in_their_time(mailbox, rows, settings):
    """Each row, with its question and an assistant that has learned the mail up to it."""
    mail = {path: parse_message(path.read_bytes()) for path in sorted(mailbox.rglob("*")) if path.is_file()}
    by_id = {message.message_id: message for message in mail.values()}
    with TemporaryDirectory() as folder:
        home, past = Path(folder), Path(folder, mailbox.name)
        (home / "config.toml").write_text(settings)
        with Assistant(home) as assistant:
            for row in sorted(rows, key=lambda row: by_id[row["id"]].date):
                question = by_id[row["id"]]
                for path in [path for path, each in mail.items() if (each.date or 0) <= question.date]:
                    copy = past / path.relative_to(mailbox)
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(path, copy)
                    del mail[path]
                assistant.learn(past)
                yield row, question, assistant


def drafts(maildir, url, model, trial):
    settings = f"[language_model]\nurl = '{url}'\nmodel = '{model}'\nmax_tokens = {MAX_TOKENS}\n"
    bare_prompts = {}
    for name in MAILBOXES:
        rows = [row for row in table() if row["mailbox"] == name and bool(row["trial"]) == trial]
        for row, question, assistant in in_their_time(maildir / name, rows, settings):
            written = assistant.write(row["id"], row["notes"]).finish()
            shown = {"id": row["id"], "way": "ours", "question": core(question.text), "notes": row["notes"]}
            print(json.dumps(shown | as_json(written)), flush=True)
            bare_prompts[row["id"]] = BARE.format(
                name=question.sender.name, subject=question.subject, text=question.text, notes=row["notes"]
            )
    for id, prompt in bare_prompts.items():  # last, so that the server can reuse the start of our prompt
        chat = [{"role": "user", "content": prompt}]
        text = "".join(Completion(LanguageModel(url, model, max_tokens=MAX_TOKENS), chat).pieces())
        print(json.dumps({"id": id, "way": "bare", "text": text}), flush=True)


def count():
    rows = [row for row in table() if not row["trial"]]
    for way in ("ours", "bare"):
        sendable, invents = (
            sum(row[f"{way}_{label}"] == "1" for row in rows) for label in ("sendable", "invents")
        )
        print(
            f"{way}: of {len(rows)}, {sendable} could be sent after light editing, and {invents} invent a fact"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    for command in (questions, drafts, count):
        options = commands.add_parser(command.__name__)
        options.set_defaults(command=command)
        if command is not count:
            options.add_argument("maildir", type=Path)
        if command is drafts:
            options.add_argument("url")
            options.add_argument("model")
            options.add_argument("--trial", action="store_true")
    arguments = vars(parser.parse_args())
    arguments.pop("command")(**arguments)
