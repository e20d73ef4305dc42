"""Gives Seeds/countries.json its translations, from Debian's unicode-cldr-core. Run it in the project's root."""

import json
from pathlib import Path
from xml.etree import ElementTree

LOCALES = Path("/usr/share/unicode/cldr/common/main")
COUNTRIES = Path("Seeds/countries.json")
LANGUAGES = """
    ar bg bn ca cs da de el es fa fi fr he hi hr hu id it ja ko
    ms nl no pl pt pt-PT ro ru sk sv sw th tr uk ur vi zh zh-Hant
"""
# The tags that devices send for these, which would otherwise get no translation, or the other script.
ALIASES = {"nb": "no", "zh-HK": "zh-Hant", "zh-TW": "zh-Hant"}


def names(language: str) -> dict[str, str]:
    """By country code. A regional locale lists only the names that differ from its language's."""
    root = ElementTree.parse(LOCALES / f"{language.replace('-', '_')}.xml")
    territories = root.iterfind("localeDisplayNames/territories/territory")
    return {each.attrib["type"]: each.text or "" for each in territories if "alt" not in each.attrib}


def main() -> None:
    sources = {language: language for language in LANGUAGES.split()} | ALIASES
    by_language = {language: names(source) for language, source in sorted(sources.items())}
    lines = []
    for country in json.loads(COUNTRIES.read_text(encoding="utf-8")):
        code = country["id"]
        country["translations"] = {language: own[code] for language, own in by_language.items() if code in own}
        lines.append(json.dumps(country, ensure_ascii=False, separators=(",", ":")))
    COUNTRIES.write_text("[\n" + ",\n".join(lines) + "\n]\n", encoding="utf-8")


if __name__ == "__main__":
    main()
