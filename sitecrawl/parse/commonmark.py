"""Sets up markdown-it-py for GitHub's Markdown, and has it note where each address is written.

The library gives only a block's lines. So the rules that read an address are wrapped, and put its
span into their token's `meta`: within the block's content or, for a definition, within the whole text.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise

from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.common.utils import normalizeReference
from markdown_it.helpers import parseLinkDestination, parseLinkLabel
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.footnote.index import footnote_def

from sitecrawl.core.forge.dialects import Dialect
from sitecrawl.core.system.lazy_regex import lazy_regex

InlineRule = Callable[[StateInline, bool], bool]
SpanOf = Callable[[StateInline, int], tuple[int, int] | None]

_SPACE = lazy_regex(r"[ \t\n]*")
_LABEL = lazy_regex(r"\[(?:[^\]\\]|\\.)*+\]:[ \t]*", re.DOTALL)
_BARE_START = r"(?<![A-Za-z0-9])(?i:https?|ftp)://(?=[^\W_]|[\[\U0001f300-\U0001faff])|(?<![^\s*_~(])www\.(?=[^\W_])"
_BARE = lazy_regex(rf'(?:{_BARE_START})(?:[^\s<>`"\[\]]|\[[^\s<\[\]]*+\](?!\())++')
_DOMAIN = lazy_regex(r"(?:\w+://)?([\w.-]*)")
_MAILBOX = lazy_regex(r"(?<![\w.+/@-])_*+([\w.+-]++)\Z", re.ASCII)
_MAIL_DOMAIN = lazy_regex(r"@[\w-]++(?:\.[A-Za-z0-9][\w-]*+)++(?<=[A-Za-z])(?!@)", re.ASCII)
_LONGEST_MAILBOX = 64
_TRAILING_ENTITY = lazy_regex(r"&[A-Za-z]+;\Z")
_LONGEST_ENTITY = 33
# Brackets right after a name or another bracket are an index, as in `rows[0][1]`.
_REFERENCE = lazy_regex(r"(?<![A-Za-z0-9\])])\[(?P<text>(?:[^\[\]`]|`[^`]*+`)++)\]\[(?P<label>[^\[\]]*+)\](?![(\[])")
_ADMONITION = lazy_regex(r'(?:!!!|\?\?\?\+?) ?[\w-]|===[+!]* +"')
_ADMONITION_INDENT = 4
# `[[Page]]`, `[[text|Page]]` or `[[image.png|alt=text]]`. `[[_TOC_]]` is a table of contents.
_WIKI_LINK = lazy_regex(
    r"\[\[(?!_TOC_)(?:(?P<text>[^\[\]|\n]++)\|(?![\w ]+=))?(?P<page>[^\[\]|\n]++)[^\[\]\n]*+\]\](?![(\[])"
)

_RAW_HEADING = lazy_regex(r"<[hH][1-6]")
# Each pair of brackets, and the address or label after it.
_LINK = lazy_regex(r"\[[^\[\]]*+(?=\])|\](?:\([^()]*+\)|\[[^\[\]]*+\])?")


class _Parser(MarkdownIt):
    """Leaves addresses as they are written, since nothing that it renders is ever shown."""

    def normalizeLink(self, url: str) -> str:
        return url

    def validateLink(self, url: str) -> bool:
        return True


@cache
def parser(is_mdx: bool = False, dialect: str = "") -> MarkdownIt:
    markdown = _Parser("commonmark", {"store_labels": True, "inline_definitions": True, "maxNesting": 50})
    markdown.enable(["table", "strikethrough"])
    if is_mdx:
        markdown.disable(["code", "html_block"])
    markdown.core.ruler.before("inline", "skip_prose", _skip_prose)
    blocks, inline = markdown.block.ruler, markdown.inline
    blocks.at("reference", _definition)
    blocks.before("reference", "footnote_def", footnote_def, {"alt": ["paragraph", "reference"]})
    if dialect == Dialect.MKDOCS:
        blocks.before("fence", "admonition", _admonition, {"alt": ["paragraph", "reference"]})
    elif dialect == Dialect.WIKI:
        inline.ruler.before("link", "wiki_link", _wiki_link)
    inline.ruler.at("link", _noting(rules_inline.link, "link_open", _after_label))
    inline.ruler.at("image", _noting(rules_inline.image, "image", _after_label))
    inline.ruler.at("autolink", _noting(rules_inline.autolink, "link_open", _in_angle_brackets))
    inline.ruler.at("html_inline", _noting(rules_inline.html_inline, "html_inline", _in_angle_brackets))
    inline.ruler.after("text", "bare_url", _bare_url)
    inline.ruler.after("text", "bare_email", _bare_email)
    inline.ruler.after("link", "undefined_reference", _undefined_reference)
    inline.terminator_re = re.compile(f"{inline.terminator_re.pattern}|(?=[hHfFw])(?:{_BARE_START})")
    for unseen in ("definition", "email", "undefined_reference", "footnote_reference_open", "footnote_reference_close"):
        markdown.add_render_rule(unseen, lambda *_: "")
    return markdown


def with_plain_prose(tokens: Sequence[Token]) -> list[Token]:
    """Return the tokens, with each block that can hold no anchor as it was written, less its links."""
    plain = {id(token): Token("text", "", 0, content=_LINK.sub("", token.content)) for token in _prose(tokens)}
    return [plain.get(id(token), token) for token in tokens]


def _prose(tokens: Sequence[Token]) -> list[Token]:
    """The texts that are no heading and have no HTML. A heading in HTML may hold any of them."""
    if any(token.type != "fence" and _RAW_HEADING.search(token.content) for token in tokens if token.content):
        return []
    texts = (token for before, token in pairwise(tokens) if token.content and before.type != "heading_open")
    return [token for token in texts if token.type in ("inline", "text") and "<" not in token.content]


def _skip_prose(state: StateCore) -> None:
    """Reading within the blocks takes nearly half of the time, and few of them can hold an anchor."""
    for token in _prose(state.tokens) if state.env.get("anchors_only") else ():
        token.type = "text"


def _destination_span(text: str, start: int, limit: int) -> tuple[int, int]:
    """The span of the destination at `start`, inside any angle brackets."""
    destination = parseLinkDestination(text, start, limit)
    if not destination.ok:
        return start, start
    return (start + 1, destination.pos - 1) if text[start] == "<" else (start, destination.pos)


def _definition(state: StateBlock, line: int, last_line: int, silent: bool) -> bool:
    if not rules_block.reference(state, line, last_line, silent):
        return False
    label = _LABEL.match(state.src, state.bMarks[line] + state.tShift[line])
    if label and not silent:
        start = label.end()
        if state.src[start] == "\n":
            next_line = line + label[0].count("\n") + 1
            start = state.bMarks[next_line] + state.tShift[next_line]
        state.tokens[-1].meta["span"] = _destination_span(state.src, start, state.eMarks[state.line - 1])
    return True


def _admonition(state: StateBlock, line: int, last_line: int, silent: bool) -> bool:
    """MkDocs's `!!! tip "Title"`, `???` or `=== "Tab"`. The indented lines below it are Markdown of their own."""
    title = state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]
    if state.is_code_block(line) or not _ADMONITION.match(title):
        return False
    if silent:
        return True
    token = state.push("inline", "", 0)
    token.content, token.map, token.children = title, [line, line + 1], []
    outer, state.blkIndent, state.line = state.blkIndent, state.sCount[line] + _ADMONITION_INDENT, line + 1
    # In a list item, Python-Markdown counts the indent from the item's mark, and CommonMark from its text.
    state.blkIndent -= state.blkIndent % _ADMONITION_INDENT
    state.md.block.tokenize(state, line + 1, last_line)
    state.blkIndent = outer
    return True


