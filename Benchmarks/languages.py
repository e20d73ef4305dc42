"""The cells for translated answers, beside the same requests with no language."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from calls import Answer
from cells import SEEDBED
from datasets import OURS, Dataset, listed, made, write_array
from features import steadily
from samples import Sample
from stage import Contender, Jobs, Setup, await_columns

UNTRANSLATED = "untranslated"
WORDS = {"de": "Artikel", "fr": "Élément", "sv": "Föremål", "uk": "Річ"}


@dataclass(frozen=True)
class Translated(Dataset):
    """The same records, with their names in some more languages."""

    @cached_property
    def seeds(self) -> Path:
        def make(folder: Path) -> None:
            fields = {"name": {"translations": "names.{language}"}, "names": {"onRequest": True}}
            items = {"fields": fields, "additionalProperties": True}
            (folder / "seedbed.json").write_text(json.dumps({"collections": {"items": items}}))
            names = ", ".join(f"'{tag}', replace(name, 'Item', '{word}')" for tag, word in WORDS.items())
            select = self.select_json.replace("json_object(", f"json_object('names', json_object({names}), ", 1)
            write_array(folder / "items.json", self.texts(select))

        return made(self.folder / "translated", make)


def suite(data: Dataset, setup: Setup) -> Jobs:
    contender = Contender(SEEDBED, Translated(data.size, data.shape, data.root), setup)
    key = data.id_template(as_text=False)

    def measure(path: str, language: str, word: str) -> Sample:
        def is_in_language(n: int, answer: Answer) -> bool:
            names = [record["name"] for record in listed(answer)]
            return bool(names) and all(name.startswith(word) for name in names)

        call = replace(contender.call(path + language), check=is_in_language, numbers=data.numbers)
        # The first query in a language has its columns built.
        call.answer()
        time.sleep(0.5)
        list(await_columns(call.server))
        return steadily(contender, call)

    def both(path: str) -> dict[str, Callable[[], Sample]]:
        return {
            SEEDBED: partial(measure, path, "&translate=sv", WORDS["sv"]),
            UNTRANSLATED: partial(measure, path, "", "Item"),
        }

    return {
        "a translated record": both(f"{OURS}/{key}?"),
        "a translated page of up to 100": both(f"{OURS}?id__gte={key}&sort=id&limit=100"),
        "`contains` in translated text": both(OURS + "?name__contains={id}"),
        "search in translated text": both(OURS + "?q={id}"),
    }
