"""The words that the rules look for. `|` stands between one phrase and the next."""

import re


def any_of(phrases: tuple[str, ...]) -> str:
    """A pattern for the longest of these that matches."""
    return "|".join(map(re.escape, sorted(phrases, key=len, reverse=True)))


def _phrases(text: str) -> tuple[str, ...]:
    return tuple(" ".join(phrase.split()) for phrase in text.split("|"))


def _words(text: str) -> frozenset[str]:
    return frozenset(_phrases(text))


# Each month in English, German, French, Spanish, Portuguese, Italian, Dutch, Polish, Czech, the
# Nordic languages, Finnish, Turkish, Indonesian, Russian and Ukrainian, as it is written in a date.
MONTHS = (
    """january jan januar jänner janvier janv enero ene janeiro gennaio gen januari stycznia ledna
    tammikuuta ocak января янв січня""",
    """february feb februar février févr fév febrero fevereiro fev febbraio februari lutego února
    helmikuuta şubat февраля фев лютого""",
    """march mar märz mär mrz maerz mars marzo março maart marca března marts maaliskuuta mart maret
    марта березня""",
    "april apr avril avr abril abr aprile kwietnia dubna huhtikuuta nisan апреля апр квітня",
    "may mai mayo maio maggio mei maja května maj toukokuuta mayıs мая травня",
    "june jun juni juin junio junho giugno czerwca června kesäkuuta haziran июня червня",
    """july jul juli juillet juil julio julho luglio lipca července heinäkuuta temmuz июля липня""",
    """august aug août agosto ago augustus sierpnia srpna augusti elokuuta ağustos agustus августа
    авг серпня""",
    """september sep sept septembre septiembre setembro settembre września září syyskuuta eylül
    сентября сен вересня""",
    """october oct oktober okt octobre octubre outubro ottobre października října lokakuuta ekim
    октября окт жовтня""",
    """november nov novembre noviembre novembro listopada listopadu marraskuuta kasım ноября ноя
    листопада""",
    """december dec dezember dez décembre déc diciembre dic dezembro dicembre grudnia prosince
    desember joulukuuta aralık декабря дек грудня""",
)

# Beginnings of the words that say what a date is.
PUBLISHED = _phrases("""
    publi|posted|created|written|asked|submitted|veröffentlich|erstellt|erschienen|geschrieben|
    gepubliceerd|pubblicat|opublikowan|опублик|发布|發布|公開|投稿
""")
MODIFIED = _phrases("""
    updat|modifi|edited|revised|last change|aktualis|geändert|änderung|bearbeitet|stand:|
    mis à jour|mise à jour|actualiz|atualiz|aggiorna|bijgewerkt|aktualiz|обновл|更新
""")
OTHER_DATES = _phrases("""
    joined|member since|registered|reviewed|accessed|retrieved|expire|deadline|until|valid|
    effective|born|starts|ends|due|deliver|release date|released:|beginn|today|heute|mitglied seit|
    registriert|abgerufen|gültig|termin|©|copyright
""")

