import csv
import io
import random

import pytest

from tests.lists.reading import A, B, C, read, refusal, save, urls


def table(tmp_path, text, name="list.csv", **options):
    entries = read(save(tmp_path, text, name), **options)
    return [(entry.line, entry.url, entry.columns) for entry in entries]


def test_other_columns_come_back_and_an_empty_cell_keeps_its_place(tmp_path):
    text = f'id,Link,note\n007,,a\n,,\n008,"{A},x","two\r\nlines"\n#9,{B}\n'
    assert table(tmp_path, text) == [
        (2, "", {"id": "007", "note": "a"}),
        (4, f"{A},x", {"id": "008", "note": "two\nlines"}),
        (6, B, {"id": "#9", "note": ""}),
    ]


@pytest.mark.parametrize(("outcome", "kept"), [("agreed", 4), ("", 4), ("http_error", 0)])
def test_a_users_table_with_headings_like_ours_keeps_its_columns(tmp_path, outcome, kept):
    text = f"url,title,status,notes,outcome\n{A},Rye,draft,ask Ann,{outcome}\n{B},Oats,,,\n"
    (_, _, columns), _ = table(tmp_path, text)
    assert list(columns.values()) == ["Rye", "draft", "ask Ann", outcome][:kept]


def test_a_table_reads_the_same_however_it_was_saved(tmp_path):
    rng = random.Random(5)
    notes = ["a", "Smith, Ann", "1,5", "a;b", 'say "hi"', "", "x|y", "007", "two\nlines", "é"]
    for _ in range(400):
        header = ["id", "note", "more"][: rng.randint(1, 3)]
        others = [
            [str(i), *rng.choices(notes, k=len(header) - 1)] for i in range(rng.randint(1, 5))
        ]
        listed = [
            A,
            *rng.choices([B, f"{B}?a=1,2", f"{B};v", "example.org", ""], k=len(others) - 1),
        ]
        rng.shuffle(listed)
        at = rng.randint(0, len(header))
        rows = [[*row[:at], url, *row[at:]] for row, url in zip(others, listed, strict=True)]
        heading = rng.choice(["URL", "Company website", "Ziel"])
        padding = [""] * rng.choice([0, len(header)])
        above = rng.choice([[], [[]], [["Link report, March", *padding], padding]])
        separator = rng.choice(",;\t|")
        out = io.StringIO()
        out.write(rng.choice(["", "", f"sep={separator}\r\n"]))
        quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        writer = csv.writer(out, delimiter=separator, quoting=quoting)
        writer.writerows([*above, [*header[:at], heading, *header[at:]], *rows])
        data = out.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))

        entries = read(save(tmp_path, data, rng.choice(["a.csv", "a.txt"])))
        assert [entry.url for entry in entries] == listed, out.getvalue()
        expected = [dict(zip(header, row, strict=True)) for row in others]
        assert [entry.columns for entry in entries] == expected, out.getvalue()


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.txt", f"{A},1\n{B},2\n", [f"{A},1", f"{B},2"]),
        ("a.csv", f"{A},1\n{B},2\n", [A, B]),
        ("a.csv", f"url\n{A},1\n{B},2\n", [f"{A},1", f"{B},2"]),
        ("a.csv", f"{A},1\n{B}\n{C}\n", [f"{A},1", B, C]),
        ("a.txt", f"{A},Ann Lee\n{B},Bob\n", [A, B]),
        ("a.txt", f"Ann,{A}\nBob,{B}\n", [A, B]),
        ("a.txt", f"{A}\t1\n{B}\t2\n", [A, B]),
        ("a.txt", f"{A},\n{B},\n", [A, B]),
        ("a.txt", f'"{A}",\n"{B}"\n', [A, B]),
        ("a.csv", f'url\n"{A}?q=""x"""\n""\n', [f'{A}?q="x"', ""]),
        ("a.csv", f"{A};1,5\n{B};2,5\n", [A, B]),
        ("a.csv", f"url,note\n{A}\n{B}\n", [A, B]),
        ("a.csv", f"url,note\n# off, for now\n#{C},x\n{A},y\n", [A]),
        ("a.csv", f"Ann,n/a\nBob,{B}\n", ["n/a", B]),
        ("a.txt", f"oops\nsome page\n{A}\n", ["oops", "some page", A]),
        ("a.txt", f"March\n\nURL\n{A}\n", [A]),
        ("a.txt", f"{A}\n{B}\tslow\n{C}\n", [A, B, C]),
        ("a.csv", f"name,url\nAnn,home page\nBob,{B}\n", ["home page", B]),
        ("a.csv", f"Ann,\nBob,{B}\n", ["", B]),
        ("a.csv", f"March,\n,\nBob,{B}\n", [B]),
        ("a.csv", f"1,later\n2,{B}\n", ["later", B]),
        ("a.csv", f"Source,{C},\nname,url,n\nAnn,{A},1\n", [A]),
        ("a.csv", f"```csv\nname,url\nAnn,{A}\n```\n", [A]),
        ("a.csv", "name,url\n" + "Ann,\n" * 600 + f"Bob,{B}", [""] * 600 + [B]),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_where_the_url_ends_and_the_entries_start(tmp_path, name, text, expected):
    assert urls(save(tmp_path, text, name)) == expected


