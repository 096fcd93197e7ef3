"""Builds the native hook client, if there is a C compiler. Without it the hook is only slower."""

from __future__ import annotations

import os
import shlex
import subprocess
import sysconfig
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

NATIVE = "gatekeeper/daemon/client/native"


class NativeClient(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        in_place = Path(self.root, NATIVE)
        is_editable = version == "editable"
        self.scratch = tempfile.TemporaryDirectory(dir=in_place.parent if is_editable else None)
        built = Path(self.scratch.name, "native")
        if not _compile(in_place.with_suffix(".c"), built):
            self.app.display_warning("No C compiler works here, so hooks will start Python.")
        elif is_editable:
            built.replace(in_place)
        else:
            platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
            build_data.update(pure_python=False, tag=f"py3-none-{platform}")
            build_data["force_include"][str(built)] = NATIVE

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()


def _compile(source: Path, program: Path) -> bool:
    """A static program starts sooner, but not every system can link one."""
    command = [*shlex.split(os.environ.get("CC") or "cc"), "-O2", "-o", str(program), str(source)]
    for options in (["-static", "-s"], []):
        with suppress(OSError, subprocess.CalledProcessError):
            subprocess.run([*command, *options], check=True, capture_output=True)
            if subprocess.run([program]).returncode == 1:  # as it does with no arguments
                return True
    return False
