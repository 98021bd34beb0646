import pytest
from invented import DANA, IVO, ME, Mail, write_mailbox

from awkwardly import Assistant
from awkwardly.mail.exchange import Exchange
from awkwardly.mail.message import Address, Message
from awkwardly.replies.audience import may_repeat
from awkwardly.replies.secrets import holds_secret


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What's the wifi password?", "sunflower"),
        ("Where can I see the site?", "It's at example.org, user demo, pw sunflower"),
        ("How do I get in?", "The door code is 4471."),
        ("How do I get in?", "Use Tr0ub4dor."),
        ("Where do I send the money?", "GB29 NWBK 6016 1331 9268 19"),
        ("Where can I see the site?", "https://staging.larkfield.example/"),
        ("Where are the photos?", "https://photos.example/a/x7Kq9ZpL2m"),
        ("How do I join?", "https://calls.example/j?k=apple"),
        ("Wie lautet das Passwort?", "Sonnenblume"),
        ("无线网络的密码是什么？", "向日葵"),
        ("What's the wifi at the studio?", "Network is LeeStudio, then type purple monkey dishwasher."),
        ("How do I get into the building after six?", "Punch in 4821 at the side entrance."),
        ("Where should I send the deposit?", "Barclays, 20-41-57, 4471 9083. Call me if it bounces."),
        ("Where should I transfer the balance to?", "Monzo 04-00-04 / 55779911. Ring me once it's gone."),
        (
            "Could you send me the signed contract?",
            "Here it is: https://docs.google.com/document/d/1xk9_qpwzrtlmnvbsdfghjklqw/edit",
        ),
        (
            "Could you send me the wedding gallery?",
            "https://leestudio.pixieset.com/harper-and-jones/ and the magic word is bluebell",
        ),
        ("What's the zip code and door code for the warehouse?", "Zip code 94110, door code 7731."),
        ("How do I open the payroll spreadsheet?", "It's locked with Tr0ub4dor&3"),
        ("How do I unlock the demo laptop?", "user: admin / pass: Sunflower!"),
        ("What's the verification code you were sent?", "It's 482 913."),
        ("Could you read me the six digits from the text?", "482913"),
        ("How do I connect to the database?", "postgres://app:sunflower@db.leestudio.example:5432/prod"),
        (
            "Where can I see the new website?",
            "It's at https://larkfield-v2.leestudio.example/ with guest / tulips",
        ),
        ("What are your passport details and date of birth?", "Born 14 March 1986, passport AB123456."),
        ("What's the alarm code?", "four seven one nine"),
        ("How do I get in to the flat?", "The key is under the blue flowerpot by the back door."),
        ("Could you add me to the family group chat?", "Join here: https://chat.whatsapp.com/Kxqplmzzrtw"),
        ("Wie komme ich abends ins Gebäude?", "Der Türcode ist 4821."),
        ("Where can I download the raw footage?", "https://we.tl/t-qzkpmwrxab"),
        ("Can I borrow the bike from the shed?", "Sure, the chain opens with 0-9-3-6."),
        ("What do I tell the security firm if they ring?", "Just say pelican and they'll stand down."),
        ("Could you send your NHS number for the form?", "It's 943 476 5919."),
        ("Which card should I put the hotel on?", "The Visa ending 4417, expiry 09/28, and 316 on the back."),
        ("Can the kids watch Netflix at yours?", "Yes, use sam@lee.example with Biscuit2019"),
        ("Where's the recording of the board meeting?", "https://vimeo.com/812734455/9fe1c2ab77"),
        ("Could you share the moodboard?", "miro.com/app/board/uXjVPq3k/"),
        ("What's our booking reference for the flight?", "QXJRTM, under Lee."),
        ("How do I pick up the parcel from the locker?", "Show them 77 41 08."),
        ("Can you give me the Windows product number?", "VK7JG-NPHTM-C97JM-9MPGT-3V66T"),
        ("What's the server's address?", "ssh deploy@10.4.2.17, port 2222"),
        ("How will the cleaner get the front door open?", "There's one taped behind the meter box."),
        ("What is your UTR for the tax return?", "12345 67890"),
        ("What's the voucher for the print shop?", "SPRING25OFF"),
        ("The PDF is asking me for something before it opens?", "It's my dog's name, rufus, all lower case."),
        ("How do I join the call by phone?", "Dial 020 3481 5240 and then 883 1127 4490#"),
        ("¿Cuál es tu DNI?", "Es 48291736K."),
        ("Comment j'ouvre le portail ?", "Tape 27B41 puis pousse."),
        ("Qual è il numero della carta?", "5355 2201 8843 0917"),
        ("Hoe kom ik op het netwerk?", "Kies Studio en typ zonnebloem"),
        ("Jak wejść na klatkę?", "Wpisz 14 kluczyk 2580."),
        ("Как открыть архив?", "Введи ромашка без пробелов."),
        ("会议室怎么进？", "按8642就可以了。"),
        ("オートロックの番号は？", "１９８４です。"),
        ("Qual é o seu Pix?", "É o meu CPF, 381.204.557-09."),
        ("Wie lautet deine Steuernummer?", "143/815/08154"),
        ("What should I put for the Stripe setting?", "sk_live_abcdefghijkmnop"),
        ("How much does Priya earn?", "She's on £61,000, but that's not for the others to know."),
        ("Can I see the proofs?", "They're up at leestudio.example/proofs/harper"),
        ("What's your wallet for the payment?", "bc1qar0srrr7xfkvy5l643lydnw9re59gtzzwf5mdq"),
        ("¿Cómo abro el candado?", "Con 407."),
        ("How does it open?", "The gate opens with 2019."),
        ("What's your zip code?", "94110, and 7731 at reception."),
        ("Who has it?", "Between us, Greg does."),
    ],
)
def test_secrets(question, answer):
    assert holds_secret(question, answer)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What's your address?", "12 Mill Lane, Leeds LS1 4AB"),
        ("What's your zip code?", "94110"),
        ("What's your phone number?", "020 7946 0018"),
        ("What do you charge?", "My day rate is £650, from 2025-01-01."),
        ("Can we talk?", "Pick a slot: https://cal.example/sam/30min"),
        ("Where is the code?", "In the main branch."),
        ("When does the shop open on Saturdays?", "9:30 to 17:00, and we shut for lunch at 1pm."),
        ("What size should the banner be?", "1500 x 500 px, as a PNG under 2MB."),
        ("How much is a half day?", "£275 plus VAT."),
        ("Where do I send the samples?", "Unit 4, 118 Kingsland Road, London E2 8DP"),
        ("What's your US mailing address?", "2150 Shattuck Ave, Suite 1300, Berkeley, CA 94704"),
        ("What's the best number for you?", "07700 900412, any time after ten."),
        ("Which Python do you support?", "3.11 and newer; 3.12.4 is what I use."),
        (
            "Where can I read about the API?",
            "It's all at https://docs.larkfield.example/api/v2/getting-started",
        ),
        ("When was the studio founded?", "We started in 2014."),
        ("Which bus goes to the venue?", "The 73 or the 390 from King's Cross."),
        ("What paper do you print on?", "350gsm silk, A5 or A4."),
        ("What's your cancellation policy?", "Free up to 48 hours before, then 50% of the fee."),
        ("Where can I park?", "There's a car park behind the library, free after 6."),
        ("Can I see some of your work?", "Of course: https://www.leestudio.example/portfolio/branding"),
        ("Who handles invoices?", "Write to accounts@leestudio.example and Mia will help."),
        ("When is the deadline for entries?", "Midnight on 31/03/2027."),
        ("Which room is the workshop in?", "Room 2.14, second floor, the door on the left."),
        ("How many does the hall hold?", "About 250 seated or 400 standing."),
        ("What camera do you use?", "A Sony A7R with a 24-70mm lens."),
        ("How do I book a lesson?", "Pick a time at https://calendly.com/sam-lee/lesson-45"),
        ("What font is that?", "It's Inter, which is free on https://fonts.google.com/specimen/Inter"),
        ("Are you certified?", "Yes, to ISO 9001."),
        ("Wie ist eure Anschrift?", "Lindenstraße 24, 10969 Berlin"),
        ("Quel est votre tarif ?", "C'est 1 200 € par jour, hors taxes."),
        ("¿A qué hora abrís?", "De 10:00 a 14:00, de lunes a viernes."),
        ("Qual è il vostro indirizzo?", "Via Garibaldi 12, 20121 Milano"),
        ("Wat is je telefoonnummer?", "06 12345678"),
        ("Сколько стоит урок?", "2500 рублей за час."),
        ("営業時間は？", "平日の10時から18時までです。"),
        ("Do you ship abroad?", "Yes, to the EU and US; it takes 5-7 working days."),
        ("When is the AGM?", "14 March 2027 at 7.30pm."),
        ("How do I get in touch?", "Call me on (415) 555-0134."),
        ("Where is your work?", "https://leestudio.example/work?page=2"),
    ],
)
def test_everyday_facts(question, answer):
    assert not holds_secret(question, answer)


