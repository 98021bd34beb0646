from dataclasses import replace
from email import message_from_bytes, policy
from email.message import EmailMessage

import pytest

from awkwardly import Assistant
from awkwardly.encoder.language import LANGUAGES, language_of, language_of_message
from awkwardly.encoder.reading import read
from awkwardly.errors import InputError
from awkwardly.mail.exchange import Exchange
from awkwardly.mail.message import Address, Message, Quote
from awkwardly.mail.parse import parse_message
from awkwardly.replies import suggest as suggesting
from awkwardly.replies.answered import answered_before
from awkwardly.replies.letters import FORMS, Manner, form_shown, manner_for
from awkwardly.replies.reply_set import REGISTER_OF_FORM, load_reply_set
from awkwardly.replies.voice import Voice, learn_voice

OTHERS = sorted(path.name for path in LANGUAGES.iterdir() if path.is_dir() and path.name != "en")
UWE, NORA = Address("uwe@example.org", "Uwe Brandt"), Address("nora@example.com", "Nora Quist")


def reading_of(text, intent):
    """A reading for which one intent fits, and nothing else."""
    known, act = read(Message(text="Can you send the report?")), load_reply_set()[intent].act
    acts = {each: float(each == act) for each in known.sensible}
    intents = {each: float(each == intent) for each in known.intents}
    return replace(
        known,
        text=text,
        language=language_of(text),
        formal=0.0,
        sensible=acts,
        likely=acts,
        intents=intents,
        options=(),
    )


def replies(text, intent, home=None, **more):
    found = suggesting.suggest(Message(text=text), reading_of(text, intent), load_reply_set(home), **more)
    return [each.text for each in found]


def mail(text, sender=UWE, to=NORA):
    made = EmailMessage()
    made["From"], made["To"] = (f"{each.name} <{each.email}>" for each in (sender, to))
    made["Subject"], made["Date"] = "Plan", "Mon, 21 Dec 2026 09:00:00 +0000"
    made.set_content(text)
    return made.as_bytes()


@pytest.mark.parametrize("language", OTHERS)
@pytest.mark.parametrize("form", FORMS)
def test_a_folder_words_every_act_and_nudge(language, form):
    assert Manner(language, form).phrase("english_name").istitle()
    for intents in load_reply_set().in_language(language).acts.values():
        assert intents[0].wordings[REGISTER_OF_FORM[form]]
    for key in ("nudge", "second_nudge", "nudge_with_ask", "second_nudge_with_ask"):
        text = Manner(language, form).phrase(key)
        assert language_of(text.format(date="", ask=""), language) == language
        assert form_shown(text, language) in (form, "")


@pytest.mark.parametrize(
    ("text", "intent", "expected"),
    [
        ("Kannst du mir den Vertrag schicken?", "will_send", ["Klar, schicke ich dir!"]),
        ("Können Sie mir den Vertrag schicken?", "will_send", ["Das schicke ich Ihnen gern zu."]),
        ("Tu as vu le film ?", "yes_echo", ["Oui !"]),
        ("資料を送っていただけますか。", "will_send", ["承知しました。後ほどお送りします。"]),
        (
            "¿Puedes el lunes o el martes?",
            "pick_time",
            ["¡El lunes me viene bien!", "¡El martes me viene bien!"],
        ),
        ("Kan du skicka mig avtalet imorgon, tack?", "will_send", []),
    ],
)
def test_replies_are_in_the_writers_language_and_form(text, intent, expected):
    assert replies(text, intent)[:2] == expected


def test_a_name_in_another_script_leaves_a_sentence_english():
    assert language_of("Could you book 東京駅のホテル for Friday?") == "en"
    assert language_of("Slack の招待を送ってください。") == "ja"


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (
            "? Thu, 4 Apr 2024 14:43:18 -0400\nEmanuele Bordano <ebordano at example.com> ?????:\n\nIt is a bug.",
            "en",
        ),
        ("Just use lsm: both <- lsmeans(model, c(temp, generation)); cld(lsm, both)", "en"),
        ("Kannst du morgen um 14:30:00 bei uns sein?", "de"),
    ],
)
def test_attributions_and_code_do_not_need_the_identifier(text, language, monkeypatch):
    monkeypatch.delattr("awkwardly.encoder.language._identified")
    assert language_of(text) == language


def test_a_signature_has_no_say_and_a_quote_settles_a_few_words():
    assert language_of("Can we meet?\n\nViele Grüße\nUwe\nDas ist die Firma, und sie ist nicht hier.") == "en"
    quote = Quote("Kannst du mir bitte den Vertrag schicken?")
    assert language_of_message(Message(text="Ok, super", quote=quote)) == "de"
    assert language_of_message(Message(text="Thanks!", quote=quote)) == "en"


def test_the_voice_is_kept_for_each_language_and_form():
    sent = [Message(text="Hallo Uwe,\n\nDanke schön! Du hast recht.\n\nLG\nNora", to=(UWE,))] * 2
    voice = Voice.from_json(learn_voice(sent, load_reply_set()).to_json())
    assert replies("Hier ist der Plan für dich.", "thanks", voice=voice) == ["Danke schön!"]
    assert replies("Hier ist der Plan für Sie.", "thanks", voice=voice) == ["Vielen Dank."]
    manner = manner_for("Können Sie kommen?", "de", voice.manners[UWE.email])
    assert voice.letter("Ja!", UWE, manner) == "Hallo Uwe,\n\nJa!\n\nLG\nNora"
    assert voice.letter("Yes!", UWE) == "Yes!"


def test_the_owners_file_holds_other_languages(tmp_path):
    (tmp_path / "replies.toml").write_text('[de.thanks]\nfamiliar = "Merci!"\n[haha]\nhidden = true\n')
    assert replies("Hier ist der Plan für dich.", "thanks", tmp_path) == ["Merci!"]
    assert replies("Hier ist der Plan für Sie.", "thanks", tmp_path) == ["Vielen Dank."]
    assert load_reply_set(tmp_path).in_language("de")["haha"].hidden
    (tmp_path / "replies.toml").write_text('[de.thanks]\nrude = "Ja ja."\n')
    with pytest.raises(InputError, match=r"\[de.thanks\]: unknown setting"):
        load_reply_set(tmp_path)


@pytest.mark.parametrize("language", OTHERS)
def test_a_draft_is_in_one_language_and_its_attribution_is_recognised(tmp_path, language):
    manner = Manner(language)
    with Assistant(tmp_path, me=NORA.email) as assistant:
        parent = mail(manner.phrase("second_nudge"))
        assert assistant.suggest(parent).language == language
        draft = assistant.draft(
            parent, load_reply_set().in_language(language)["will_do"].wordings["formal"][0]
        )
    whole = message_from_bytes(draft, policy=policy.default).get_content()
    assert whole.startswith(manner.phrase("greeting")) and "wrote" not in whole
    assert UWE.email in whole and UWE.email not in parse_message(draft).text


def test_earlier_mail_settles_a_few_words(tmp_path):
    with Assistant(tmp_path, me=NORA.email) as assistant:
        assistant.add(mail("Ich schicke dir morgen den Vertrag, wenn das für dich passt."))
        assert assistant.suggest(mail("Ok, super")).language == "de"


def test_a_past_answer_is_found_in_a_script_without_spaces():
    asked = Message(text="事務所の住所を教えていただけますか？")
    earlier = Message(text="あの、事務所の住所を教えていただけますか？"), Message(text="港区です。", date=1)
    assert (
        answered_before(asked, reading_of(asked.text, "will_send"), [Exchange(*earlier)])[0].text
        == "港区です。"
    )
