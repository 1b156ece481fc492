import pytest

from titlespider import read_page

PAGE = b"""<title>Shop</title><script id="data">{"n": 1}</script><!-- built today -->
<div class="item" data-sku=" K-1 "><h2>
  <b>New</b> Steel   kettle</h2><p>Boils<br>fast<style>p{}</style></p>
<span class="price"></span></div>
<div class="item"><span class="price">9</span><a>Top</a><a href="/lid">Lid</a></div>
<table><tr><th>Weight<td>1 kg</table>"""


@pytest.mark.parametrize(
    ("selector", "value"),
    [
        ("h2", "New Steel kettle"),
        (".item p", "Boils fast"),
        ("tr", "Weight 1 kg"),
        ("table", "Weight 1 kg"),
        ("title", "Shop"),
        ("#data", '{"n": 1}'),
        (".missing", None),
        (".price", None),  # the first match is empty, and the second is another item's
        ("h2::text", "Steel kettle"),
        ("h2 ::text", "New"),
        ("h2:has(> b)::text", "Steel kettle"),
        (".item::attr(data-sku)", "K-1"),
        ("a::attr(href)", "/lid"),
        ("a::attr('href')", "/lid"),
        ("h1::text, a::attr(href)", "/lid"),
        ("th:contains('Weight') + td", "1 kg"),
        ("//h2", "New Steel kettle"),
        ("//h2/text()", "Steel kettle"),
        ("(//a)[2]/@href", "/lid"),
        ("//th[. = 'Weight' or . = ']']/following-sibling::td", "1 kg"),
        ("//comment()", "built today"),
        ("normalize-space(//h2)", "New Steel kettle"),
        ("count(//a)", "2"),
        ("number(//h2)", None),
        ("boolean(//h1)", "false"),
        ("//h1", None),
    ],
)
def test_first_match(selector, value):
    assert read_page(PAGE, field={"mine": selector}).mine == value


@pytest.mark.parametrize(
    ("selector", "message"),
    [
        (" ", "is empty"),
        *(
            (css, "not a valid CSS selector")
            for css in ("div[", "p::txt", "p::attr()", "p:nope", "p >", "p::text b", "a/@href")
        ),
        *(
            (xpath, "not valid XPath")
            for xpath in ("//p[", "//p[nope(.)]", "//p[$x]", "//p[contains(.)]", "count('a')")
        ),
    ],
)
def test_a_bad_selector_is_refused_whatever_the_page(selector, message):
    with pytest.raises(ValueError, match=message):
        read_page(b"<title>Empty</title>", field={"mine": selector})
