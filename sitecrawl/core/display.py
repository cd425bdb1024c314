"""Addresses as people write them: `/café.html` for `/caf%C3%A9.html`.

Whatever could pass for something else stays encoded. The result is for reading; files, links and commands keep the URL.
"""

import unicodedata
from urllib.parse import quote, unquote

from sitecrawl.core import urls
from sitecrawl.core.system.lazy_regex import lazy_regex

_HOST = lazy_regex(r"^(https?://)([^/:?#]+)")
_URL_IN_PROSE = lazy_regex(r"https?://\S+")
# Escapes of ASCII, such as %2F and %20, are no part of a word: decoded, they would say something else.
_WORD = lazy_regex(r"(?:%[89A-Fa-f][0-9A-Fa-f]|(?<!%)(?<!%[0-7])[A-Za-z]|[^\x00-\x7f])+")
# Letters, marks and symbols that Unicode calls printable, but that draw nothing.
_BLANK = lazy_regex("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]")
_LIKE_PUNCTUATION = lazy_regex(r"SOLIDUS|SLASH|DIAGONAL|HYPHEN|DASH|MINUS|COLON|RATIO$|DOT LEADER|ELLIPSIS")
_LIKE_LATIN = {"CYRILLIC", "GREEK", "ARMENIAN", "CHEROKEE", "COPTIC", "LISU"}
_UNLIKE_LATIN = {"CJK", "HANGUL", "THAI", "ARABIC", "HEBREW", "DEVANAGARI", "BENGALI", "TAMIL"}
_WRITTEN_WITH_HAN = {"HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "IDEOGRAPHIC"}
# Latin-1 and Latin Extended-A, without the letters that pass for plain ones, such as the dotless i.
_PLAINLY_LATIN = lazy_regex("[a-z0-9\xdf-\xf6\xf8-\u0130\u0134-\u0137\u0139-\u013e\u0141-\u0148\u014a-\u017e-]+")
# Letters of Chinese and Japanese that are a single slanted stroke or dot.
_STROKES = lazy_regex("[\u4e3f\u4e40\u4e41\u4e36\u30fb]|^[\u30ce\u30fc]|^[\u4e00\u30bd\u30be\u30f3]$")


def readable(url: str, *, decomposed: bool = False) -> str:
    """Decode a URL or a part of one for display. Any text is accepted, and no control character comes out.

    `decomposed` also decodes accents that are written apart (NFD), for a caller that can tell the reader so.
    """
    if "xn--" in url:
        url = _HOST.sub(lambda match: match[1] + readable_host(match[2]), url)
    if url.isascii() and "%" not in url and url.isprintable():
        return url
    return "".join(map(_visible, _WORD.sub(lambda word: _readable_word(word[0], decomposed), url)))


def with_readable_urls(sentence: str, *, decomposed: bool = False) -> str:
    """Decode the URLs in a sentence, which must hold no command to paste."""
    return _URL_IN_PROSE.sub(lambda url: readable(url[0], decomposed=decomposed), sentence)


def has_decomposed_accents(url: str) -> bool:
    return readable(url, decomposed=True) != readable(url)


def readable_host(name: str) -> str:
    """Decode a host name's punycode, if each label is plainly of one script."""
    try:
        labels = [
            label[4:].encode().decode("punycode") if label.startswith("xn--") else label for label in name.split(".")
        ]
    except UnicodeError:
        return name
    decoded = ".".join(labels)
    is_plain = all(label.isascii() or _is_plain_label(label, labels[-1]) for label in labels)
    return decoded if is_plain and urls.normalize(f"http://{decoded}/") == f"http://{name}/" else name


def _is_plain_label(label: str, top_level: str) -> bool:
    if _PLAINLY_LATIN.fullmatch(label):
        return True
    scripts = _scripts(label)
    if len(scripts) != 1 or _STROKES.search(label) or not all(map(_is_clear, label)):
        return False
    # A whole word of Cyrillic can spell "apple", but not under a Cyrillic top level.
    return scripts <= _UNLIKE_LATIN or (scripts <= _LIKE_LATIN and scripts == _scripts(top_level))


def _readable_word(word: str, decomposed: bool) -> str:
    try:
        decoded = unquote(word, errors="strict")
    except UnicodeError:
        return word
    if decoded.isascii():
        return word
    scripts = _scripts(decoded)
    is_mixed = "LATIN" in scripts and scripts & _LIKE_LATIN
    # An accent that is written apart looks like the usual one, and is often the very reason for a 404.
    is_regular = unicodedata.is_normalized("NFC", decoded) or (decomposed and unicodedata.is_normalized("NFD", decoded))
    has_loose_mark = not is_regular or unicodedata.category(decoded[0])[0] == "M"
    return _encoded(word) if is_mixed or has_loose_mark else decoded


def _visible(character: str) -> str:
    return character if _is_clear(character) else _encoded(character)


def _is_clear(character: str) -> bool:
    """Whether it can be seen, and is not to be taken for ASCII."""
    if character.isascii():
        return character.isprintable()
    return (
        character.isprintable()
        and not _BLANK.match(character)
        and not unicodedata.normalize("NFKC", character).isascii()
        and not _LIKE_PUNCTUATION.search(unicodedata.name(character, ""))
    )


def _scripts(text: str) -> set[str]:
    """The first word of a letter's name in Unicode is its script."""
    names = {unicodedata.name(letter, "").partition(" ")[0] for letter in text if letter.isalpha()}
    return {"CJK" if name in _WRITTEN_WITH_HAN else name for name in names}


def _encoded(text: str) -> str:
    return quote(text, safe="%", errors="replace")
