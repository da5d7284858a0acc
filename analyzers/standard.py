"""Each language's standard stop words: articles, pronouns, prepositions and the like."""

from functools import cache

from analyzers.terms import words

# The `stop-words` package's English list has 1,300 words, "computer" and "information" among them.
_ENGLISH = """
    a an the this that these those each every either neither some any no all both such other another
    i me my we our ours you your yours he him his she her hers it its they them their theirs
    myself ourselves yourself himself herself itself themselves who whom whose which what
    am is are was were be been being have has had having do does did doing
    can cannot could may might must shall should will would s t ll ve don doesn didn isn aren wasn
    about above across after against along among around as at before behind below between beyond by
    during for from in into of off on onto out over per since than through throughout to toward towards
    under until up upon via with within without
    and or but nor so yet if because although though while whereas whether when where why how
    not also only very too just then there here thus hence however therefore more most many much several
"""

# Words on the package's lists that can be a record's subject.
_CONTENT = {
    "cs": "design email den článek článku články clanek clanku clanky strana téma těma tema večer zprávy",
    "es": "empleo estado estados fuerza lugar poder saber sentido sentidos tiempo trabajo valor verdad",
    "fi": "aika apu jää",
    "fr": "droite essai état été force mine mot parole passé personne personnes pièce sujet valeur voie",
    "it": "collo faccia gente lavoro nome persone stati stato",
    "pt": "caminho corrente direita estado nome povo saber tempo trabalho valor verdade",
    "ru": "время времени жизнь люди мира человек",
    "sv": "beslut höger rätt vänster",
}


@cache
def standard_words(language: str) -> frozenset[str]:
    """The language's list; empty for a language that has none."""
    if language == "en":
        return frozenset(_ENGLISH.split())
    import stop_words

    code = "nb" if language == "no" else language
    listed = stop_words.get_stop_words(code) if code in stop_words.LANGUAGE_MAPPING else []
    whole = (found[0] for found in map(words, listed) if len(found) == 1)
    return frozenset(whole) - set(_CONTENT.get(language, "").split())
