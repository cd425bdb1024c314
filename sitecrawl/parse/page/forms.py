"""Finds a page's login form, and fills it in."""

import re
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlencode

from sitecrawl.core.addresses import without_query
from sitecrawl.core.records import Document, LoginForm, Role
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.media import decode_body

if TYPE_CHECKING:
    from parsel import Selector

_PASSWORD = "input[type=password]"
_TYPED_IN = "input:not([type]), input[type=text], input[type=email], input[type=tel], input[type=number]"
_LARGEST_LOGIN_PAGE = 2 << 20
_MOST_TEXT_AROUND_FORM = 600
_AT_THE_EDGE = "self::aside or self::nav or self::header or self::footer or self::dialog"
_NOT_CONTENT = f"{_AT_THE_EDGE} or self::form or self::a or self::script or self::style or self::head"
_ASKS_TO_LOG_IN = lazy_regex(
    r"\b(log|sign)[- ]?[io]n\b|denied|restricted|unauthori[sz]ed|authenticat|session (has )?expired"
    r"|anmeld|connexion|iniciar sesi",
    re.IGNORECASE,
)
_OTHER_PURPOSE = lazy_regex(r"regist|sign[-_ ]?up|create|join\b|new[-_]?pass|change|reset|delete", re.IGNORECASE)
_USER = lazy_regex(r"user|login|mail|name|account", re.IGNORECASE)
_ONE_TIME_CODE = lazy_regex(r"otp|2fa|mfa|one.?time|two.?factor|(verif|auth)\w*code|^(code|token|pin)$", re.IGNORECASE)
_REFUSAL = lazy_regex(r"\b(wrong|invalid|incorrect|failed|bad)\b", re.IGNORECASE)


class Submission(NamedTuple):
    url: str
    body: str
    """Form-encoded. It ends with the password field's name and "=", and only the session adds the value."""


class FormError(Exception):
    """Why a page cannot be used to log in, in words that follow "it"."""


def login_form_of(page: Document, body: bytes, content_type: str) -> int:
    """Return the `LoginForm` level of a page that has been read, and has a password field."""
    if len(body) > _LARGEST_LOGIN_PAGE:
        return LoginForm.NONE
    tree = FormPage(body, content_type).tree
    # A form that scripts send may have no form element.
    forms = [form for form in tree.css("form") or [tree] if _is_for_logging_in(form)]
    if not forms:
        return LoginForm.NONE
    if all(form.xpath(f"ancestor::*[{_AT_THE_EDGE}]") for form in forms):
        return LoginForm.BOX
    headings = " ".join([page.title, *tree.xpath("//h1[not(ancestor::form)]//text()").getall()])
    if _ASKS_TO_LOG_IN.search(headings):
        return LoginForm.PAGE
    text = "".join(tree.xpath(f"//text()[not(ancestor::*[{_NOT_CONTENT}])]").getall())
    if len(" ".join(text.split())) > _MOST_TEXT_AROUND_FORM:
        return LoginForm.BOX
    leads_on = any(link.roles & Role.NAVIGATION for link in page.links.values())
    return LoginForm.MAIN if leads_on or page.title else LoginForm.PAGE


class FormPage:
    """A page that is met while logging in."""

    def __init__(self, body: bytes, content_type: str, url: str = "") -> None:
        from parsel import Selector  # slow to load, and most crawls never need it

        self.tree = Selector(text=decode_body(body, content_type), type="html", base_url=url)
        self._url = url
        for field in self.tree.css("input[type]"):
            field.root.set("type", field.attrib["type"].strip().lower())

    @property
    def has_login_form(self) -> bool:
        return any(map(_is_for_logging_in, self.tree.css("form")))

    @property
    def asks_for_code(self) -> bool:
        """Whether a form wants nothing but a second factor."""
        for form in self.tree.css("form"):
            fields = form.css(f"{_TYPED_IN}, {_PASSWORD}")
            names = fields.xpath("@name | @id | @autocomplete").getall()
            if len(fields) == 1 and any(map(_ONE_TIME_CODE.search, names)):
                return True
        return False

    @property
    def speaks_of_refusal(self) -> bool:
        return any(map(_REFUSAL.search, self.tree.xpath(f"//text()[not(ancestor::*[{_NOT_CONTENT}])]").getall()))

    def fill_in(self, user: str) -> Submission:
        """Return what a browser would post for the login form. Raises FormError if there is none that can be sent."""
        from form2request import form2request
        from w3lib.html import get_base_url

        forms = [form for form in self.tree.css("form") if _is_for_logging_in(form)]
        if not forms:
            raise FormError("has no login form, or scripts build it")
        form = max(forms, key=lambda each: _user_field(each) is not None)
        password_field = form.css(_PASSWORD).attrib.get("name")
        if not password_field or form.attrib.get("method", "").strip().lower() != "post":
            raise FormError("has a form that needs scripts, or that would put the password in an address")
        for disabled in form.css("[disabled][name]"):
            del disabled.root.attrib["name"]
        user_field = _user_field(form)
        values = [(password_field, None), *([(user_field, user)] if user_field else [])]
        if form.attrib.get("action"):
            form.root.getroottree().docinfo.URL = get_base_url(self.tree.get(), self._url)
        # form2request leaves out a field whose value is None.
        request = form2request(form, values, method="POST", enctype="application/x-www-form-urlencoded")
        fields = [request.body.decode(), urlencode({password_field: ""})]
        return Submission(request.url, "&".join(filter(None, fields)))


def _is_for_logging_in(form: "Selector") -> bool:
    """A form to register or to change a password has several password fields, or says what it is for."""
    passwords = form.css(_PASSWORD)
    if len(passwords) != 1:
        return False
    button = form.css("button:not([type]), [type=submit]")[:1]
    label = " ".join(button.xpath("@value | .//text()").getall())
    if passwords.attrib.get("autocomplete") == "current-password" and form.css(_TYPED_IN):
        return True
    if _ASKS_TO_LOG_IN.search(label):
        return True
    action = without_query(form.attrib.get("action", ""))
    names = [*form.xpath("@id | @name").getall(), *passwords.xpath("@name | @autocomplete").getall()]
    return not any(map(_OTHER_PURPOSE.search, [label, action, *names]))


def _user_field(form: "Selector") -> str | None:
    """Return the name of the field for the user's name: the nearest before the password that is named like one."""
    names: list[str] = []
    for field in form.css(f"{_TYPED_IN}, {_PASSWORD}"):
        if field.attrib.get("type") == "password" and names:
            break
        if field.attrib.get("type") != "password" and field.attrib.get("name"):
            names.insert(0, field.attrib["name"])
    return next(filter(_USER.search, names), names[0] if names else None)
