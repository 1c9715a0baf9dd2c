"""Causal impact against bsts-causalimpact. bench.impact_speed prints its own Markdown."""

import subprocess
import sys

from bench.isolation import MeasurementError
from bench.section import Row, Section

LIMIT = 600  # the first run installs the peer


def _run() -> Row:
    command = [sys.executable, "-m", "bench.impact_speed"]
    try:
        return {"text": subprocess.check_output(command, text=True, timeout=LIMIT).strip()}
    except subprocess.TimeoutExpired:
        raise MeasurementError(f"over {LIMIT} s") from None
    except subprocess.CalledProcessError:
        raise MeasurementError("crashed") from None


def _render(rows: dict[str, Row]) -> str:
    row = rows["impact"]
    return f"**{row['failed']}**" if "failed" in row else row["text"]


SECTION = Section("impact", lambda _: {"impact": _run}, _render)
