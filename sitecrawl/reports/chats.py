"""The webhook's message as each chat takes it: its keys, its size, and a site's text kept as text."""

import json
import re
from collections.abc import Callable
from typing import Any

from ada_url import URL

from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.core.text import printable, shortened

Payload = dict[str, Any]
Quote = Callable[[str], str]
"""Makes text from a site harmless in one chat's markup."""

_DISCORD_CHARACTERS = 2000
# Slack splits a longer message, which may cut a code span open.
_SLACK_CHARACTERS = 4000
_TEAMS_BYTES = 28_000
# Their hosts differ by region and cloud, and a relay has its own. The paths do not.
_GOOGLE_CHAT = lazy_regex(r"/v1/spaces/[^/]+/messages$")
_TEAMS = lazy_regex(r"/triggers/manual/paths/invoke|/webhookb2/")


def message(text: Callable[[Quote, int], str], rows: int = 0) -> Payload:
    """Return the keys that Slack, Mattermost and Discord show. `text` is asked for fewer rows until it fits."""

    def fitted(quote: Quote, most: int) -> str:
        shown = rows
        # Discord counts an emoji as two characters.
        while shown and len(text(quote, shown).encode("utf-16-le")) // 2 > most:
            shown -= 1
        return text(quote, shown)

    return {
        "text": fitted(_slack_code, _SLACK_CHARACTERS),
        "content": fitted(_code, _DISCORD_CHARACTERS),
        "allowed_mentions": {"parse": []},
    }


def body_for(url: URL, payload: Payload) -> bytes:
    """Return what to post to this webhook, given a payload that holds a `message`."""
    if _GOOGLE_CHAT.search(url.pathname):
        # It refuses any key that it does not know, and `<users/all>` is its mention.
        return _json({"text": payload["content"].replace("<", "%3C")})
    if _TEAMS.search(url.pathname):
        # Flows of a user's own have such an address too, and read the usual keys.
        payload = {**payload, "type": "message", "attachments": [_adaptive_card(payload["content"])]}
        while payload["changes"] and len(_json(payload)) > _TEAMS_BYTES:
            payload["changes"] = payload["changes"][:-1]
    return _json(payload)


def _adaptive_card(content: str) -> Payload:
    """A TextBlock would read Markdown, and has no code spans. A TextRun reads only such as `{{DATE(...)}}`."""
    lines = content.replace("`", "").replace("<", "%3C").replace("{{", "%7B%7B").split("\n")
    body = [{"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": line}]} for line in lines]
    card = {"$schema": "http://adaptivecards.io/schemas/adaptive-card.json", "type": "AdaptiveCard", "version": "1.2"}
    return {"contentType": "application/vnd.microsoft.card.adaptive", "content": {**card, "body": body}}


def _json(payload: Payload) -> bytes:
    """In UTF-8, which is shorter than escapes. A lone surrogate becomes an escape."""
    return json.dumps(payload, ensure_ascii=False).encode(errors="backslashreplace")


def _code(text: str) -> str:
    """In a code span Discord and Mattermost read no markup, and no mention survives."""
    text = printable(shortened(text, 400)).replace("`", "%60").replace("<@", "<%40")
    text = re.sub(r"@(?=(channel|here|all|everyone)\b)", "%40", text, flags=re.IGNORECASE)
    # Escapes lengthen it, and two such spans must fit into a message for Discord.
    return f"`{shortened(text, 450)}`"


def _slack_code(text: str) -> str:
    """Slack wants &, < and > as entities."""
    return _code(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