def _wiki_link(state: StateInline, silent: bool) -> bool:
    match = None if silent or state.linkLevel > 0 else _WIKI_LINK.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    page = "text" if "://" in (match["text"] or "") else "page"  # a web address may also come first
    token = state.push("link_open", "a", 1)
    token.attrs, token.meta["span"] = {"href": match[page].strip()}, match.span(page)
    state.push("text", "", 0).content = match["text"] or match["page"]
    state.push("link_close", "a", -1)
    state.pos = match.end()
    return True


def _noting(rule: InlineRule, token_type: str, span_of: SpanOf) -> InlineRule:
    """Return a rule that also notes the span of the address, unless a definition holds that."""

    def noting(state: StateInline, silent: bool) -> bool:
        start, known = state.pos, len(state.tokens)
        if not rule(state, silent):
            return False
        if not silent:
            token = next(token for token in state.tokens[known:] if token.type == token_type)
            token.meta["start"] = start
            if "label" not in token.meta and (span := span_of(state, start)):
                token.meta["span"] = span
        return True

    return noting


def _after_label(state: StateInline, start: int) -> tuple[int, int] | None:
    label_end = parseLinkLabel(state, state.src.index("[", start))
    space = _SPACE.match(state.src, label_end + len("]("))
    return _destination_span(state.src, space.end(), state.pos) if space and label_end >= 0 else None