def test_a_long_cell_below_a_sep_line(tmp_path):
    csv.field_size_limit(2**17)  # Python's default, which an earlier read has raised
    note = "x" * 2**18
    assert table(tmp_path, f"sep=;\nurl;note\n{A};{note}\n") == [(3, A, {"note": note})]


def test_spaces_after_separators(tmp_path):
    assert table(tmp_path, f'url, name\n{A}, "Lee, Ann"\n') == [(2, A, {"name": "Lee, Ann"})]


def test_names_are_distinct_from_the_row_and_each_other(tmp_path):
    text = f"title,list_title,,n,n,url,\n1,2,3,4,5,{A},\n"
    assert table(tmp_path, text)[0][2] == {
        "list_title_2": "1",
        "list_title": "2",
        "column_3": "3",
        "n": "4",
        "n_2": "5",
    }


def test_a_heading_may_repeat_many_times(tmp_path):
    columns = table(tmp_path, f"url{',n' * 20_000},n_3\n{A}\n")[0][2]
    assert list(columns) == ["n", "n_2", *(f"n_{n}" for n in range(4, 20_002)), "n_3"]


def test_a_cell_past_the_header_far_down_is_kept(tmp_path):
    text = "url,n\n" + f"{A},\n" * 600 + f"{B},,late\n"
    assert table(tmp_path, text)[-1] == (602, B, {"n": "", "column_3": "late"})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"old,new\n{A},{B}\n", "1 (old), 2 (new)"),
        (f"Website,Logo\na.org,{A}\n,{B}\n,{C}\n", "1 (Website), 2 (Logo)"),
        (f'url,name\n{A},"Ann\n{B},Bob\n', "Line 2"),
        (f'url,name\n{A},"Ann\n{B},"Bob"\n', "Line 2"),
        (f"url,name\n{A},Ann\n{B},1,Bob\n", "Line 3"),
    ],
)
def test_ambiguity_is_refused(tmp_path, text, cause):
    assert cause in refusal(save(tmp_path, text, "list.csv"))


@pytest.mark.parametrize(
    "text",
    [f"canonical,url\n{B},{A}\n", f"user,Ziel\nann.lee,{A}\n", f"mail,Ziel\na@b.org,{A}\n"],
)
def test_the_likelier_column_wins(tmp_path, text):
    assert urls(save(tmp_path, text)) == [A]


@pytest.mark.parametrize("column", ["New page", " new PAGE", "3", "C"])
def test_column_by_name_number_or_letter(tmp_path, column):
    text = f"Moves\nid,url,New page\n1,{A},{B}\n"
    assert table(tmp_path, text, column=column) == [(3, B, {"id": "1", "list_url": A})]


@pytest.mark.parametrize(
    ("column", "cause"),
    [("nope", "1 (id), 2 (url)"), ("0", "no column"), ("3", "no column"), ("id", "holds no URLs")],
)
def test_wrong_column(tmp_path, column, cause):
    assert cause in refusal(save(tmp_path, f"id,url\n1,{A}\n"), column=column)


def test_column_makes_a_table_of_an_unclear_file(tmp_path):
    assert urls(save(tmp_path, f"{A},1\n{B},2\n"), column="1") == [A, B]


@pytest.mark.parametrize("separator", ["\t", " | "])
def test_a_lone_quote_between_tabs_or_bars_is_a_character(tmp_path, separator):
    text = f'{A}{separator}"Ferries, and why\n{B}{separator}Tides\n'
    assert table(tmp_path, text, "a.txt") == [
        (1, A, {"column_2": '"Ferries, and why'}),
        (2, B, {"column_2": "Tides"}),
    ]