# What stands before a name in a byline. The first kind needs no other evidence.
WRITTEN_BY = _phrases("""
    written by|posted by|words by|story by|text by|article by|authored by|submitted by|started by|
    thread starter|about the author|author:|authors:|author(s)|geschrieben von|verfasst von|
    erstellt von|veröffentlicht von|artikel von|beitrag von|text von|text:|autor:|autorin:|
    autoren:|autor/in:|autor*in|contributor:|contributors:|autora:|écrit par|rédigé par|publié par|
    auteur:|auteur :|escrito por|publicado por|scritto da|autore:|geschreven door|автор:|作者：|
    作者:|著者：
""")
BY = _phrases("by|von|par|por|door|di|av|af|author|authors|autor|autorin|autoren|auteur|автор")
# Somebody who had a part in the page, but did not write it.
OTHER_ROLES = _phrases("""
    review|edit|fact|check|verified|approved|photo|image|picture|illustrat|credit|design|power|
    sponsor|present|translat|host|sort|filter|shop|last post|inspired|backed|trusted|developed|
    made|built|foto|bild|übersetz|präsentiert|geprüft|traduit
""")
AND = _phrases("and|und|et|y|&|with")
# The words of a name that have no capital.
PARTICLES = _words("""
    von|van|de|der|den|del|della|di|da|das|dos|du|la|le|el|al|bin|ibn|ter|ten|zu|v.|of|the|for
""")
# What follows a name after a comma, and is not another author.
AFFILIATIONS = _words("""
    editor|writer|reporter|correspondent|contributor|columnist|journalist|director|manager|founder|
    co-founder|president|officer|head|lead|senior|chief|specialist|expert|analyst|engineer|
    consultant|professor|coach|dietitian|strategist|marketing|staff|ceo|cto|vp|contributing|
    associate|university|institute|college|foundation|network|department|news|projektleiter|
    projektleiterin|assistant|executive|certified|registered|redakteur|redakteurin|korrespondent|
    korrespondentin
""")
# A byline or a value of markup that holds only these names nobody.
NOBODY = _words("""
    admin|administrator|webmaster|author|authors|autor|user|unknown|anonymous|guest|null|none|
    undefined|default|name|your|super|root|editor|writer|staff|contributor|n|a|by|the|bild|ja|my|
    me|us
""")
# A byline's name has none of these words, which are those of buttons and labels.
NOT_NAMES = _words("""
    about|all|article|articles|posts|more|read|view|share|follow|comment|comments|reply|updated|
    published|posted|written|reviewed|edited|min|minutes|home|login|subscribe|contact|bio|profile|
    category|categories|tags|date|twitter|facebook|linkedin|instagram|email|e-mail|print|author|
    authors|by|this|our|you|your|is|are|to|how|what|why|table|contents|related|uncategorized|sign|
    log|visit|hello|reading|paid|zur|zum|vom|registrieren|anmelden|youtube|offline|letzte|rss|
    reviewer|mon|tue|wed|thu|fri|sat|on|click|here|next|previous|last|show|search|menu|privacy|
    policy|terms|mehr|alle|artikel|kommentar|kommentare|teilen|drucken|über|autor|autorin|uhr|
    beiträge|foto
""")

# Where a name ends. Capitals count here, since "In" and "Le" may be names.
AFTER_NAMES = _phrases("""
    on|am|le|el|in|at|für|vom|from|updated|Updated|published|Published|posted|Posted|Last|reviewed|
    Reviewed|edited|Edited|is|ist
""")
# What a site adds to its name in one place and not in another.
AROUND_SITE_NAMES = _words("""
    the|www|com|org|net|de|at|ch|co|uk|io|fr|es|blog|online|magazine|official|site|home|homepage|
    forum|forums|inc|ltd|llc|gmbh|ag
""")

# Folders in the address of an author's own page.
AUTHOR_FOLDERS = _phrases("""
    author|authors|autor|autoren|auteur|auteurs|contributor|contributors|writer|writers|staff
""")
PROFILE_FOLDERS = _phrases("user|users|u|member|members|profile|profiles|people")

# The names of <meta> tags, the most trusted first.
AUTHOR_METAS = _phrases("""
    citation_author|author|article:author|dc.creator|dcterms.creator|parsely-author|
    sailthru.author|byl
""")
PUBLISHED_METAS = _phrases("""
    article:published_time|og:published_time|og:article:published_time|article:published|
    datepublished|citation_publication_date|citation_date|dc.date.issued|dcterms.issued|
    parsely-pub-date|pubdate|publishdate|publish-date|publish_date|published_time|published_date|
    published-date|publication_date|publication-date|sailthru.date
""")
DATE_METAS = _phrases("dcterms.created|dc.date.created|date|dc.date|dcterms.date")
MODIFIED_METAS = _phrases("""
    article:modified_time|og:updated_time|datemodified|dcterms.modified|dc.date.modified|
    last-modified|lastmod
""")

# Parts of a class or an id.
AUTHOR_MARKS = _phrases("""
    author|byline|autor|auteur|writer|creator|username|user-name|user-details|postuser|postleft|
    post-user|poster-info
""")
DATE_MARKS = _phrases("date|time|publish|posted|datum|fecha|meta|byline|created")
OTHER_DATE_MARKS = _phrases("event|hours|current|today|deadline|delivery")
# A sidebar is elsewhere too, unless it is called the article's own.
OWN_SIDEBAR_MARKS = _phrases("post|story|article|main|meta|author|publish")
ELSEWHERE_MARKS = _phrases("""
    comment|kommentar|related|recommend|teaser-list|popular|trending|testimonial|reviews|review-|
    reviewer|wp-caption|image-caption|photo-|image-credit|cookie|newsletter-sign|site-footer|
    weather
""")
