"""Fills the templates. Whatever goes into one is escaped."""

from datetime import datetime
from functools import partial
from pathlib import Path

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from arrs import wording
from arrs.wording import Language
from arrs_review.access.sessions import csrf_token
from arrs_review.index.figures import PARIS
from arrs_review.web.visit import Visit, language_of, session_token
from arrs_review.words import say, words

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(
    request: Request, template: str, visit: Visit | None = None, status: int = 200, **content: object
) -> HTMLResponse:
    language, token = language_of(request), session_token(request)
    base = f"/centres/{visit.archive.centre}" if visit else ""
    page = _TEMPLATES.get_template(f"{template}.html").render(
        content,
        page=template,
        visit=visit,
        base=base,
        language=language,
        say=partial(say, language=language),
        label=partial(wording.label, language=language),
        percent=partial(_percent, language=language),
        age=partial(_age, language=language),
        moment=lambda seconds: f"{datetime.fromtimestamp(seconds, PARIS):%d/%m/%Y %H:%M}",
        for_scripts={
            "base": base,
            "csrf": csrf_token(token),
            "words": words(language),
            "roles": visit.roles if visit else [],
        },
    )
    return HTMLResponse(page, status)


def _percent(share: float, language: Language) -> str:
    return f"{wording.number(100 * share, language, 1)} %"


def _age(seconds: float, language: Language) -> str:
    for unit, length_s in (("days", 86400), ("hours", 3600)):
        if seconds >= 2 * length_s:
            return say(f"unit.{unit}", language, count=int(seconds // length_s))
    return say("unit.minutes", language, count=int(seconds // 60))
