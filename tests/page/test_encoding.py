"""Which encoding a page is read in, and what the row says about it."""

import codecs
import subprocess
import sys

import pytest

from titlespider.items import EncodingSource, Note
from titlespider.page.encoding import Decoded, decode_page, encoding_name, is_settled

CORRECTED = (Note.ENCODING_CORRECTED,)
REPAIRED = (Note.MOJIBAKE_REPAIRED,)

RUSSIAN = "Старый мост закрыли на ремонт, поэтому автобусы теперь ходят через северную площадь."
GERMAN = "Die Fähre über den Fluss fährt stündlich, außer bei Nebel oder höherem Wasserstand."
CZECH = "Přívoz přes řeku jezdí každou hodinu, kromě dnů, kdy je mlha nebo příliš vysoká voda."
CHINESE = "老桥正在维修，所以公共汽车现在改道经过北边的广场，预计下个月恢复通行。"
JAPANESE = "古い橋は工事中のため、バスは北側の広場を通って駅へ向かいます。"
KOREAN = "오래된 다리가 공사 중이어서 버스는 북쪽 광장을 지나 역으로 갑니다."
TEXTS = [
    ("windows-1251", "cp1251", RUSSIAN),
    ("KOI8-U", "koi8-u", "Старий міст закрили на ремонт, тому автобуси їздять через іншу площу."),
    ("IBM866", "cp866", RUSSIAN),
    ("ISO-8859-5", "iso8859-5", RUSSIAN),
    ("windows-1253", "cp1253", "Άνοιξε ξανά η παλιά γέφυρα και τα λεωφορεία περνούν από εκεί."),
    ("windows-1255", "cp1255", "הגשר הישן סגור לתיקונים ולכן האוטובוסים נוסעים דרך הכיכר."),
    ("windows-1256", "cp1256", "الجسر القديم مغلق للصيانة ولذلك تمر الحافلات من الساحة الشمالية."),
    ("windows-874", "cp874", "สะพานเก่าปิดซ่อม รถประจำทางจึงต้องวิ่งผ่านลานด้านเหนือแทน"),
    ("windows-1254", "cp1254", "Köprü bakım için kapalı, otobüsler şu sıra dağ yolundan geçiyor."),
    ("windows-1257", "cp1257", "Senąjį tiltą uždarė, todėl važiuojame šiaurinių rūmų aikšte."),
    ("windows-1250", "cp1250", CZECH),
    ("ISO-8859-2", "iso8859-2", "Stary most zamknięto, więc autobusy jeżdżą dziś przez Śląską."),
    ("windows-1252", "cp1252", GERMAN),
    ("GBK", "gbk", CHINESE),
    ("Big5", "big5", "老橋正在維修，所以公車現在改道經過北邊的廣場，預計下個月恢復通行。"),
    ("Shift_JIS", "cp932", JAPANESE),
    ("EUC-JP", "euc_jp", JAPANESE),
    ("EUC-KR", "cp949", KOREAN),
]
every_script = pytest.mark.parametrize(("name", "codec", "text"), TEXTS, ids=[t[0] for t in TEXTS])


def header(label: str | None) -> str:
    return f"text/html; charset={label}" if label else "text/html"


def page(text: str, meta: str | None = None) -> str:
    return (f"<meta charset={meta}>" if meta else "") + f"<title>{text}</title><p>End"


@pytest.mark.parametrize(
    ("label", "name"),
    [
        (" Latin1 ", "windows-1252"),
        ("us-ascii", "windows-1252"),
        ("utf8", "UTF-8"),
        ("utf-8-sig", "UTF-8"),
        ("cp932", "Shift_JIS"),
        ("euc_kr", "EUC-KR"),
        ("gb2312", "GBK"),
        ("win-1251", "windows-1251"),
        ("CP-1250", "windows-1250"),
        ("iso-2022-kr", "ISO-2022-KR"),
        ("hz", "HZ-GB-2312"),
        ("cp850", "IBM850"),
        *((label, None) for label in ("", "base64", "utf-7", "replacement", "a\0", "\ud800")),
    ],
)
def test_labels_have_standard_names(label, name):
    assert encoding_name(label) == name
    assert name is None or encoding_name(name) == name


@every_script
def test_a_true_label_stands(name, codec, text):
    html, labelled = page(text), page(text, name)
    by_header = decode_page(html.encode(codec), header(name))
    assert by_header == Decoded(html, name, name, EncodingSource.HEADER, ())
    by_meta = decode_page(labelled.encode(codec))
    assert by_meta == Decoded(labelled, name, name, EncodingSource.META, ())


