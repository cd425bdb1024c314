from sitecrawl.sources.words import is_word, may_be_name, names_an_edition


def test_a_word_is_known_with_its_prefix_and_suffix():
    known = ["pear", "peas", "making", "copies", "verification", "unlocked", "reinstalling", "nasa", "london", "a"]
    unknown = ["paes", "makeing", "copys", "unpear", "instalation", "straße", "pear" * 20]
    assert list(filter(is_word, known + unknown)) == known


def test_a_name_is_known_by_its_capital():
    assert names_an_edition("london") and not names_an_edition("north")
    assert may_be_name("north") and not may_be_name("pear")
