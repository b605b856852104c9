"""What `trace` does before it needs a GPU."""

import os
import shutil
import sys
from pathlib import Path

from support.harness import NO_GPU, PROGRAM, ROOT, ProgramTest, execute

NOBODY = 65534

# As Ubuntu's sudo leaves the environment, even with -E.
SUDO = """#!/bin/sh
[ "$1" = -E ] && shift
exec env -u PYTHONPATH -u LD_LIBRARY_PATH PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root "$@"
"""


class Refusals(ProgramTest):
    def test_bad_input(self):
        self.write("segment.py", "")
        self.assert_refused(["trace"], "after --")
        self.assert_refused(["trace", "python3", "segment.py"], "put -- before")
        self.assert_refused(["trace", "--", "no-such-program"], "no-such-program", "PATH")
        self.assert_refused(["trace", "--", "segment.py"], "write python3 segment.py")
        self.assert_refused(["trace", "--", "./segment.py"], "not an executable")
        self.assert_refused(["trace", "--seconds=0", "--", "true"], "--seconds")
        self.assert_refused(["trace", "--inject=prelod", "--", "true"], "did you mean 'preload'")
        self.assert_refused(["trace", "--own-code=src/yolo", "--", "true"], "is a path")
        self.assert_refused(["trace", "--record=no/a.jxr", "--", "true"], "--record")
        self.assert_refused(["trace", "--record=a", "--json=a", "--", "true"], "--record")

    def test_each_obstacle_has_its_own_remedy_and_the_program_is_not_started(self):
        def remedy(*words, code, **env):
            return self.run_program("trace", *words, code=code, env=dict(NO_GPU, **env)).stderr

        self.assertIn("Trace inside it", remedy("--", "sudo", "docker", "run", "image", code=4))
        cupti = ["--inject=driver", "--", "touch", "ran"]
        self.assertRegex(remedy(*cupti, code=3, CUDA_INJECTION64_PATH="/a.so"), "proxy.*nsys")
        self.assertIn("cannot run here", remedy("--", "touch", "ran", "--help", code=3))
        self.assertEqual(list(self.folder.iterdir()), [])


class RootOnAJetson(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("etc/nv_tegra_release", "# R36 (release), REVISION: 4.3")
        self.write("bin/sudo", SUDO).chmod(0o755)
        # Under an emulator, PROGRAM is a script beside the real one.
        self.starter = shutil.copy(PROGRAM, str(self.folder / "bin"))
        self.program = shutil.copy(PROGRAM.replace("-emulated", ""), str(self.folder / "bin"))
        self.folder.chmod(0o755)

    def check_remedy(self, python_folder, packages, env):
        """Pastes the remedy, with the tracer's own words taken out, since there is no GPU."""
        self.write(Path(packages) / "my_model.py", "print('my model')")
        env["PATH"] = "{}:{}/bin:/usr/bin:/bin".format(python_folder, self.folder)
        env["JETSON_XFER_ROOT"] = str(self.folder)
        drop_root = (lambda: os.setuid(NOBODY)) if os.geteuid() == 0 else None
        asked = [self.starter, "trace", "--inject=driver", "--", "python3", "-c", "import my_model"]
        done = execute(asked, env=env, preexec_fn=drop_root)
        self.assertEqual(done.returncode, 3, done.stderr)
        remedy = done.stderr[done.stderr.index("sudo -E") :]
        self.assertIn(self.program + " trace --inject=driver -- ", remedy)
        pasted = remedy.replace(self.program + " trace --inject=driver -- ", "")
        self.assertEqual(execute(["sh", "-c", pasted], env=env).stdout, "my model\n")
        plain = execute(["sh", "-c", "sudo python3 -c 'import my_model'"], env=env)
        self.assertNotEqual(plain.returncode, 0)

    def test_the_remedy_keeps_a_virtualenv(self):
        execute([sys.executable, "-m", "venv", "--without-pip", self.folder / "my env"])
        (packages,) = self.folder.glob("my env/lib/*/site-packages")
        self.check_remedy(self.folder / "my env/bin", packages, {"VIRTUAL_ENV": "my env"})

    def test_the_remedy_keeps_what_pip_user_installed(self):
        env = {"HOME": str(self.folder / "home")}
        python = Path(sys.base_prefix) / "bin"
        packages = execute(
            [python / "python3", "-m", "site", "--user-site"], env=env
        ).stdout.strip()
        self.check_remedy(python, packages, env)

    def test_outputs_belong_to_whoever_called_sudo(self):
        env = {"SUDO_UID": str(NOBODY), "SUDO_GID": str(NOBODY)}
        self.run_program("report", ROOT / "results/bench.json", "--json=a.json", env=env)
        owner = NOBODY if os.geteuid() == 0 else os.geteuid()
        self.assertEqual((self.folder / "a.json").stat().st_uid, owner)