@every_script
def test_an_unlabelled_page_is_detected(name, codec, text):
    decoded = decode_page(page(text).encode(codec), header("nonsense"))
    assert decoded == Decoded(page(text), name, None, EncodingSource.DETECTED, ())


@every_script
@pytest.mark.parametrize("label", ["UTF-8", "UTF-16LE", "windows-1252", "windows-1251", "EUC-KR"])
def test_a_false_label_is_overruled(name, codec, text, label):
    decoded = decode_page(page(text).encode(codec), header(label))
    assert (decoded.text, decoded.declared_encoding) == (page(text), label)
    assert decoded.notes == (() if label == name else CORRECTED)


@every_script
def test_of_two_labels_the_true_one_wins(name, codec, text):
    false = "KOI8-R" if name == "windows-1252" else "windows-1252"
    html = page(text, name)
    decoded = decode_page(html.encode(codec), header(false))
    assert decoded == Decoded(html, name, false, EncodingSource.META, CORRECTED)
    html = page(text, false)
    decoded = decode_page(html.encode(codec), header(name))
    assert decoded == Decoded(html, name, name, EncodingSource.HEADER, ())


@every_script
def test_a_label_left_over_from_before_utf8_is_overruled(name, codec, text):
    html = page(text, name)
    expected = Decoded(html, "UTF-8", name, EncodingSource.DETECTED, CORRECTED)
    assert decode_page(html.encode()) == expected


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("Юг", "cp1251"),
        ("Ні", "cp1251"),  # These three are valid UTF-8 as well.
        ("模式", "gbk"),
        ("小", "gbk"),
        ("㈱﨑山", "cp932"),
        ("★★★★★★★★★☆", "cp949"),
        ("5 € für Œuvres", "iso8859-15"),
        ("£5, ½ off, 3 m²", "cp1252"),
        ("Ångström, Muñoz, Þór, Françoise", "cp1252"),
        ("Cre\u0300me, Viê\u0323t Nam, đươ\u0300ng phô\u0301", "cp1258"),
        ("Crème brûlée", "mac-roman"),
        ("It’s <kbd>Ç<kbd>¢<kbd>Ó<kbd>Î<kbd>Ø<kbd>÷<kbd>Ñ<kbd>Þ<kbd>å – that’s all", "cp1252"),
    ],
)
def test_little_or_unusual_text_is_no_evidence_against_a_label(text, codec):
    decoded = decode_page(page(text).encode(codec), header(codec))
    assert (decoded.text, decoded.notes) == (page(text), ())


def test_the_domain_decides_between_close_guesses():
    body = page("čaj").encode("cp1250")
    assert decode_page(body, url="https://example.hr/").text == page("čaj")
    assert decode_page(body, url="https://example.it/").text == page("èaj")


@pytest.mark.parametrize(
    ("start", "content_type", "declared"),
    [
        ("", "TEXT/HTML;CHARSET='koi8-r'", "KOI8-R"),
        ("", 'text/html; charset=""; charset = "koi8-r"', "KOI8-R"),
        ('<?xml version="1.0" encoding="koi8-r"?>', None, "KOI8-R"),
        ('<meta http-equiv=content-type content="text/html; charset=koi8-r">', None, "KOI8-R"),
        ("<body><p>" + "word " * 1000 + "<meta charset=koi8-r>", None, "KOI8-R"),
        ("<meta charset=win-1251>", None, "windows-1251"),
        ("<meta charset=utf-16>", None, "UTF-8"),
        ("<!-- <meta charset=koi8-r> -->", None, None),
        ("<p>charset=koi8-r", None, None),
    ],
    ids=range(9),
)
def test_where_labels_are_found(start, content_type, declared):
    assert decode_page(f"{start}<p>Hi".encode(), content_type).declared_encoding == declared


@pytest.mark.parametrize("name", ["UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"])
def test_a_byte_order_mark_beats_the_header(name):
    decoded = decode_page(f"\ufeff{page(GERMAN)}".encode(name), header("gbk"))
    assert decoded == Decoded(page(GERMAN), name, "GBK", EncodingSource.BOM, CORRECTED)


def test_a_utf8_mark_in_front_of_legacy_bytes_is_overruled():
    assert decode_page(codecs.BOM_UTF8 + page(RUSSIAN).encode("cp1251")).text == page(RUSSIAN)


@pytest.mark.parametrize("name", ["UTF-16LE", "UTF-16BE"])
@pytest.mark.parametrize("label", [None, "utf-16", "utf-8"])
def test_utf16_needs_no_mark(name, label):
    decoded = decode_page(page(CHINESE).encode(name), header(label))
    assert (decoded.text, decoded.encoding) == (page(CHINESE), name)
    assert decoded.notes == (CORRECTED if label == "utf-8" else ())


