"""Imports the kit from the sources that a notebook's set-up cell carries. Nothing is written to disk."""

from __future__ import annotations

import importlib
import importlib.util
import json
import sys
import zlib
from typing import Any

FORMAT = 1


class _Importer:
    def __init__(self, package: str, files: dict[str, str]) -> None:
        self.sources = {
            f"{package}/{path}".removesuffix(".py").removesuffix("/__init__").replace("/", "."): (path, text)
            for path, text in files.items()
        }

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in self.sources:
            return None
        loader: Any = self
        return importlib.util.spec_from_loader(name, loader, is_package="__init__" in self.sources[name][0])

    def create_module(self, spec: Any) -> None:
        return None

    def exec_module(self, module: Any) -> None:
        path, text = self.sources[module.__name__]
        exec(compile(text, f"<workbook kit: {path}>", "exec"), module.__dict__)


def unpack(kit: dict[str, Any], namespace: dict[str, Any]) -> Any:
    """The notebook's self-check. Running the set-up cell again gives the same one, with all it has seen."""
    package = f"workbook_kit_{zlib.crc32(json.dumps(kit).encode()):08x}"
    if package not in sys.modules:
        sys.meta_path.append(_Importer(package, kit["files"]))
    module: Any = importlib.import_module(f"{package}.selfcheck")
    if not hasattr(module, "running"):
        module.running = module.SelfCheck(kit["notebook"], namespace)
    return module.running
