"""Runs a file of tests against a built program: run.py PROGRAM FILE [CLASS.TEST...].

FILE is relative to this folder. Exits 77, which CTest shows as skipped, if the tests need a GPU and
there is none.
"""

import importlib.util
import os
import sys
import tempfile
import unittest

SKIPPED = 77


def startable(program):
    """A program for another CPU gets a script beside it that starts it in JX_EMULATOR."""
    if not os.environ.get("JX_EMULATOR"):
        return program
    script = program + "-emulated"
    draft = "{}.{}".format(script, os.getpid())  # other tests are running
    with open(draft, "w") as file:
        file.write('#!/bin/sh\nexec "$JX_EMULATOR" "${0%-emulated}" "$@"\n')
    os.chmod(draft, 0o755)
    os.rename(draft, script)
    return script


def main():
    os.environ["JX_PROGRAM"] = startable(os.path.abspath(sys.argv[1]))
    os.chdir(os.path.dirname(os.path.abspath(__file__)))
    # By path, since folders here are named like Python's own modules.
    spec = importlib.util.spec_from_file_location("tests", os.path.abspath(sys.argv[2]))
    module = sys.modules["tests"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    with tempfile.TemporaryDirectory() as state:  # for the runs that trace and check keep
        os.environ["XDG_STATE_HOME"] = state
        result = unittest.main(module, argv=["run.py", "-v"] + sys.argv[3:], exit=False).result
    if not result.wasSuccessful():
        return 1
    return SKIPPED if result.testsRun == 0 else 0


if __name__ == "__main__":
    sys.exit(main())