@pytest.mark.parametrize(
    ("name", "text"), [("ISO-2022-JP", JAPANESE), ("ISO-2022-KR", KOREAN), ("HZ-GB-2312", CHINESE)]
)
def test_seven_bit_encodings_are_read_whatever_the_label(name, text):
    for label in (name, None, "utf-8"):
        decoded = decode_page(page(text).encode(name), header(label))
        assert (decoded.text, decoded.encoding) == (page(text), name)
    assert decode_page(page(text, name).encode(name)).encoding_source is EncodingSource.META


def test_a_page_may_quote_hz():
    html = page("The escapes look like ~{@OGE~} in a mail")
    assert decode_page(html.encode(), header("utf-8")).text == html


def test_a_forced_encoding_is_never_questioned():
    decoded = decode_page("\ufeffé".encode(), header("utf-8"), forced="latin1")
    assert decoded == Decoded("Ã©", "windows-1252", "UTF-8", EncodingSource.FORCED, ())
    assert decode_page("\ufeffé".encode("utf-16-be"), forced="utf-16").text == "é"
    with pytest.raises(LookupError, match="klingon"):
        decode_page(b"", forced="klingon")


@pytest.mark.parametrize(
    ("title", "codec", "text"),
    [("Fähre", "cp1252", GERMAN), ("Мост", "cp1251", RUSSIAN), ("老桥", "gbk", CHINESE)],
)
def test_a_legacy_title_in_a_utf8_page(title, codec, text):
    decoded = decode_page(page(title).encode(codec) + text.encode(), header("utf-8"))
    assert decoded == Decoded(page(title) + text, "UTF-8", "UTF-8", EncodingSource.HEADER, REPAIRED)


@every_script
def test_a_utf8_snippet_in_a_legacy_page(name, codec, text):
    snippet = "<p>Виджет погоды</p>" if len(text.encode()) > 100 else "<p>Crème</p>"
    decoded = decode_page(page(text).encode(codec) + snippet.encode(), header(name))
    assert decoded == Decoded(page(text) + snippet, name, name, EncodingSource.HEADER, REPAIRED)


def test_a_character_cut_by_a_teaser_is_one_error():
    decoded = decode_page(b"<p>Die F\xc3...</p>", header("utf-8"))
    assert (decoded.text, decoded.encoding) == ("<p>Die F\ufffd...</p>", "UTF-8")


@pytest.mark.parametrize(("codec", "text"), [("gbk", CHINESE), ("euc_jp", JAPANESE)])
@pytest.mark.parametrize("labelled", [True, False])
def test_a_stray_byte_does_not_rule_out_a_multibyte_encoding(codec, text, labelled):
    body = page(text).encode(codec) + b" \xb0 <p>" + text[5:].encode(codec)
    decoded = decode_page(body, header(codec if labelled else None))
    assert (decoded.text, decoded.notes) == (f"{page(text)} \ufffd <p>{text[5:]}", ())


@pytest.mark.parametrize(
    ("text", "label", "settled"),
    [
        ("Ferry times", None, True),
        ("Fähre", "utf-8", True),
        ("Fähre", None, False),
        ("Fähre", "latin1", False),
        (RUSSIAN, None, True),
        ("“AMANHÃ”", "utf-8", False),
        ("~{@OGE~}", None, False),
    ],
)
def test_when_a_utf8_title_is_settled(text, label, settled):
    assert is_settled(page(text).encode(), text, header(label)) is settled


def test_a_title_of_character_references_is_settled():
    assert is_settled(b"<title>F&auml;hre</title>", "Fähre")


@pytest.mark.parametrize("label", [None, "cp1251", "latin1"])
def test_a_legacy_title_is_settled_by_enough_text(label):
    start = page(RUSSIAN).encode("cp1251")
    more = "".join(f"<p>День {number}. {RUSSIAN}" for number in range(400)).encode("cp1251")
    assert not is_settled(start, RUSSIAN, header(label))
    assert is_settled(start, RUSSIAN, header(label), forced="cp1251")
    assert is_settled(start + more, RUSSIAN, header(label))


def test_a_clean_page_does_not_load_the_second_detector():
    code = (
        "import sys; from titlespider.page.encoding import decode_page;"
        "decode_page(b'<p>F\\xc3\\xa4hre', 'text/html; charset=utf-8');"
        "print('cchardet' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_unlabelled_russian_is_koi8_r_and_not_its_superset():
    text = "Последний паром отходит от причала в девять часов вечера, не опаздывайте."
    assert decode_page(text.encode("koi8-r")).encoding == "KOI8-R"
