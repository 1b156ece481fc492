import base64
import random
from email.message import EmailMessage

import pytest

from tests.lists.reading import A, B, C, read, read_whole, refusal, save, site, urls, zipped
from titlespider.errors import UserError
from titlespider.lists import limits
from titlespider.lists.documents.links import prose_spans
from titlespider.lists.opening import open_remote_list


def labelled(tmp_path, content, name="list.txt"):
    return [(e.url, e.columns.get("label")) for e in read(save(tmp_path, content, name))]


def found(text):
    return [span.url for span in prose_spans(text) if span.url]


def test_a_sentence_keeps_its_punctuation():
    rng = random.Random(1)
    links = [A, f"{A}_(b)", f"{A}?q[]=1|2", f"{A}/it's", f"{A}/東京", "www.example.org", f"{A}/{B}"]
    forms = ["{}.", "({})", "({}).", "{}, ", '"{}"', "'{}'", "<{}>", "“{}”", "**{}**", "_{}_"]
    forms += ["[{}]", "{}?!", "{}...", "{}—so", "见{}。", "（{}）", "`{}`", "«{}»", "{};"]
    for _ in range(300):
        chosen = rng.choices(links, k=3)
        text = " and ".join(rng.choice(forms).format(link) for link in chosen)
        assert found(text) == chosen, text


def test_only_three_beginnings_make_a_link():
    assert (
        found("Node.js, example.org/a, ann@www.example.org, ftp://a.org, www. and http://.") == []
    )
    assert found(f"{A},{B}") == [A, B]


@pytest.mark.parametrize(
    "text",
    [
        f"Hello,\n\nstart with {A}. After that, {B}, or\n{C}.\n\nThanks\n",
        f"Hi Ann, here are the links\n\nFirst, {A} is good,\n> then {B},\n> and {C} too.\n",
        f"Hi Ann,\n\nplease check these.\n\n{A}\n{B}\n{C}\n\nBob\n",
        f"{A} {B} {C}",
    ],
)
def test_prose_gives_its_links_in_order(tmp_path, text):
    listed = read_whole(save(tmp_path, text))
    assert [(entry.line, entry.url) for entry in listed.entries] == [(1, A), (2, B), (3, C)]
    assert "read as a document" in listed.remarks[0]


def test_one_sentence_makes_no_document_of_a_list(tmp_path):
    assert urls(save(tmp_path, f"{A}\nThis is no URL.\n")) == [A, "This is no URL."]
    assert urls(save(tmp_path, f"Hi,\ncheck these.\n{A}\nexample.org"))[2:] == [A, "example.org"]


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_markdown(tmp_path, name):
    text = f"""# [Reading]({A} "title")

[![build]({C}.svg)]({B}) [up](#top) [near](b.md) [mail](mailto:a@example.org)

- [**Tide** & sea][tides] - daily
- Source: {A}/__init__.py
    - [{B}]({B})

[Harbour](www.example.org/a)

| Ferries | <{A}/é?a&copy=1> |

```sh
curl {C}
```
<!-- {C} -->

[tides]: {A}_(b)
"""
    assert labelled(tmp_path, text, name) == [
        (A, "Reading"),
        (B, "build"),
        (f"{A}_(b)", "Tide & sea"),
        (f"{A}/__init__.py", "Source"),
        (B, ""),
        ("www.example.org/a", "Harbour"),
        (f"{A}/é?a&copy=1", "Ferries"),
    ]


def test_a_list_saved_as_markdown(tmp_path):
    assert urls(save(tmp_path, f"# Sites\n- example.org\n- {A}.\n", "a.md")) == [
        "example.org",
        f"{A}.",
    ]
    assert urls(save(tmp_path, f"Sites\n```\n{A}\n{B}\n```\n", "a.md")) == [A, B]


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
@pytest.mark.parametrize("heading", ["", "Still to read\n\n"])
@pytest.mark.parametrize("task", ["- [x]", "* [ ]", "1. [X]", "2) [ ]", "[x]", "- []", "> - [x]"])
def test_the_box_of_a_task_is_no_label(tmp_path, name, heading, task):
    text = f"{heading}{task} {A}\n{task} Tides: {B}\n{task} {C} - ferries\n"
    assert labelled(tmp_path, text, name)[-3:] == [(A, ""), (B, "Tides"), (C, "ferries")]


