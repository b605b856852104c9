"""Runs test files against a built program: run.py PROGRAM FILE... [unittest's options].

Exits 77, which CTest shows as skipped, if the tests need a GPU and there is none.
"""

import os
import sys
import unittest

SKIPPED = 77


def main():
    os.environ["JX_PROGRAM"] = os.path.abspath(sys.argv[1])
    os.chdir(os.path.dirname(os.path.abspath(__file__)))
    result = unittest.main(module=None, argv=["run.py", "-v"] + sys.argv[2:], exit=False).result
    if not result.wasSuccessful():
        return 1
    return SKIPPED if result.testsRun == 0 else 0


if __name__ == "__main__":
    sys.exit(main())
