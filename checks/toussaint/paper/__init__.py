"""One module for each experiment. To add one, add a module here that defines `EXPERIMENT`.

`verify` imports them all, so they load numba, scipy and matplotlib only where they use them.
"""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from checks.toussaint.definition import Experiment


@cache
def load_experiments() -> dict[str, Experiment[Any]]:
    names = [module.name for module in iter_modules(__path__)]
    found = {name: import_module(f"{__name__}.{name}").EXPERIMENT for name in names}
    return dict(sorted(found.items(), key=lambda entry: entry[1].index))
