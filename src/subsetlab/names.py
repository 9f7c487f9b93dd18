"""Turn the names that users type into objects, or into an error that suggests the nearest one."""

import difflib
import pkgutil
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any


def listed(names: Sequence[Any], most: int = 8) -> str:
    """Names for a one-line message."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more


def refuse_repeats(names: Iterable[Any]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"Column names are repeated: {listed(repeated)}. Give each column its own.")


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or nothing."""
    folded = {other.casefold(): other for other in known}
    nearest = difflib.get_close_matches(name.casefold(), folded, n=1, cutoff=0.5)
    return f" Did you mean {folded[nearest[0]]!r}?" if nearest else ""


def check_name(name: object, valid: Collection[str], kind: str) -> None:
    """Raise ``ValueError`` unless ``name`` is one of ``valid``."""
    if isinstance(name, str) and name in valid:
        return
    hint = suggestion(str(name), valid)
    raise ValueError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(sorted(valid))}.")


def resolve(name: str, registry: Mapping[str, Any], kind: str) -> Any:
    """Look up a short name in ``registry``, or import ``module:attribute``."""
    if ":" not in name:
        check_name(name, registry, kind)
        return registry[name]
    try:
        return pkgutil.resolve_name(name)
    except Exception as error:  # importing runs the user's module, which may raise anything
        raise ValueError(f"Cannot import the {kind} {name!r}: {type(error).__name__}: {error}.") from error
