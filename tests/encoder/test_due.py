from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from awkwardly.encoder.due import alternative_days, due_in

WEDNESDAY = date(2026, 11, 11)
# Invented sentences of Monday 4 January 2027, each after its month and day, or after "-" if it has none.
DEADLINES = Path(__file__).with_name("deadlines.txt").read_text("utf-8").splitlines()


@pytest.mark.parametrize(
    ("sentence", "due"),
    [
        ("Can you send it by Friday?", "2026-11-13"),
        ("Call me tomorrow at 9.", "2026-11-12"),
        ("I need it by end of day.", "2026-11-11"),
        ("I need it by end of day Monday.", "2026-11-16"),
        ("Please sign by the 20th.", "2026-11-20"),
        ("The rent is due on the 1st.", "2026-12-01"),
        ("Are you free next Tuesday?", "2026-11-17"),
        ("Are you free Friday next week?", "2026-11-20"),
        ("How about Wednesday?", "2026-11-18"),
        ("Join us on Friday, December 4th at 3:30.", "2026-12-04"),
        ("Replies by 15 January, please.", "2027-01-15"),
        ("Comments by 11/16.", "2026-11-16"),
        ("Comments by 16/11.", "2026-11-16"),
        ("Comments by 3/12.", "2026-12-03"),
        ("The portal closes 2026-11-30.", "2026-11-30"),
        ("Pay within 14 days.", "2026-11-25"),
        ("You'll have it within three working days.", "2026-11-16"),
        ("Could you finish by the end of the week?", "2026-11-13"),
        ("We need it by the end of February.", "2027-02-28"),
        ("I'll paint it this weekend.", "2026-11-14"),
        ("Get back to me first thing next week.", "2026-11-16"),
        ("Your certificate expires on 09-DEC-26.", "2026-12-09"),
        ("Ring me in the morning and we can confirm.", "2026-11-12"),
        ("The day after tomorrow would do.", "2026-11-13"),
        ("As I said today, I need it by 5pm on Monday.", "2026-11-16"),
        ("Can we move it from Thursday to Friday?", "2026-11-13"),
        ("About last Friday: can you reply by Monday?", "2026-11-16"),
    ],
)
def test_a_stated_day_is_worked_out_from_the_day_of_writing(sentence, due):
    assert due_in(sentence, WEDNESDAY) == date.fromisoformat(due)


@pytest.mark.parametrize(
    "sentence",
    [
        "Please send it ASAP.",
        "Some time next week would be fine.",
        "Did you get my note of November 2?",
        "You may want to come to the 3rd floor.",
        "Is 31/31 a date?",
        "We sat in the sun.",
        "Please arrive by 6pm.",
        "",
    ],
)
def test_no_day_is_made_up(sentence):
    assert due_in(sentence, WEDNESDAY) is None


@pytest.mark.parametrize("line", DEADLINES)
def test_deadlines_as_people_write_them(line):
    due, sentence = line.split(maxsplit=1)
    assert due_in(sentence, date(2027, 1, 4)) == (None if due == "-" else date.fromisoformat(f"2027-{due}"))


def test_a_language_without_words_for_dates_gives_none():
    assert due_in("by Friday", WEDNESDAY, "xx") is None


@given(
    st.lists(
        st.sampled_from(
            ["by", "the", "31st", "29", "Feb", "0", "/", "99", "in", "days", "Friday", "next", " "]
        )
    ),
    st.dates(date(1970, 1, 1), date(2100, 1, 1)),
)
def test_no_day_lies_before_the_day_of_writing(words, written):
    for sentence in (" ".join(words), "".join(words)):
        assert (due_in(sentence, written) or written) >= written