def _in_angle_brackets(state: StateInline, start: int) -> tuple[int, int]:
    return start + 1, state.pos - 1


def _undefined_reference(state: StateInline, silent: bool) -> bool:
    """Note a `[text][label]` that the rule for links has refused. It stays text, so this takes nothing."""
    match = None if silent or state.linkLevel > 0 else _REFERENCE.match(state.src, state.pos, state.posMax)
    if match and normalizeReference(match["label"] or match["text"]) not in state.env.get("references", ()):
        state.push("undefined_reference", "", 0).meta = {"span": match.span(), **match.groupdict()}
    return False


def _bare_url(state: StateInline, silent: bool) -> bool:
    """An address in running text. `silent` is set while the end of a link's text is sought, where none counts."""
    match = None if silent or state.linkLevel > 0 else _BARE.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    address = _without_punctuation(match[0])
    domain = _DOMAIN.match(address)
    if domain and "_" in "".join(domain[1].split(".")[-2:]):
        return False
    token = state.push("link_open", "a", 1)
    token.attrs = {"href": f"http://{address}" if address.startswith("www.") else address}
    token.info = "auto"
    token.meta["span"] = (state.pos, state.pos + len(address))
    state.push("text", "", 0).content = address
    state.push("link_close", "a", -1)
    state.pos += len(address)
    return True


def _bare_email(state: StateInline, silent: bool) -> bool:
    """Note an email address in running text, at its `@`. What is before that has been read, so this takes nothing."""
    domain = None if silent or state.linkLevel > 0 else _MAIL_DOMAIN.match(state.src, state.pos, state.posMax)
    if domain and (mailbox := _MAILBOX.search(state.src, max(0, state.pos - _LONGEST_MAILBOX), state.pos)):
        token = state.push("email", "a", 0)
        token.attrs, token.info = {"href": f"mailto:{mailbox[1]}{domain[0]}"}, "auto"
        token.meta["span"] = (mailbox.start(1), domain.end())
    return False


def _without_punctuation(address: str) -> str:
    """Drop the end that belongs to the sentence, by the rules of GitHub's extended autolinks."""
    end = len(address)
    spare_parentheses = address.count(")") - address.count("(")
    while True:
        last = address[end - 1]
        if last == ";":
            entity = _TRAILING_ENTITY.search(address, max(0, end - _LONGEST_ENTITY), end)
            end = entity.start() if entity else end - 1
        elif last in "?!.,:*_~'":
            end -= 1
        elif last == ")" and spare_parentheses > 0:
            spare_parentheses -= 1
            end -= 1
        else:
            return address[:end]
