"""The installed package as a wheel, and the exact versions of the libraries around it."""

import ast
import io
import sys
import zipfile
from base64 import urlsafe_b64encode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from importlib.metadata import Distribution, PackageNotFoundError, distribution, packages_distributions

from IPython.core.inputtransformer2 import TransformerManager
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from graders.common.errors import WorkbookError
from graders.grading.runner.readable import PACKAGE

_PROJECT = "evaluation-workbook"
_LINUX = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"}
_WHEEL = "Wheel-Version: 1.0\nGenerator: workbook\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def own_wheel() -> tuple[str, bytes]:
    """Its file name and contents. It is made from the installed files, so no source tree is needed."""
    installed = distribution(_PROJECT)
    stem = f"{_PROJECT.replace('-', '_')}-{installed.version}"
    files = {
        path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes()
        for path in sorted(PACKAGE.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
    for name in ("METADATA", "entry_points.txt"):
        files[f"{stem}.dist-info/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{stem}.dist-info/WHEEL"] = _WHEEL.encode()
    record = f"{stem}.dist-info/RECORD"
    lines = [
        f"{name},sha256={urlsafe_b64encode(sha256(data).digest()).rstrip(b'=').decode()},{len(data)}\n"
        for name, data in files.items()
    ]
    files[record] = "".join([*lines, f"{record},,\n"]).encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, data in files.items():
            wheel.writestr(name, data)
    return f"{stem}-py3-none-any.whl", packed.getvalue()


def pinned_requirements(code: Iterable[str], extra: Iterable[str]) -> str:
    """What the package needs on Linux, what `code` imports and the `extra` packages, at today's versions."""
    for name in extra:
        try:
            distribution(name)
        except (PackageNotFoundError, ValueError):
            raise WorkbookError(
                f"c.Gradescope.packages names {name!r}, which is not installed here. Install it, so that "
                "Gradescope gets the version that `workbook grade` uses."
            ) from None
    providers = packages_distributions()
    modules = {module for text in code for module in _imports(text)} - sys.stdlib_module_names
    imported = [name for module in modules for name in providers.get(module, ())]
    waiting = [(name, "") for name in (_PROJECT, *extra, *imported)]
    seen, pins = set(), {}
    while waiting:
        name, option = wanted = waiting.pop()
        # What only Linux needs is missing on other systems, and is installed with the wheel.
        with suppress(PackageNotFoundError):
            if wanted not in seen:
                seen.add(wanted)
                installed = distribution(name)
                pins[canonicalize_name(name)] = _pin(installed)
                for needed in map(Requirement, installed.requires or ()):
                    if not needed.marker or needed.marker.evaluate({**_LINUX, "extra": option}):
                        waiting += [(needed.name, option) for option in ("", *needed.extras)]
    return "".join(f"{name}{pin}\n" for name, pin in sorted(pins.items()) if name != _PROJECT)


def _pin(installed: Distribution) -> str:
    """Gradescope may have an older patch of this Python. A pin that needs a newer one then lapses."""
    bounds = SpecifierSet(",".join(installed.metadata.get_all("Requires-Python") or ()))
    oldest = "{}.{}.0".format(*sys.version_info)
    marker = " and ".join(
        f"python_full_version {one.operator} '{one.version}'" for one in bounds if oldest not in one
    )
    return f"=={Version(installed.version).public}{marker and ' ; '}{marker}"


def _imports(code: str) -> Iterator[str]:
    with suppress(SyntaxError):
        for node in ast.walk(ast.parse(TransformerManager().transform_cell(code))):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]
