"""How often `compare` is right on a real GPU: gate_trial.py JETSON_XFER FOLDER [COUNT [OPTION]...].

Measures whichever reports FOLDER lacks, which takes a GPU, PyTorch and about five minutes, and then
compares them pair by pair. With COUNT it takes only that many unchanged `bench` reports, made with
the OPTIONs.
"""

import collections
import itertools
import json
import subprocess
import sys
from pathlib import Path
from typing import Counter, Iterable, List, Sequence

PROGRAM = str(Path(sys.argv[1]).resolve())
FOLDER = Path(sys.argv[2]).resolve()
IS_WHOLE = len(sys.argv) < 4
BENCHES = [f"bench-{number}.json" for number in range(10 if IS_WHOLE else int(sys.argv[3]))]

LOOP = """import torch

layers = [torch.nn.Conv2d(3 if i == 0 else 32, 32, 3, padding=1) for i in range(8)]
model = torch.nn.Sequential(*layers).cuda().eval()
frame = torch.rand(1, 3, 1024, 2048, device="cuda")
with torch.no_grad():
    for _ in range(60):
        logits = model(frame)
        mask = logits.argmax(1).to(torch.uint8).cpu()
"""
WITH_ITEM = LOOP.replace("        mask", "        best = logits.max().item()\n        mask")

RIVAL = """import torch
x = torch.rand(4096, 4096, device="cuda")
print(flush=True)
while True:
    (x @ x).sum().item()
"""


def measure(name: str, *words: str) -> None:
    if not (FOLDER / name).exists():
        command = [PROGRAM, words[0], "--json", name, *words[1:]]
        subprocess.run(command, cwd=FOLDER, stdout=subprocess.DEVNULL, check=True)


def measure_changes() -> None:
    if not (FOLDER / "bench-shared.json").exists():
        with subprocess.Popen([sys.executable, "-c", RIVAL], stdout=subprocess.PIPE) as rival:
            try:
                assert rival.stdout and rival.stdout.readline(), "PyTorch did not start"
                measure("bench-shared.json", "bench")
            finally:
                rival.terminate()
    for name, source, runs in [
        ("loop-a", LOOP, 1),
        ("loop-item", WITH_ITEM, 1),
        ("loop-b", LOOP, 1),
        ("loop-runs-a", LOOP, 3),
        ("loop-runs-b", LOOP, 3),
    ]:
        (FOLDER / "loop.py").write_text(source)
        measure(name + ".json", "trace", f"--runs={runs}", "--", sys.executable, "loop.py")


def judge(title: str, pairs: Iterable[Sequence[str]], *options: str) -> None:
    gates: Counter[str] = collections.Counter()
    rows: Counter[str] = collections.Counter()
    noises: List[float] = []
    spared = 0
    for pair in pairs:
        command = [PROGRAM, "compare", *pair, "--json=-", *options]
        report = json.loads(subprocess.run(command, cwd=FOLDER, stdout=subprocess.PIPE).stdout)
        gates[report["gate"]] += 1
        rows.update(row["verdict"] for row in report["results"])
        noises += [row["noise_percent"] for row in report["results"] if row["noise_percent"]]
        spared += report["gate"] != "fail" and any(
            "can drift this far" in row["note"] for row in report["results"]
        )
    noise = f", median noise {sorted(noises)[len(noises) // 2]:.1f}%" if noises else ""
    print(f"{title}: pairs {dict(gates)}, rows {dict(rows)}{noise}")
    print(f"  {spared} more would fail without the margin for drift")


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name in BENCHES:
        measure(name, "bench", *sys.argv[4:])
    judge("bench, unchanged", itertools.permutations(BENCHES, 2))
    judge("the same at 10%", itertools.permutations(BENCHES, 2), "--threshold=10%")
    for metric in ["delivered", "transfer"]:
        judge(f"the same by {metric}", itertools.permutations(BENCHES, 2), f"--metric={metric}")
    if not IS_WHOLE:
        return
    measure_changes()
    judge("bench, with the GPU shared", [(name, "bench-shared.json") for name in BENCHES])
    judge("a loop, one run", itertools.permutations(["loop-a.json", "loop-b.json"]))
    judge("a loop, three runs", itertools.permutations(["loop-runs-a.json", "loop-runs-b.json"]))
    judge("with .item()", [(name, "loop-item.json") for name in ["loop-a.json", "loop-b.json"]])


if __name__ == "__main__":
    main()
