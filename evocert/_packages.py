"""`proofs`, `evolve` and `checks` are common names: a user's own must not shadow ours."""

import os
import sys
from importlib.util import find_spec

_ROOT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def prefer_own_packages() -> None:
    for name in ("proofs", "evolve", "checks"):
        spec = find_spec(name)
        if spec and spec.origin and os.path.samefile(spec.origin, _get_own_origin(name)):
            continue
        if name in sys.modules:
            raise ImportError(
                f"evocert needs its own package `{name}`, but {sys.modules[name]} is already "
                "imported under that name. Rename yours, or use the `evocert` command."
            )
        # Worker processes inherit the path, so they find the same packages.
        sys.path.insert(0, _ROOT)


def _get_own_origin(name: str) -> str:
    return os.path.join(_ROOT, name, "__init__.py")
