"""Plain text out of a field that may hold HTML, links and mail addresses."""

import html
import re
import string
import unicodedata

BREAK = " | "  # replaces what is taken out, so that the words on either side don't form a phrase
MARKUP_ALLOWANCE = 20  # characters of HTML read for each character of text wanted

_HIDDEN = re.compile(r"<(script|style)\b.*?(?:</\1\s*>|$)|<!--.*?(?:-->|$)", re.I | re.S)
_INLINE_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|span|mark|code|sub|sup|font)\b[^<>]*>", re.I)
_TAG = re.compile(r"</?[a-zA-Z][\w:-]*(?:\s[^<>=]*=[^<>]*|\s*/?)>|<[!?][^<>]*>")  # but not "x<y or y>z"
_URL = re.compile(r"\b(?:(?:https?|ftp|file)://|www\.|data:\w+/)\S+")
_MAIL_DOMAIN = re.compile(r"@[\w-]+\.[\w.-]+")
_MAILBOX = string.ascii_letters + string.digits + "._+-"


def plain(text: str, max_chars: int) -> str:
    """Without tags, entities and addresses, and cut to length."""
    text = text[: max_chars * MARKUP_ALLOWANCE]
    if "&" in text:
        text = html.unescape(html.unescape(text))  # feeds often escape twice
    if "<" in text:
        text = _TAG.sub(BREAK, _INLINE_TAG.sub("", _HIDDEN.sub(BREAK, text)))
    if len(text) > max_chars:
        text = shortened(text, max_chars)
    if "www." in text or ("/" in text and ("://" in text or "data:" in text)):
        text = _URL.sub(BREAK, text)
    if "@" in text:
        *before, last = _MAIL_DOMAIN.split(text)
        text = BREAK.join([*(part.rstrip(_MAILBOX) for part in before), last])
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def shortened(text: str, chars: int) -> str:
    """Cut at a space if one is near, so that the text doesn't end in half a word."""
    space = text.rfind(" ", max(chars - 30, 1), chars + 1) if len(text) > chars else -1
    return text[: chars if space < 0 else space]
