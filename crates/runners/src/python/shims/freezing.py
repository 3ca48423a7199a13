"""freezegun searches every module each time it starts, which is most of what such tests cost."""

import sys
import warnings
from types import ModuleType

from .imports import file_of


def speed_up(for_forks: bool) -> None:
    """Changes what the search costs, and not what it finds."""
    api = sys.modules.get("freezegun.api")
    sorted_hash = getattr(api, "_get_module_attributes_hash", None)
    search = getattr(api, "_get_cached_module_attributes", None)
    if not (api and sorted_hash and search):
        return

    def names_hash(module: ModuleType) -> object:
        if type(module) is ModuleType and "__dir__" not in (names := module.__dict__):
            return id(module), hash(tuple(names))
        return sorted_hash(module)

    vars(api)["_get_module_attributes_hash"] = names_hash
    if for_forks:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for module in list(sys.modules.values()):
                # Searching a lazy module would import things.
                if type(module) is ModuleType and file_of(module) and "__dir__" not in vars(module):
                    search(module)
