"""The price in a page's product markup."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from turbohtml import Element

from titlespider.page.facts.jsonld import Graph, Thing, has_type
from titlespider.page.facts.lines import MAX_VALUE, is_small, letters_of
from titlespider.page.facts.markup import Markup
from titlespider.page.facts.site import Site

_FOR_SALE = ("product", "productgroup", "productmodel", "book", "application", "car", "vehicle")
_ASKED = (None, "SalePrice", "http://schema.org/SalePrice", "https://schema.org/SalePrice")
_MAX_OFFERS = 50
_MAX_AMOUNT = 10**15
_AMOUNT = re.compile(r"[^\d-]{0,12}(\d(?:[\d.,'’ ]{0,20}\d)?)(?:[.,][-–]+)?\D{0,12}")
_CODE = re.compile(r"[A-Za-z]{3}")
# "$" and "¥" each stand for several currencies.
_SIGNS = {"€": "EUR", "£": "GBP", "₹": "INR", "₽": "RUB", "₩": "KRW"}


@dataclass(frozen=True, slots=True)
class Price:
    amount: float
    currency: str | None


def find_price(markup: Markup, site: Site) -> Price | None:
    """From JSON-LD, else <meta> tags, else microdata. A list of products has no price."""
    prices = chain(_from_json_ld(markup, site), _from_metas(markup), _from_microdata(markup))
    return next(filter(None, prices), None)


def _from_json_ld(markup: Markup, site: Site) -> Iterator[Price | None]:
    graph = markup.graph
    products = graph.of_type(*_FOR_SALE)[:_MAX_OFFERS]
    names = [letters_of("".join(graph.lines(product, "name")[:1])) for product in products]
    # An article's markup may offer a subscription, which its title does not name.
    if len(set(names) - {""}) > 1 or markup.works:
        title = letters_of(site.without_name(markup.title))
        own = {name for name in names if name and name in title}
        # "Kettle" and "Kettle Lid" are both in the title of the lid's page.
        best = max(own, key=len, default=None)
        if not all(name in (best or "") for name in own):
            return
        products = [each for each, name in zip(products, names, strict=True) if name == best]
    for product in products[:4]:
        variants = [product, *_things(graph, product, "hasVariant")]
        offers = (offer for each in variants for offer in _things(graph, each, "offers"))
        # Of several variants, the page shows the one at its own address.
        for offer in sorted(islice(offers, _MAX_OFFERS), key=lambda o: o.get("url") != markup.base):
            yield from _offer_prices(graph, offer)


def _offer_prices(graph: Graph, offer: Thing) -> Iterator[Price | None]:
    details = _things(graph, offer, "priceSpecification")
    # The others are list prices and the like.
    asked = [each for each in details if each.get("priceType") in _ASKED]
    inner = _things(graph, offer, "offers") if has_type(offer, "aggregateoffer") else []
    for each in (offer, *asked, *inner):
        currency = each.get("priceCurrency") or offer.get("priceCurrency")
        yield _price(each.get("price"), currency) or _price(each.get("lowPrice"), currency)


def _things(graph: Graph, thing: Thing, key: str) -> list[Thing]:
    return [each for each in graph.values(thing, key) if isinstance(each, dict)][:_MAX_OFFERS]


def _from_metas(markup: Markup) -> Iterator[Price | None]:
    if markup.works and not markup.is_product:  # the price of reading an article
        return
    for prefix in ("product:sale_price", "product:price", "og:price"):
        amount, currency = (markup.meta(f"{prefix}:{part}") for part in ("amount", "currency"))
        yield _price(next(amount, None), next(currency, None))


def _from_microdata(markup: Markup) -> Iterator[Price | None]:
    amounts = markup.microdata("price") or markup.microdata("lowPrice")
    owners = {each: each.closest("[itemtype*=Product i]") for each in amounts}
    if len(set(owners.values())) > 1 or markup.works:  # the page's own product holds its heading
        headed = {
            each.closest("[itemtype*=Product i]") for each in markup.document.select("h1")[:4]
        }
        amounts = [each for each in amounts if owners[each] and owners[each] in headed]
    for amount in amounts[:1]:
        scope = amount.closest("[itemscope]") or markup.document
        currency = scope.select_one("[itemprop~=priceCurrency]")
        yield _price(
            _value(amount), currency and _value(currency), shown=not amount.attr("content")
        )


def _value(element: Element) -> str:
    return element.attr("content") or (element.text if is_small(element) else "")


def _price(amount: object, currency: object, shown: bool = False) -> Price | None:
    signs = f"{currency if isinstance(currency, str) else ''}"
    if isinstance(amount, str) and len(amount) <= MAX_VALUE:
        signs += amount
        amount = _number(" ".join(amount.split()), shown)
    if isinstance(amount, bool) or not isinstance(amount, int | float):
        return None
    if not 0 <= amount < _MAX_AMOUNT:
        return None
    if isinstance(currency, str) and _CODE.fullmatch(currency.strip()):
        return Price(float(amount), currency.strip().upper())
    return Price(
        float(amount), next((code for sign, code in _SIGNS.items() if sign in signs), None)
    )


def _number(text: str, shown: bool) -> float | None:
    """1,299.50, 1.299,50 or 1 299. In 1.299 the dot groups thousands only if it is `shown`."""
    if not (found := _AMOUNT.fullmatch(text)):
        return None
    whole, *groups = re.split(r"[.,'’ ]", found[1])
    marks = re.findall(r"\D", found[1])
    fraction = ""
    if marks and marks[-1] in ".," and marks.count(marks[-1]) == 1:
        lone_dot = marks == ["."] and not shown
        if len(groups[-1]) != 3 or len(marks) > 1 or lone_dot or whole == "0":
            fraction = groups.pop()
    # India groups by two, except for the last three digits.
    if groups and (len(groups[-1]) != 3 or any(len(group) not in (2, 3) for group in groups)):
        return None
    return float(f"{whole}{''.join(groups)}.{fraction}")
