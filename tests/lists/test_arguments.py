import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.lists.reading import A, B, read, read_whole, refusal, save, site, urls, zipped
from titlespider.errors import UserError
from titlespider.lists.opening import open_remote_list


@pytest.mark.parametrize(
    "listed",
    [
        ["example.org"],
        ["127.0.0.1:8000/x"],
        ["localhost"],
        ["example.co.uk/urls.txt"],
        ["ann:pw@example.org"],
        [f"{A},b", "oops", B],
        ["http://[bad/"],
        [A + "a" * 5000],
        [A] * 5000,
    ],
    ids=lambda listed: listed[0][:30],
)
def test_urls_in_place_of_a_file(listed):
    assert urls(" \n".join(listed)) == listed


@pytest.mark.parametrize(
    "name",
    ["urls.txt", "links.cvs", "links.md", "data/list", "my links.txt", "./a.org", r"C:\a", "~x/a"],
)
def test_a_mistyped_file_is_never_a_host(name):
    assert f"no such file or folder as {name};" in refusal(name)


def test_a_very_long_name_is_shortened():
    assert len(refusal("a" * 100_000)) < 400


def test_standard_input(monkeypatch, tmp_path):
    (tmp_path / "piped").write_text(f"n;url\n1;{A}")
    with (tmp_path / "piped").open() as piped:
        monkeypatch.setattr(sys, "stdin", piped)
        assert urls("-") == [A]


@pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/fd")
def test_pipe():
    out, into = os.pipe()
    os.write(into, A.encode())
    os.close(into)
    assert urls(f"/dev/fd/{out}") == [A]
    os.close(out)


def test_options_that_do_not_apply_are_refused(tmp_path):
    assert "column= is for tables" in refusal(A, column="1")
    assert "sheet= is for workbooks" in refusal(save(tmp_path, A), sheet="1")


def test_a_remote_list_never_names_local_files(tmp_path):
    local = str(save(tmp_path, A))
    with pytest.raises(UserError, match="http or https"):
        open_remote_list(local, site({}))
    entries = open_remote_list(A, site({A: f"{local}\n{B}"})).entries
    assert [(entry.url, entry.path) for entry in entries] == [(local, None), (B, None)]


def test_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    kept = ["a.html", "b/c.pdf", "b/d.htm", "old_files/e.html"]
    for name in [*reversed(kept), "a_files/frame.html", ".git/config", "b/.DS_Store"]:
        Path("saved", name).parent.mkdir(parents=True, exist_ok=True)
        Path("saved", name).touch()
    Path("saved/b/up").symlink_to("..")
    assert [(entry.line, entry.url, entry.path) for entry in read("saved")] == [
        (line, str(Path("saved", name)), str(tmp_path / "saved" / name))
        for line, name in enumerate(kept, 1)
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="needs file names of any bytes")
def test_bytes_that_are_not_utf_8_are_escaped(tmp_path):
    paths = [tmp_path / os.fsdecode(name) for name in (b"caf\xe8.html", b"caf\xe9.html")]
    for path in paths:
        path.touch()
    assert [(entry.url, entry.path) for entry in read(tmp_path)] == [
        (f"{tmp_path}/caf%E8.html", str(paths[0])),
        (f"{tmp_path}/caf%E9.html", str(paths[1])),
    ]
    assert urls(f"{A}/é" + os.fsdecode(b"\xe9")) == [f"{A}/é%E9"]


def test_empty_folder(tmp_path):
    assert "is empty" in refusal(tmp_path)


def test_one_url_loads_no_reader():
    code = (
        f"import sys; from titlespider.lists.opening import open_list; open_list({A!r}, bytes);"
        "print(*sys.modules)"
    )
    root = Path(__file__).parents[2]
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=root).split()
    assert {"scrapy", "python_calamine", "lxml", "markdown_it", "pyarrow", "tldextract"}.isdisjoint(
        loaded
    )


def test_a_folder_leaves_out_the_outputs_of_the_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.html", "rows.csv"):
        save(tmp_path, "", name)
    assert urls(".", skip=[tmp_path / "rows.csv"]) == urls(".", skip=["rows.csv"]) == ["a.html"]


@pytest.mark.parametrize("between", ["\n", " ", ",", ", "])
def test_several_files(tmp_path, monkeypatch, between):
    monkeypatch.chdir(tmp_path)
    save(tmp_path, f"id,old,new\n7,{B},{A}\n", "a.csv")
    save(tmp_path, f"<urlset><url><loc>{B}</loc></url>", "b.xml")
    save(tmp_path, f"{A}\n", "c.txt")
    listed = read_whole(between.join(["a.csv", "b.xml", "c.txt"]), column="new")
    assert [(entry.line, entry.url, *entry.columns.values()) for entry in listed.entries] == [
        (2, A, "a.csv", "7", B),
        (1, B, "b.xml", "", ""),
        (1, A, "c.txt", "", ""),
    ]
    assert listed.columns == ("list_file", "id", "old")
    assert listed.incomplete and "b.xml" in listed.remarks[0]
    assert "no such file or folder as d.csv;" in refusal(between.join(["a.csv", "d.csv"]))


def test_file_names_may_hold_spaces_and_commas(tmp_path):
    paths = [save(tmp_path, url, name) for url, name in ((A, "my, links.txt"), (B, "b c.txt"))]
    assert urls(paths[0]) == [A]
    assert urls("\n".join(map(str, paths))) == [A, B]


def test_a_path_among_typed_urls_is_never_opened(tmp_path):
    assert [(e.url, e.path) for e in read(f"{A}\n{tmp_path}")] == [(A, None), (str(tmp_path), None)]


def test_a_zip_gives_its_one_list(tmp_path):
    export = {
        "README.txt": B,
        "__MACOSX/._Pages.csv": B,
        "Queries.csv": "Query,Clicks\nexample.org,3\ntides,2\n",
        "logo.png": b"\x89PNG",
        "site/Pages.csv": f"Top pages,Clicks\n{A},9\n",
    }
    listed = read_whole(save(tmp_path, zipped(export)))
    assert [(entry.url, entry.columns) for entry in listed.entries] == [(A, {"Clicks": "9"})]
    assert "'site/Pages.csv'" in listed.remarks[0]


def test_a_column_may_be_chosen_in_a_zip_with_other_files(tmp_path):
    export = {"index.html": "<html>Your export", "moves.csv": f"old,new\n{A},{B}\n"}
    assert urls(save(tmp_path, zipped(export)), column="new") == [B]


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"a.txt": A, "b.txt": B}, "several lists ('a.txt', 'b.txt')"),
        ({"a.csv": f"old,new\n{A},{B}\n"}, "column="),
        ({"a.zip": zipped({"a.txt": A})}, "no list"),
        ({}, "no list"),
    ],
    ids=["two", "column", "nested", "empty"],
)
def test_a_zip_without_one_clear_list(tmp_path, parts, cause):
    assert cause in refusal(save(tmp_path, zipped(parts)))