@pytest.mark.parametrize(
    ("language", "sentence", "due"),
    [
        ("de", "Schickst du es mir bis Freitag?", "2026-11-13"),
        ("de", "Guten Morgen, bitte bis zum 20. überweisen.", "2026-11-20"),
        ("de", "Das hatte ich heute Morgen vor.", "2026-11-11"),
        ("de", "Am Donnerstag bin ich weg, aber bis 4.12. brauche ich es.", "2026-12-04"),
        ("de", "Geht es nächste Woche Dienstag?", "2026-11-17"),
        ("de", "Bitte innerhalb von zwei Wochen zahlen.", "2026-11-25"),
        ("de", "Ich brauche es bis Montagabend.", "2026-11-16"),
        ("de", "Das kam letzten Freitag.", None),
        ("de", "Guten Morgen!", None),
        ("de", "Bitte zwei Wochen vor dem 1. März.", "2027-02-15"),
        ("de", "Nicht bis Donnerstag, sondern bis Freitag.", "2026-11-13"),
        ("de", "Bitte am Freitag bis Feierabend.", "2026-11-13"),
        ("de", "Bitte bis Ende nächsten Monats.", "2026-12-31"),
        ("de", "Geht Donnerstag um 10 Uhr oder am Freitag?", "2026-11-12"),
        ("fr", "Il faut 1/2 litre de lait.", None),
        ("fr", "Deux semaines avant le 1er mars.", "2027-02-15"),
        ("es", "Tres días antes del 4 de diciembre.", "2026-12-01"),
        ("ru", "Пришлите за 2 дня до 4 декабря.", "2026-12-02"),
        ("ja", "12月4日の3日前までにお願いします。", None),
        ("ja", "11/20に伺います。", "2026-11-20"),
        ("zh", "请在12月4日前三天提交。", None),
        ("fr", "Peux-tu répondre d’ici jeudi ?", "2026-11-12"),
        ("fr", "À rendre avant le 1er décembre.", "2026-12-01"),
        ("fr", "Merci de régler avant le 20.", "2026-11-20"),
        ("fr", "Je passe après-demain.", "2026-11-13"),
        ("fr", "Merci de régler sous quinze jours.", "2026-11-26"),
        ("fr", "Je l'ai vu lundi dernier.", None),
        ("es", "Envíamelo antes del día 20.", "2026-11-20"),
        ("es", "Te llamo mañana por la mañana.", "2026-11-12"),
        ("es", "Te llamo el viernes por la mañana.", "2026-11-13"),
        ("es", "Lo necesito para el 3 de diciembre.", "2026-12-03"),
        ("es", "Hay que pagarlo a fin de mes.", "2026-11-30"),
        ("es", "Lo mandé el lunes pasado.", None),
        ("pt", "Consegue enviar até sexta-feira?", "2026-11-13"),
        ("pt", "Pago até o dia 25.", "2026-11-25"),
        ("pt", "Entrego depois de amanhã.", "2026-11-13"),
        ("pt", "Respondemos em 3 dias úteis.", "2026-11-16"),
        ("pt", "Preciso da segunda via.", None),
        ("it", "Me lo mandi entro lunedì?", "2026-11-16"),
        ("it", "Va pagato entro l'8 dicembre.", "2026-12-08"),
        ("it", "Ti chiamo domattina.", "2026-11-12"),
        ("it", "Serve entro fine mese.", "2026-11-30"),
        ("it", "È arrivato venerdì scorso.", None),
        ("nl", "Graag uiterlijk donderdag.", "2026-11-12"),
        ("nl", "Kun je volgende week maandag?", "2026-11-16"),
        ("nl", "Betaal binnen veertien dagen.", "2026-11-25"),
        ("nl", "Graag vóór 1 december.", "2026-12-01"),
        ("nl", "Het kwam afgelopen vrijdag.", None),
        ("pl", "Proszę o odpowiedź do piątku.", "2026-11-13"),
        ("pl", "Wyślę to w środę.", "2026-11-18"),
        ("pl", "Termin mija 15 grudnia.", "2026-12-15"),
        ("pl", "Proszę o wpłatę do 20.11.", "2026-11-20"),
        ("pl", "Zrobię to do końca miesiąca.", "2026-11-30"),
        ("pl", "To było w zeszły wtorek.", None),
        ("ru", "Пришлите, пожалуйста, к пятнице.", "2026-11-13"),
        ("ru", "Оплатите до 25-го.", "2026-11-25"),
        ("ru", "Ответьте в течение десяти дней.", "2026-11-21"),
        ("ru", "Нужно не позднее 3 декабря.", "2026-12-03"),
        ("ru", "Давай в следующую среду.", "2026-11-18"),
        ("ru", "Это было в прошлую субботу.", None),
        ("ja", "来週の月曜までにお願いします。", "2026-11-16"),
        ("ja", "１１月２０日（金）までにご返信ください。", "2026-11-20"),
        ("ja", "十二月二十五日までに提出してください。", "2026-12-25"),
        ("ja", "明日10時に伺います。", "2026-11-12"),
        ("ja", "来月20日までにお支払いください。", "2026-12-20"),
        ("ja", "3営業日以内にご連絡します。", "2026-11-16"),
        ("ja", "先週の金曜に届きました。", None),
        ("ja", "3日間休みます。", None),
        ("zh", "请在周四下班前发给我。", "2026-11-12"),
        ("zh", "请于十二月十五日前付款。", "2026-12-15"),
        ("zh", "请在１１月２０号前回复。", "2026-11-20"),
        ("zh", "下周三9点可以吗？", "2026-11-18"),
        ("zh", "请在两周内回复。", "2026-11-25"),
        ("zh", "月底前交。", "2026-11-30"),
        ("zh", "我上周五发了。", None),
        ("zh", "请到3号楼。", None),
    ],
)
def test_days_in_other_languages(language, sentence, due):
    assert due_in(sentence, WEDNESDAY, language) == (due and date.fromisoformat(due))


@pytest.mark.parametrize(
    ("language", "sentence", "days"),
    [
        ("de", "Passt dir am Samstag um 10 Uhr oder Sonntag?", ["am Samstag um 10 Uhr", "Sonntag"]),
        ("de", "Samstag bin ich weg, oder war es Sonntag?", []),
        ("fr", "Vous prenez lundi 8h ou mercredi midi ?", ["lundi 8h", "mercredi midi"]),
        ("pt", "Prefere quarta às 8h ou quinta às 18h?", ["quarta às 8h", "quinta às 18h"]),
        ("ru", "Тебе удобнее в среду или во вторник?", ["в среду", "во вторник"]),
        (
            "ja",
            "12日（火）14時と14日（木）10時ではどちらがよいですか。",
            ["12日（火）14時", "14日（木）10時"],
        ),
        ("zh", "您周二下午还是周三上午方便？", ["周二下午", "周三上午"]),
    ],
)
def test_a_choice_of_days(language, sentence, days):
    assert alternative_days(sentence, language) == days
