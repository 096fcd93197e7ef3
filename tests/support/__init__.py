"""What the tests share: a stand-in for Claude Code, the real client's rig, and isolation."""

import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
GATEKEEPER = str(Path(sys.executable).with_name("gatekeeper"))
