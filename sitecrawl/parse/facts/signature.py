"""A short signature of a text, such that alike texts agree in most of its bytes.

It is MinHash with one permutation: each run of three words is hashed into one of `SIZE` bins, and a bin keeps a byte
of its least hash. The share of equal bytes in two signatures estimates the share of runs that the texts have in common.
"""

from zlib import crc32

from sitecrawl.core.system.lazy_regex import lazy_regex

SIZE = 128
_FEWEST_WORDS = 30
_ENOUGH_HASHES = SIZE * 4
# Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces, so each character stands for a word.
_UNSPACED = lazy_regex("([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff])")
# Looking for their first bytes in UTF-8 is far quicker than the pattern.
_UNSPACED_FIRST_BYTES = b"\xe0\xe1\xe3\xe4\xe5\xe6\xe7\xe8\xe9"


def signature_of(text: str) -> bytes:
    """Return `SIZE` bytes, or none for a text that is too short to compare."""
    encoded = text.encode(errors="replace")
    if any(map(encoded.__contains__, _UNSPACED_FIRST_BYTES)):
        encoded = " ".join(_UNSPACED.split(text)).encode(errors="replace")
    words = encoded.lower().split()
    if len(words) < _FEWEST_WORDS:
        return b""
    # A CRC can be continued with the next word, so these loops run in C and join no strings.
    hashes = list(map(crc32, words[2:], map(crc32, words[1:], map(crc32, words))))
    # Only the least hashes can win a bin, and sorting the rest would take most of the time.
    limit = (_ENOUGH_HASHES << 32) // len(hashes)
    contenders = {value for value in hashes if value < limit}
    # A text that repeats itself has too few of them.
    if len(contenders) < _ENOUGH_HASHES // 2:
        contenders = set(hashes)
    least = {value % SIZE: value for value in sorted(contenders, reverse=True)}
    return bytes(_filled(least))


def _filled(bins: dict[int, int]) -> list[int]:
    """An empty bin borrows from the one before it. Otherwise short texts would agree in their gaps."""
    value = bins[max(bins)]
    return [(value := bins.get(place, value + SIZE)) // SIZE % 256 for place in range(SIZE)]
