import gzip
import random
import tracemalloc

import pytest

from tests.lists.reading import A, B, read, read_whole, refusal, save, urls
from titlespider.errors import UserError
from titlespider.lists import limits
from titlespider.lists.opening import open_list


def test_lines_keep_their_numbers_and_malformed_ones_are_entries(tmp_path):
    entries = read(save(tmp_path, f"not a url\n\n# note\n{A}\n  \n{A}\nhttp://[bad/"))
    assert [(entry.line, entry.url) for entry in entries] == [
        (1, "not a url"),
        (4, A),
        (6, A),
        (7, "http://[bad/"),
    ]


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("utf-8", "é"),
        ("utf-8-sig", "東京"),
        ("utf-16", "東京"),
        ("cp1252", "café"),
        ("cp1251", "Москва"),
        ("cp932", "ホームページ"),
    ],
)
def test_encodings(tmp_path, encoding, word):
    listed = [A] * 3000 + [f"{B}/{word}"]
    for end in ("", "\n"):
        assert urls(save(tmp_path, ("\n".join(listed) + end).encode(encoding))) == listed


def test_a_list_reads_the_same_however_it_was_saved(tmp_path):
    rng = random.Random(2)
    choices = [A, f"{A},b", f"{B};v=1|2", f"{B}?q=a,b,c", "example.org", f"{A}#top", f"{A}'s"]
    wrappers = ["{}", "{}", '"{}"', "'{}'", "<{}>", "“{}”", " {}\xa0", "\t{}", "{}\t", "\u200b{}"]
    for _ in range(300):
        listed = rng.choices(choices, k=rng.randint(1, 6))
        lines = [rng.choice(wrappers).format(url) for url in listed]
        lines.insert(rng.randrange(len(lines)), rng.choice(["", "# a, b; c", "#x,y"]))
        header = rng.choice([[], ["URL"], ["Links to check:"]])
        text = rng.choice(["\n", "\r\n", "\r"]).join(header + lines)
        data = text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
        assert urls(save(tmp_path, rng.choice([bytes, gzip.compress])(data))) == listed, text


def test_bullets_and_trailing_comments_are_not_part_of_a_url(tmp_path):
    assert urls(save(tmp_path, f"- {A}\n2. {B}  # slow\n")) == [A, B]
    assert urls(save(tmp_path, "1. example.org\n2. to do\n")) == ["example.org", "2. to do"]


def test_only_an_editors_line_ends_count(tmp_path):
    entries = read(save(tmp_path, f"{A}\f\r\r\n{B}\x85\n\r{A}"))
    assert [(entry.line, entry.url) for entry in entries] == [(1, A), (3, B), (5, A)]


@pytest.mark.parametrize(
    "first",
    [
        "not a url",
        "not-a-url",
        "garbage",
        "htp://a.org",
        "<oops>",
        "/about/page",
        "page.html",
        "ann@site.org",
    ],
)
def test_a_malformed_first_line_is_no_header(tmp_path, first):
    assert len(read(save(tmp_path, f"{first}\n{A}\n"))) == 2


