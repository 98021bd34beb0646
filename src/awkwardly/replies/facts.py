"""The shapes of everyday facts. They are patterns as text, so that none is compiled at start-up."""

_CURRENCY = r"(?i:eur|usd|gbp|chf|pln|euros?|dollars?|pounds?|quid|zł|руб\w{0,3}|reais)\b"
_FIGURE = r"\d{1,7}(?:[,. ]\d{3}){0,3}(?:[,.]\d\d?)?(?!\d)"
AMOUNT = rf"(?:[$£€¥₽]|\b(?:EUR|USD|GBP|CHF)) ?{_FIGURE}k?|(?<![\d,.]){_FIGURE}k? ?(?:[$£€₽円元]|{_CURRENCY})"

_NAME, _HOUSE = r"[A-ZÀ-ÝА-ЯŁŚŻ][\w'’.-]{1,25}", r"\d{1,4}[a-zA-Z]?\b"
_WAY_AFTER_NAME = (
    "(?i:street|st|road|rd|lane|ln|avenue|ave|drive|dr|way|close|court|ct|place|pl|square|sq|row|terrace|crescent"
    "|gardens|grove|hill|park|walk|mews|yard|wharf|quay|parade|green|boulevard|blvd|highway|hwy|parkway|circle)"
)
_WAY_BEFORE_NAME = (
    r"(?i:rue|avenue|boulevard|place|chemin|allée|quai|calle|avenida|plaza|paseo|via|viale|piazza|corso|rua|praça"
    r"|ul\.|ulica|al\.|ул\.|улица|проспект)"
)
_WAY_IN_NAME = r"(?i:straße|strasse|str\.|weg|platz|allee|gasse|ring|damm|straat|laan|gracht|plein|kade)"
STREET = (
    rf"\b\d{{1,5}}[a-zA-Z]?,? (?:(?:{_NAME}|\d{{1,3}}(?:st|nd|rd|th)) ){{1,3}}{_WAY_AFTER_NAME}\b"
    rf"|\b{_HOUSE},? {_WAY_BEFORE_NAME}(?: [a-z']{{1,5}}){{0,2}} ?{_NAME}"
    rf"|\b{_WAY_BEFORE_NAME}(?: [a-z]{{1,5}}){{0,2}}(?: {_NAME}){{1,3}},? (?:д\. ?)?{_HOUSE}"
    rf"|\b{_NAME} ?{_WAY_IN_NAME} {_HOUSE}"
)
POSTCODE = (
    r"\b[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}\b|\b[A-Z]\d[A-Z] \d[A-Z]\d\b|〒 ?\d{3}-\d{4}"
    r"|(?<=[a-z,] )(?!ID|NO)[A-Z]{2} \d{5}(?:-\d{4})?\b(?![ -]?\d)"
)
# These look like any code, so they count only between a street and the name of a town.
POSTCODE_AND_TOWN = rf"[^\d.]{{0,25}}?[,\n] ?(?:\d{{4}} ?[A-Z]{{2}}|\d{{4,6}}|\d{{2,5}}-\d{{3}}),? {_NAME}"

# 9 to 11 digits, or up to 13 with the country. An account's number can look the same, unless it has the plus.
INTERNATIONAL_PHONE = r"\+\d(?:[ ().-]{0,2}\d){7,13}(?!\d)"
PHONE = r"(?<![\w-])(?<!\d )\(?\d(?:[ ().-]{0,2}\d){8,10}(?![ -]?\d)"

_DAY = r"(?:0?[1-9]|[12]\d|3[01])"
YEAR = r"(?:19|20)\d\d"
DATE = (
    rf"(?<![\d./-])(?:{YEAR}[-/]{_DAY}[-/]{_DAY}|{_DAY}[./-]{_DAY}[./-]{YEAR}|{_DAY}[./]{_DAY}[./]\d\d"
    rf"|{YEAR}年|{YEAR}[-–/](?:20)?[2-3]\d)(?![./-]?\d)"
)
TIME = r"(?<![\d:.])[0-2]?\d(?:[:.h][0-5]\d(?::[0-5]\d)?(?: ?[ap]m)?| ?[ap]m|h)(?![\dA-Za-z])"
VERSION = r"(?<![\w.])v?(?:\d\d?|20\d\d)(?:\.\d{1,3}){1,2}(?:-?(?:rc|a|b|beta)\d{1,2})?(?!\.?\w|-\d)"
MAIL_ADDRESS = r"(?<![\w.+:-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,4}"
