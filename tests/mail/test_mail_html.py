import pytest

from awkwardly.mail.html import html_to_text
from awkwardly.mail.message import Address
from awkwardly.mail.quotes import separate


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<div>One</div><div>t<b>w</b>o\n &amp;<br>three</div>", "One\ntwo &\nthree"),
        ("<p>One</p><p>two</p>", "One\n\ntwo"),
        ("<table><tr><td>a</td><td>b</td></tr><tr><td>c</td></tr></table>", "a b\nc"),
        ("<ul><li>a<li>b</ul>", "- a\n- b"),
        ("<pre>a\n  b</pre>", "a\n  b"),
        ("<title>x</title><style>p{}</style><script>x</script>a<!-- x -->", "a"),
        ('<td style="font-size:0"><div style="font-size:0px"><p style="font-size:14px">a</p></div>', "a"),
        ('<blockquote style="margin:0 0 0 40px;border:none">a</blockquote>', "a"),
        ('<p style="opacity:0.9;line-height:0;overflow:hidden;font-size:0.9em">a</p>', "a"),
        ("", ""),
        (
            '<ol start="3"><li><p>a</p><ol><li>x<li>y</ol><li>b<li value="9">c</ol>',
            "3. a\n\n1. x\n2. y\n4. b\n9. c",
        ),
        (
            "<s>500</s> 400, <del>a </del>b <i style='text-decoration: line-through'>c</i>",
            "~~500~~ 400, ~~a~~ b ~~c~~",
        ),
        (
            'See <A HREF="https://example.org/a?b=1">the <b>plan</b></A>.',
            "See the plan <https://example.org/a?b=1>.",
        ),
        ('<a href="https://www.example.org/">example.org</a>', "example.org"),
        (
            '<a href="https://example.net">https://example.org</a>',
            "https://example.org <https://example.net>",
        ),
        ('<a href="mailto:d@example.org?subject=x">Dana</a>', "Dana <d@example.org>"),
        ('<a href="javascript:x()">a</a> <a href="#top">b</a><a href="https://example.org"><img></a>', "a b"),
        ('<img alt="Floor plan"> <img alt=""><img alt="x" style="display:none">', "[Floor plan]"),
        (
            "<table><tr><th><th>Mon<th>Tue<tr><td><p>Dana</p><td>&nbsp;<td>yes<tr><td><td><td><tr><td>Ivo<td>no<td>",
            "– | Mon | Tue\nDana | – | yes\nIvo | no | –",
        ),
        ("<table><tr><td>Name:<td>Dana<tr><td>Phone:<td></table>", "Name: Dana\nPhone: –"),
        ("<table><tr><td><td>a<td><tr><td><td>b<td></table>", "a\nb"),
    ],
)
def test_visible_text(html, text):
    assert html_to_text(html) == text


@pytest.mark.parametrize(
    "attribute",
    [
        "hidden",
        'style="DISPLAY: none !important"',
        'style="visibility:hidden"',
        'style="opacity:0"',
        'style="font-size:0"',
        'style="max-height:0px; overflow:hidden"',
    ],
)
def test_hidden_text(attribute):
    assert html_to_text(f"Seen<font {attribute}>un<i>seen</i></font>.") == "Seen."


@pytest.mark.parametrize(
    "quoted",
    [
        '<div class="gmail_quote"><div class="gmail_attr">'
        "On 1 Mar 2024, 09:00 Dana &lt;dana@example.com&gt; wrote:"
        '<br></div><blockquote class="gmail_quote">Noon?<blockquote>Older</blockquote></blockquote></div>',
        '<blockquote type="cite">'
        "<div>On 1 Mar 2024, at 09:00, Dana &lt;dana@example.com&gt; wrote:</div><br>Noon?",
        '<hr><div id="divRplyFwdMsg"><b>From:</b> Dana &lt;dana@example.com&gt;<br><b>Sent:</b> Friday<br>'
        "<b>To:</b> Sam<br><b>Subject:</b> Plans</div><div>&nbsp;</div><div>Noon?</div>",
    ],
)
def test_quotes(quoted):
    text, quote = separate(html_to_text(f"<div>Yes.</div><div>-- <br>Sam</div>{quoted}"))
    assert (text, quote.text, quote.sender) == ("Yes.", "Noon?", Address("dana@example.com", "Dana"))


def test_only_so_many_tags_are_read():
    assert html_to_text("a<br>b<br>c", tags=1) == "a\nb"
