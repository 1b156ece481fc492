"""Superscripts, subscripts, fractions and formulas, which read alike in every mode."""

import pytest

from titlespider import read_page

HALF = "<mfrac><mn>1</mn><mn>2</mn></mfrac>"
TEX = '<annotation encoding="application/x-tex">{}</annotation>'
KATEX = (
    f"<span class=katex><span><math><semantics>{HALF}{TEX}</semantics></math></span>"
    "<span class=katex-html><span>2</span><span>1</span></span></span>"
)


@pytest.mark.parametrize("mode", ["all", "main", "markdown"])
@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("2<sup>32</sup>, 10<sup>−3</sup>, 2<sup>n</sup>", "2^32, 10^−3, 2^n"),
        ("<span>2</span><!-- --><span><sup><span>n</span>+1</sup></span>", "2^(n+1)"),
        ("101<sub>2</sub> x<sub>1</sub><sup>2</sup>", "101_2 x1^2"),
        ("1<sup>st</sup> 2<sup>e</sup> H<sub>2</sub>O m<sup>2</sup>", "1st 2e H2O m2"),
        ("R2<sup>®</sup> 1931<sup>[2]</sup>", "R2® 1931[2]"),
        ("in 1931<sup><a>2</a></sup> or 1932.<sup>3</sup>", "in 1931[2] or 1932.[3]"),
        ("<sup>16</sup>40 days", "16 40 days"),
        ("2<sup>1</sup>/<sub>2</sub> 3<sup>1</sup>⁄4", "2 1/2 3 1⁄4"),
        ("10<sup>3</sup>/4", "10^3/4"),
        ("$19.<sup>99</sup> $5<sup>00</sup> 7<sup>.50</sup>", "$19.99 $5.00 7.50"),
        (f"<math><mn>3</mn>{HALF}</math>", "3 1/2"),
        (f"3<math>{HALF}</math>4", "3 1/2 4"),
        (
            "<math><mfrac> <mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow> <mn>2</mn> </mfrac></math>",
            "(a+1)/2",
        ),
        (f"<math><msup><mn>2</mn>{HALF}</msup></math>", "2^(1/2)"),
        ("<math><msubsup><mi>x</mi><mn>1</mn><mn>2</mn></msubsup></math>", "x_1^2"),
        ("<math><mn>2</mn><msqrt><mn>3</mn></msqrt></math>", "2√(3)"),
        ("<math><mroot><mn>8</mn><mn>3</mn></mroot></math>", "8^(1/3)"),
        ("<math><mfenced><mn>1</mn><mn>2</mn></mfenced></math>", "(1,2)"),
        (KATEX.format("\\frac{1}{2} % half\n"), r"$\frac{1}{2}$"),
        (
            r"<span class=mwe-math-element><math alttext='{\displaystyle x_{1}}'></math>"
            "<img alt=x></span>",
            "$x_{1}$",
        ),
        ("<span class=MathJax_Preview>x2</span><script type=math/tex>x^2</script>", "$x^2$"),
        ("<math alttext='pi'><mi>π</mi></math>", "π"),
    ],
)
def test_numbers_stay_apart_and_a_formula_comes_once(html, expected, mode):
    page = read_page(f"<p>So {html} it is".encode(), "text/html; charset=utf-8", text=mode)
    assert page.text == f"So {expected} it is"


def test_a_number_on_another_line_or_in_another_cell_is_not_beside_it():
    html = b"<p>1</p><sup>2</sup><br>3<table><tr><td>4<td><sup>5</sup></table>"
    assert read_page(html).text == "1\n2\n3\n4 5"


def test_the_heading_is_written_alike():
    assert read_page(b"<h1>2<sup>32</sup> tides</h1>").h1 == "2^32 tides"
