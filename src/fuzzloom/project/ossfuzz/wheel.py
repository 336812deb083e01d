"""A wheel of the fuzzloom that is running, for a build that has nowhere to fetch it from."""

import hashlib
import io
import zipfile
from base64 import urlsafe_b64encode
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path

import fuzzloom

_WHEEL = b"Wheel-Version: 1.0\nGenerator: fuzzloom\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
_ENTRY_POINTS = b"[console_scripts]\nfuzzloom = fuzzloom.cli:main\n"


def wheel_name() -> str:
    return f"fuzzloom-{distribution('fuzzloom').version}-py3-none-any.whl"


def wheel_of_kit() -> bytes:
    """Without the suite. The same code gives the same bytes."""
    installed, package, facade = (
        distribution("fuzzloom"),
        Path(fuzzloom.__file__).parent,
        find_spec("fuzz_common"),
    )
    assert facade and facade.origin
    info = f"fuzzloom-{installed.version}.dist-info"
    files = {
        file.relative_to(package.parent).as_posix(): file.read_bytes()
        for file in sorted(package.rglob("*"))
        if file.is_file() and "__pycache__" not in file.parts
    }
    files["fuzz_common.py"] = Path(facade.origin).read_bytes()
    for name in "METADATA", "licenses/LICENSE":
        files[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    files |= {f"{info}/WHEEL": _WHEEL, f"{info}/entry_points.txt": _ENTRY_POINTS}
    rows = [f"{name},sha256={_digest(content)},{len(content)}\n" for name, content in files.items()]
    files[f"{info}/RECORD"] = "".join([*rows, f"{info}/RECORD,,\n"]).encode()
    with zipfile.ZipFile(wheel := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return wheel.getvalue()


def _digest(content: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
