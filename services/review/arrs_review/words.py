"""The screen's words in English and French, for the pages and for their scripts."""

import tomllib
from functools import cache
from pathlib import Path

from arrs.wording import Language


@cache
def words(language: Language) -> dict[str, str]:
    tables = tomllib.loads((Path(__file__).parent / "words.toml").read_text(encoding="utf-8"))
    return {
        f"{table}.{key}": both[language == "fr"] for table in tables for key, both in tables[table].items()
    }


def say(word: str, language: Language, **details: object) -> str:
    return words(language)[word].format(**details)