@pytest.mark.parametrize(
    "listed",
    [["htp://a.org", "http://[bad/"], ["file:///a"], ["http//a.org"], ["mailto:a@b.org"]],
)
def test_a_list_of_only_malformed_urls_gives_entries(tmp_path, listed):
    assert urls(save(tmp_path, "\n".join(listed))) == listed


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("\ufeff\n# nothing yet\n", "is empty"),
        ("url\n", "is empty"),
        (f"url,n\n#{A},1\n", "is empty"),
        ("Dear Ann,\nthe list follows tomorrow.\n", "no links"),
        ("one\ntwo\n", "starts with a URL"),
        (f"%PDF-1.7\n{A}\n", "PDF"),
        (b"\x89PNG\r\n\x1a\n", "image"),
        (r"{\rtf1\ansi", "RTF"),
        ('<?xml version="1.0"?>\n<!-- a -->\n<html>', "no links"),
        (b"SQLite format 3\0", "SQLite"),
        (A.encode("utf-16-le"), "UTF-16"),
        (random.Random(3).randbytes(2000), "binary"),
        (gzip.compress(A.encode())[:-10], "damaged gzip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_a_file_that_is_no_list_is_named(tmp_path, content, cause):
    assert cause in refusal(save(tmp_path, content))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_size_limit(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_LIST_BYTES", 2**20)
    assert "limit of 1 MB" in refusal(save(tmp_path, pack(b"\n" * (2**20 + 1))))


def test_any_text_gives_rising_lines_or_a_message(tmp_path):
    rng = random.Random(4)
    pieces = [A, "example.org", "url", "sep=", "a b", "7", *'\n\n\n\r,,;\t|"#<\0é ']
    opened = 0
    for _ in range(1000):
        text = "".join(rng.choices(pieces, k=rng.randrange(25)))
        options = rng.choice([{}, {}, {"column": "2"}, {"column": "url"}])
        try:
            lines = [entry.line for entry in read(save(tmp_path, text, "a.csv"), **options)]
        except UserError:
            continue
        opened += 1
        assert lines == sorted(set(lines)), text
    assert opened > 100


@pytest.mark.parametrize(
    ("head", "row", "tail"),
    [
        ("", "{}\n", ""),
        ("name,url\n", "a,{}\n", ""),
        ("<urlset>", "<url><loc>{}</loc></url>", "</urlset>"),
    ],
)
def test_memory_is_a_few_times_the_file(tmp_path, head, row, tail):
    path = save(tmp_path, head + row.format(A + "a" * 2000) * 3000 + tail)
    tracemalloc.start()
    try:
        assert sum(1 for _ in open_list(str(path), bytes).entries) == 3000
        assert tracemalloc.get_traced_memory()[1] < 4 * path.stat().st_size
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("line", "url", "label"),
    [
        (f"{A} - tide tables, and more", A, "tide tables, and more"),
        (f"{A} (ferries)", A, "ferries"),
        (f"{A} | Moorings", A, "Moorings"),
        (f"{A}: slow", A, "slow"),
        (f"{A}/ the start", f"{A}/", "the start"),
        (f"{A}.html the start", f"{A}.html", "the start"),
        ("example.org – home", "example.org", "home"),
        (f"Tides, high and low: {A}", A, "Tides, high and low"),
        (f"3. Tides <{A}>", A, "Tides"),
        (f"- [x] Tides - {A} (slow)", A, "Tides - (slow)"),
        (f"[Tides]({A})", A, "Tides"),
        # A line that may be one URL is taken literally.
        (f"{A}.", f"{A}.", None),
        (f"{A}/New York", f"{A}/New York", None),
        (f"{A}/Report - final (2).pdf", f"{A}/Report - final (2).pdf", None),
        ("https://www.exa mple.org/", "https://www.exa mple.org/", None),
        (f"view-source:{A}", f"view-source:{A}", None),
    ],
)
def test_a_note_beside_a_url_is_its_label(tmp_path, line, url, label):
    entries = read(save(tmp_path, f"{B}\n{line}\noops\n{B}\n{B}\n"))
    assert [(entry.line, entry.url) for entry in entries[:3]] == [(1, B), (2, url), (3, "oops")]
    assert [entry.columns.get("label") for entry in entries[:2]] == [label and "", label]


@pytest.mark.parametrize("form", ["{} - tides, fares", "Tides, fares: {}", "Tides; fares - {}"])
def test_commas_in_labels_make_no_table(tmp_path, form):
    assert urls(save(tmp_path, f"{form.format(A)}\n{form.format(B)}\n")) == [A, B]


def test_a_legacy_encoding_is_named_and_can_be_chosen(tmp_path):
    text = f"url,price\n{A},£5\n"
    path = save(tmp_path, text.encode("cp850"))
    assert "list_encoding=" in read_whole(path).remarks[0]
    chosen = read_whole(path, encoding="cp850")
    assert (chosen.entries[0].columns, chosen.remarks) == ({"price": "£5"}, [])
    assert "does not know 'base64'" in refusal(path, encoding="base64")
    assert "cp1251" in read_whole(save(tmp_path, f"{A}/Москва".encode("cp1251"))).remarks[0]
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert read_whole(save(tmp_path, text.encode(encoding))).remarks == []
    assert urls(save(tmp_path, A.encode("utf-16-be")), encoding="utf-16-be") == [A]


@pytest.mark.parametrize("end", [b"\n", b"\r", b"\r\n"])
def test_line_limit(tmp_path, monkeypatch, end):
    monkeypatch.setattr(limits, "MAX_LINES", 100_000)
    assert read(save(tmp_path, end * 99_999 + A.encode()))[0].line == 100_000
    assert "100,000 lines" in refusal(save(tmp_path, gzip.compress(end * 100_001)))
