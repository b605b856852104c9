"""What must work from any installation, outside the checkout and with no GPU."""

import os
from pathlib import Path

from support.harness import NO_GPU, PROGRAM, ROOT, execute


def check_installed(test, program):
    """`test` is a ProgramTest."""
    start = [os.environ["JX_EMULATOR"], program] if os.environ.get("JX_EMULATOR") else [program]

    def printed(words, code, env):
        done = execute(start + words, env=env, cwd=str(test.folder))
        test.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done.stdout

    test.assertIn("A CPU timer bills", printed(["report", ROOT / "results/bench.json"], 0, NO_GPU))
    test.assertIn("No GPU can be used", printed(["doctor"], 0, NO_GPU))
    printed(["bench"], 3, NO_GPU)
    fake = Path(PROGRAM).with_name("fake-cuda")
    if not fake.exists():
        return
    libraries = filter(None, [str(fake), os.environ.get("LD_LIBRARY_PATH")])
    env = {"LD_LIBRARY_PATH": ":".join(libraries), "JETSON_XFER_CUPTI": str(fake / "libcupti.so.1")}
    for way in ["--inject=proxy", "--inject=driver"]:
        traced = printed(["trace", way, "--", fake / "planted", "wait-billed-to-copy"], 0, env)
        test.assertRegex(traced, r"(?s)planted\.cu:\d+: [\d.,]+ fps.*cudaMemcpy")
        checked = printed(["check", way, "--", fake / "racy", "download"], 1, env)
        test.assertIn("host-read-in-flight", checked)