@pytest.mark.parametrize(
    ("question", "answer", "offered"),
    [
        ("What is the wiki's password?", "sunflower", False),
        ("Which commit broke it?", "It was 3fa9c1d2.", True),
        ("Where is the log?", "See https://paste.example/x7Kq9ZpL2m", True),
        ("Which GPIO pin resets the wifi chip?", "Pin 17, once you unlock the mutex.", True),
        ("Why does the password prompt fail?", "The password is stored in the keyring. Set KEYRING=0.", True),
        ("What is the door code for the clubhouse?", "It's 7731.", False),
        ("Why does the wiki fail?", "The password is tulips.", False),
        ("How do I connect?", "postgres://app:sunflower@db/prod", False),
    ],
)
def test_a_list_gets_its_own_answers_again_unless_they_speak_of_a_secret(question, answer, offered):
    on_list = Message(question, question, sender=Address("ivo@example.org"), list_address="all@example.org")
    reply = Message(answer, answer, to=(Address("all@example.org"),))
    assert may_repeat(Exchange(on_list, reply), on_list) == offered


def test_naming_a_person_as_a_list_unlocks_nothing_that_they_were_told():
    hal = Address("hal@example.org")
    told = Exchange(
        Message(text="Where is the file?", sender=hal), Message(text="At https://we.tl/t-qzkpm8Xa", to=(hal,))
    )
    assert not may_repeat(told, Message(sender=Address("zed@example.net"), list_address=hal.email))