def test_markdown_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_MARKDOWN_BYTES", 2**20)
    assert "limit of 1 MB" in refusal(save(tmp_path, f"[a]({A})\n" * 50_000))


def test_bookmarks(tmp_path):
    export = (
        "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<TITLE>Bookmarks</TITLE><DL><p><DT><H3>Sea</H3><DL>"
        f'<DT><A HREF="{A}?a&amp;b" ICON_URI="{C}">Tides &amp;\n<b>more</b></A>'
        f'<DT><A HREF="place:sort=8">Recent</A><DT><A HREF="javascript:go(\'{C}\')">Go</A>'
        f'<DT><A HREF="{B}">One</A><A HREF="{B}"></A></DL><script>go("{C}")</script></DL>'
    )
    assert labelled(tmp_path, export) == [(f"{A}?a&b", "Tides & more"), (B, "One"), (B, "")]
    assert read_whole(save(tmp_path, export)).remarks == []
    assert "the page itself" in read_whole(save(tmp_path, f'<a href="{A}">a</a>')).remarks[0]


def test_relative_links_need_a_base(tmp_path):
    page = f'<html><a href="a">1</a><a href="#top">2</a><a href="//example.org/b">3</a><p>See {C}.'
    assert urls(save(tmp_path, page)) == [B, C]
    assert urls(save(tmp_path, f'<base href="{C}">{page}')) == [A, B, C]
    assert [entry.url for entry in open_remote_list(C, site({C: page})).entries] == [A, B, C]


@pytest.mark.parametrize("address", [f"{A}/sitemap.xml", f"{A}/export?format=csv"])
def test_an_error_page_in_place_of_a_list_is_not_crawled(address):
    with pytest.raises(UserError, match="an HTML page"):
        open_remote_list(address, site({address: f'<html><a href="{B}">Sign in</a>'}))


@pytest.mark.parametrize("transfer", ["quoted-printable", "base64"])
@pytest.mark.parametrize("with_html", [False, True])
def test_mail(tmp_path, transfer, with_html):
    long = f"{A}?q={'x' * 90}"
    message = EmailMessage()
    message["List-Unsubscribe"] = f"<{C}>"
    message.set_content(f"Hello,\nCafé: {long}\n", charset="latin-1", cte=transfer)
    if with_html:
        message.add_alternative(f'<a href="{long}">Café</a>', subtype="html", cte=transfer)
    message.add_attachment(C, filename="other.txt")
    assert labelled(tmp_path, bytes(message)) == [(long, "Café")]
    assert urls(save(tmp_path, bytes(message).replace(b"\n", b"\r"))) == [long]
    mbox = (b"From ann@example.org Sat Jan  3 01:05:34 2026\n" + bytes(message)) * 2
    assert urls(save(tmp_path, mbox)) == [long, long]


def text_part(content, subtype="plain", header="X: y"):
    return f"Content-Type: text/{subtype}\n{header}\n\n{content}"


def multipart(subtype, *parts, parameters=""):
    line = f"b{sum(map(len, parts))}"
    body = "".join(f"--{line}\n{part}\n" for part in parts)
    return f"Content-Type: multipart/{subtype}; boundary={line}{parameters}\n\n{body}--{line}--\n"


def enclosed(message, kind="message/rfc822", header="X: y"):
    return f"Content-Type: {kind}\n{header}\n\n{message}"


