"""Text that was encoded twice is repaired, and text that only looks so is left alone."""

import pytest

from titlespider.items import Note
from titlespider.page.encoding import decode_page

UTF_8 = "text/html; charset=utf-8"


def misread(text: str, codec: str = "cp1252") -> str:
    return "".join(bytes([byte]).decode(codec, "ignore") or chr(byte) for byte in text.encode())


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("Fähre", "cp1252"),
        ("It’s “late” — 5 °C", "cp1252"),
        ("It’s “late” — 5 °C", "latin-1"),
        ("© 1999", "cp1252"),
        ("ÉTÉ À NÎMES", "cp1252"),
        ("Старый мост и река", "cp1252"),
        ("古い橋 🌉", "cp1252"),
        ("Старый мост и река", "cp1251"),
        ("Přívoz přes řeku", "cp1250"),
    ],
)
@pytest.mark.parametrize("rest", ["", "<p>Größe, AMANHÃ” и 橋"], ids=["whole", "part"])
def test_twice_encoded_text_is_repaired(text, codec, rest):
    decoded = decode_page(f"<title>{misread(text, codec)}</title>{rest}".encode(), UTF_8)
    assert decoded.text == f"<title>{text}</title>{rest}"
    assert (decoded.encoding, decoded.notes) == ("UTF-8", (Note.MOJIBAKE_REPAIRED,))


def test_three_layers_are_repaired():
    assert decode_page(misread(misread("l’été")).encode(), UTF_8).text == "l’été"


def test_characters_that_lost_their_last_byte_are_restored():
    garbled = "dÃ©jÃ  vu.Â <b>â€œOuiâ€?</b>"
    assert decode_page(garbled.encode(), UTF_8).text == "déjà vu. <b>“Oui”</b>"


@pytest.mark.parametrize(
    "text",
    [
        "“ATÉ AMANHÃ”",
        "AMANHÃ…",
        "MANHÃ\xa0de sol",
        "A LÃ E A RÃ",
        "«\xa0Un café\xa0»",
        "„Viel Spaß“ beim Fuß\xadball",
        "NESCAFÉ® und JOSÉ’s",
        "Ø\xa020 ×\xa030 ×\xa040 ×\xa050 ×\xa060 ×\xa070 ×\xa080 ×\xa090",
        "Register Ä–Ö",
        "SURSĂ\xa0nouă",
        "СІРІ РІКИ",
    ],
)
def test_true_text_is_left_alone(text):
    decoded = decode_page(f"<p>{text}</p>".encode(), UTF_8)
    assert (decoded.text, decoded.notes) == (f"<p>{text}</p>", ())


def test_a_sign_is_found_at_any_offset():
    for offset in range(2030, 2060):
        start = "é" + " " * offset
        assert decode_page(f"{start}Itâ€™s".encode(), UTF_8).text == f"{start}It’s"
