"""Where one ``name=value`` ends and the next begins. Help needs this, so it needs no SymPy."""

import re

_EQUALS = re.compile(r"(?<![<>!=])=(?!=)")
# A name, which may have braces and a command such as \hat, and then an equals sign.
_NEXT = re.compile(r"[,;\s]+(?=(?:[^\s=,;()<>!{}\[\]]|\{[^=\s]*\})+\s*=(?!=))")


def is_binding(text: str) -> bool:
    """Whether its first equals sign is outside brackets, unlike that of ``knn(k=3)``."""
    name, *value = _EQUALS.split(text, maxsplit=1)
    return bool(value) and _is_balanced(name)


def split_bindings(text: str) -> list[str]:
    """The bindings in a text such as "m=100, delta=0.05"."""
    text, start, parts = text.strip(",; \n"), 0, []
    for gap in _NEXT.finditer(text):
        part = text[start : gap.start()]
        if is_binding(part) and _is_balanced(part) and not part.endswith("="):
            parts.append(part)
            start = gap.end()
    return [*parts, text[start:]]


def _is_balanced(text: str) -> bool:
    return sum(map(text.count, "([{")) == sum(map(text.count, ")]}"))