IMAGE = "Content-Type: image/png\n\nx"
ATTACHED = "Content-Disposition: attachment; filename=Fwd.EML"
BASE64 = f"{ATTACHED}\nContent-Transfer-Encoding: base64"
FIRST, SECOND = text_part(A), text_part(B, header=f"List-Help: <{C}>")
ENCODED = base64.encodebytes(SECOND.encode()).decode()
HTML_PARTS = text_part(f'<a href="{A}">a</a>', "html"), text_part(f'<a href="{B}">b</a>', "html")
MAILS = {
    "forwarded": multipart("mixed", FIRST, enclosed(SECOND)),
    "attached": multipart("mixed", FIRST, enclosed(SECOND, header=ATTACHED)),
    "encoded": multipart("mixed", FIRST, enclosed(ENCODED, header=BASE64)),
    "as a file": multipart("mixed", FIRST, enclosed(ENCODED, "application/octet-stream", BASE64)),
    "twice": enclosed(multipart("mixed", FIRST, enclosed(SECOND))),
    "digest": multipart("digest", f"\n{FIRST}", f"\n{SECOND}"),
    "split": multipart("mixed", FIRST, IMAGE, SECOND),
    "split HTML": multipart(
        "alternative", text_part(C), multipart("mixed", HTML_PARTS[0], IMAGE, HTML_PARTS[1])
    ),
    "no HTML form": multipart("alternative", text_part(f"{A} {B}"), text_part(C, "calendar")),
    "file shown inline": multipart(
        "mixed", FIRST, SECOND, text_part(C, header="Content-Disposition: inline; filename=a.txt")
    ),
    "page and its frame": multipart(
        "related",
        text_part(C, "html"),
        text_part(f"{A} {B}", "html", "Content-ID: <page>"),
        parameters='; start="<page>"',
    ),
}


@pytest.mark.parametrize("kind", MAILS)
def test_mail_gives_all_of_its_text_and_of_the_messages_in_it(tmp_path, kind):
    assert urls(save(tmp_path, MAILS[kind])) == [A, B]


def test_mail_that_nests_without_end(tmp_path):
    assert "nested too deeply" in refusal(save(tmp_path, enclosed("") * 2000 + FIRST))


def test_word(tmp_path):
    def run(content, tag="t"):
        return f"<w:r><w:{tag}>{content}</w:{tag}></w:r>"

    def part(*paragraphs):
        body = "".join(f"<w:p>{paragraph}</w:p>" for paragraph in paragraphs)
        return f'<w:document xmlns:w="w" xmlns:r="r" xmlns:mc="mc">{body}</w:document>'

    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    box = f"<w:p>{run(f'{A}/box')}</w:p>"
    parts = {
        "word/_rels/document.xml.rels": f'<a><Relationship Id="1" Target="{A}"/></a>',
        "word/document.xml": part(
            f'<w:hyperlink r:id="1" w:anchor="top">{run("Ti")}{run("des")}</w:hyperlink>',
            f'<w:hyperlink w:anchor="_Toc1">{run("Contents")}</w:hyperlink>',
            f"{run('Then ' + B[:12])}{run('x', 'delText')}{run(B[12:] + '.')}<w:br/>{run('More')}",
            f"""{begin}{run(' HYPERLINK "', "instrText")}{run(C + '" ', "instrText")}{separate}"""
            f"{run('Field')}{end}{run(' after')}",
            f"""<w:fldSimple w:instr='HYPERLINK "{C}" \\l "x"'>{run("Simple")}</w:fldSimple>""",
            f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>",
        ),
        "word/footnotes.xml": part(run(f"Source: {B}")),
    }
    assert labelled(tmp_path, zipped(parts)) == [
        (f"{A}#top", "Tides"),
        (B, "Then"),
        (C, "Field"),
        (f"{C}#x", "Simple"),
        (f"{A}/box", ""),
        (B, "Source"),
    ]
    assert "damaged" in refusal(save(tmp_path, zipped({"word/document.xml": "<a"})))


def test_any_mixture_of_formats_gives_entries_or_a_message(tmp_path):
    rng = random.Random(2)
    starts = ["", "", "<html>", "<urlset>", "<feed>", '{"url":', "[", "MIME-Version: 1\n"]
    pieces = [
        A,
        f'"{A}"',
        f"[a]({A})",
        f'<a href="{A}">',
        "<url><loc>",
        "</loc>",
        "<entry>",
        "www.",
    ]
    pieces += [
        '<link href="//[">',
        "<![CDATA[",
        "Content-Type: text/html;",
        *'\n\n  ,.:"[]{}<>&-(é',
    ]
    opened = 0
    for _ in range(600):
        text = rng.choice(starts) + "".join(rng.choices(pieces, k=rng.randrange(12)))
        try:
            opened += bool(read(save(tmp_path, text, rng.choice(["a.txt", "a.md"]))))
        except UserError as error:
            assert str(tmp_path) in str(error)
    assert opened > 100