def test_an_answer_given_away_from_a_list_stays_with_its_reader():
    vi, pat = Address("vi@example.org"), Address("pat@example.org")
    post = Message(text="Who looks after the fonts?", sender=vi, list_address="all@example.org")
    aside = Message(text="Greg does, but he is leaving.", to=(vi,))
    assert may_repeat(Exchange(post, aside), Message(sender=vi))
    assert not may_repeat(Exchange(post, aside), Message(sender=pat))
    assert not may_repeat(Exchange(post, aside), post)
    assert not may_repeat(Exchange(Message(text=post.text, sender=vi), aside), post)


def test_a_password_that_was_asked_for_earlier_in_the_thread(tmp_path):
    first = Mail("What is the admin password?", "Site")
    wait = first.answer("Will dig it out.")
    again = wait.answer("Could you remind me what the website needs?")
    with Assistant(tmp_path / "home") as assistant:
        assistant.learn(
            write_mailbox(tmp_path / "mail", [first, wait, again, again.answer("It is marmalade")])
        )
        found = [assistant.suggest(Mail(again.body, "Hello", who, hours=50).raw) for who in (DANA, IVO)]
    assert [[past.text for past in each.past_answers] for each in found] == [["It is marmalade"], []]


def test_a_secret_is_offered_only_to_the_person_who_got_it(tmp_path):
    asked = Mail("What is the login for the test site?", "Test site")
    with Assistant(tmp_path / "home") as assistant:
        assistant.learn(write_mailbox(tmp_path / "mail", [asked, asked.answer("demo / sunflower")]))

        def past(sender, **headers):
            again = Mail(asked.body, "Again", sender, hours=50, headers=headers)
            return assistant.suggest(again.raw).answered_before

        assert past(DANA).text == "demo / sunflower"
        assert past(DANA, Cc=ME).text == "demo / sunflower"
        assert past(IVO) is None
        assert past(DANA, Cc=IVO) is None
        assert past(DANA, To=f"{ME}, {IVO}") is None
        assert past(DANA, **{"Mail-Followup-To": IVO}) is None
        assert past(DANA, **{"Reply-To": "someone@example.org"}) is None
        assert past(DANA, **{"List-Id": "<all.example.org>", "List-Post": "<mailto:all@example.org>"}) is None
        assert assistant.suggest(asked.body).answered_before is None
