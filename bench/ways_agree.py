#!/usr/bin/env python3
"""How far the proxy's waits are from CUPTI's, in the recordings that the GPU's tests have kept.

Run tests/gpu/test_trace.py once for each JX_WAY, each time with JX_KEEP naming a new folder.
"""

import argparse
import json
import subprocess
from pathlib import Path
from typing import Dict

# A shorter wait is mostly what the tool's own cost has left of it.
SHORTEST_WAIT_US = 1000


def waits_in(program: Path, recording: Path) -> Dict[str, float]:
    """Each line's mean wait for a call."""
    report = json.loads(subprocess.check_output([program, "report", recording, "--json=-"]))
    return {row["id"]: row["wait_us"] / row["calls"] for row in report["results"] if row["calls"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="jetson-xfer")
    parser.add_argument("cupti", type=Path, help="the folder of CUPTI's recordings")
    parser.add_argument("proxy", type=Path, help="the folder of the proxy's")
    arguments = parser.parse_args()
    errors, short_gaps_us = [], []
    for recording in sorted(arguments.cupti.glob("*.jxr")):
        other = arguments.proxy / recording.name
        if recording.name.startswith("check-") or not other.exists():
            continue
        by_cupti, by_proxy = (waits_in(arguments.program, path) for path in (recording, other))
        for line in sorted({*by_cupti, *by_proxy}):
            cupti_us, proxy_us = by_cupti.get(line, 0), by_proxy.get(line, 0)
            print(f"{recording.stem:36} {line:28} {cupti_us:9.1f} us {proxy_us:9.1f} us")
            if max(cupti_us, proxy_us) < SHORTEST_WAIT_US:
                short_gaps_us.append(abs(proxy_us - cupti_us))
            else:
                errors.append(abs(proxy_us - cupti_us) / max(cupti_us, 1))
    if not errors:
        parser.error("the folders have no trace with a long wait in common")
    print(
        f"Of {len(errors)} lines that wait 1 ms or more, {sum(e <= 0.05 for e in errors)} agree "
        f"within 5%, and the worst is off by {max(errors):.1%}. The other {len(short_gaps_us)} are "
        f"off by at most {max(short_gaps_us, default=0):.0f} us."
    )


if __name__ == "__main__":
    main()
