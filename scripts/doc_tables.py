"""Rewriting the measured tables in docs/."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
ACCURACY_PAGE, CLASSIFIERS_PAGE = DOCS / "accuracy.md", DOCS / "classifiers.md"


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def rewrite_table(page: Path, name: str, table: str) -> None:
    """Print the table, and put it between the page's <!-- name --> and <!-- /name --> marks."""
    print(table, end="\n\n", flush=True)
    between_marks = re.compile(f"(?<=<!-- {name} -->\n).*(?=<!-- /{name} -->)", re.DOTALL)
    text, found = between_marks.subn(f"{table}\n", page.read_text(encoding="utf-8"))
    if not found:
        raise SystemExit(f"{page} has no marks for the table '{name}'; put them back.")
    page.write_text(text, encoding="utf-8")
