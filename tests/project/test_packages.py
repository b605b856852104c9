"""The .deb and the .tar.gz, installed outside the checkout."""

import os
import re
import shutil
import tarfile
import tempfile
import unittest
from pathlib import Path

from support.harness import NO_GPU, PROGRAM, ROOT, ProgramTest, execute
from support.installed import check_installed

BUILD = Path(PROGRAM).parent
CPACK = os.environ.get("JX_CMAKE", "cmake")[: -len("cmake")] + "cpack"
EMULATED = bool(os.environ.get("JX_EMULATOR"))
not_emulated = unittest.skipIf(EMULATED, "it is about this machine")
COMPLETE = """source "$0"; COMP_WORDS=(jetson-xfer "$@"); COMP_CWORD=$#; _jetson_xfer
echo "${COMPREPLY[@]}" """


def succeed(*command, **options):
    done = execute(command, **options)
    if done.returncode != 0:
        raise AssertionError("{}: {}{}".format(command, done.stdout, done.stderr))
    return done.stdout


def commands_of(*words):
    """Each command below these words, by the program's own help."""
    text = succeed(PROGRAM, *words, "--help").partition("Subcommands:\n")[2].split("\n\n")[0]
    for name in re.findall(r"^  (\w+)", text, re.MULTILINE):
        yield words + (name,)
        yield from commands_of(*words, name)


def flags_of(words):
    text = succeed(PROGRAM, *words, "--help").partition("Options:\n")[2].split("\n\n")[0]
    return re.findall(r"^  (?:-h,)?(--[\w-]+)", text, re.MULTILINE)


class Packages(ProgramTest):
    @classmethod
    def setUpClass(cls):
        cls.place = Path(tempfile.mkdtemp())
        succeed(CPACK, "-B", cls.place, cwd=str(BUILD))
        (cls.deb,) = cls.place.glob("*.deb")
        (tar,) = cls.place.glob("*.tar.gz")
        succeed("tar", "-xf", tar, "-C", cls.place)
        cls.prefix = cls.place / "moved here"
        (cls.place / tar.name[: -len(".tar.gz")]).rename(cls.prefix)

    @classmethod
    def tearDownClass(cls):
        shutil.rmtree(str(cls.place))

    def check_installation(self, prefix):
        program = prefix / "bin/jetson-xfer"
        check_installed(self, program)
        if EMULATED:  # The rest starts programs through scripts that know of no emulator.
            return
        self.assertNotRegex(succeed("ldd", program), "cuda|cupti|fmt")
        data = prefix / "share/jetson-xfer"
        succeed(program, "scenario", "explain", data / "scenarios/stale-mapped-read.json")
        schema = (ROOT / "docs/report.schema.json").read_bytes()
        self.assertEqual((data / "report.schema.json").read_bytes(), schema)
        self.assertTrue((prefix / "share/man/man1/jetson-xfer.1").is_file())
        self.assertTrue((prefix / "share/bash-completion/completions/jetson-xfer").is_file())
        self.assertEqual(
            sorted(path.name for path in prefix.glob("lib*/**/libjetson-xfer-*.so")),
            sorted(path.name for path in BUILD.glob("libjetson-xfer-*.so")),
        )

        archive = self.folder / "result.tar.gz"
        validate = [prefix / "bin/jetson-xfer-validate-board", "--output", archive]
        done = execute(validate, env=NO_GPU, cwd="/")
        self.assertEqual(done.returncode, 3, done.stderr)
        with tarfile.open(str(archive)) as opened:
            self.assertIn("jetson-xfer-validation/board/doctor.json", opened.getnames())
        # Each GPU test is there, with all that it imports, and stops only for want of a GPU.
        (kit,) = prefix.glob("lib*/**/jetson-xfer/tests")
        for test in ROOT.glob("tests/gpu/test_*.py"):
            words = [
                "python3",
                "-B",
                kit / "run.py",
                kit.parent / "jetson-xfer",
                "gpu/" + test.name,
            ]
            done = execute(words, env=dict(NO_GPU, JX_REQUIRE_GPU=""))
            self.assertEqual(done.returncode, 77, done.stderr)

    @not_emulated
    def test_the_archive_runs_wherever_it_is_put(self):
        self.check_installation(self.prefix)

    def test_dpkg_installs_and_removes_the_deb(self):
        database = self.write("var/lib/dpkg/status", "").parent
        for name in ["updates", "info"]:
            (database / name).mkdir()
        dpkg = ["dpkg", "--root", self.folder, "--log=/dev/null", "--force-not-root,bad-path"]
        succeed(*dpkg, "--force-depends,architecture", "--install", self.deb)  # It has no libc6.
        self.check_installation(self.folder / "usr")
        succeed(*dpkg, "--remove", "jetson-xfer")
        self.assertEqual([path for path in self.folder.glob("usr/**/*") if path.is_file()], [])

    @not_emulated
    def test_this_machine_has_what_the_deb_depends_on(self):
        for need in succeed("dpkg-deb", "--field", self.deb, "Depends").strip().split(", "):
            name, oldest = re.match(r"(\S+)(?: \(>= (.*)\))?$", need).groups()
            version = succeed("dpkg-query", "-W", "-f=${Version}\n", name).split()[0]
            succeed("dpkg", "--compare-versions", version, "ge", oldest or "0")

    def complete(self, *words):
        script = self.prefix / "share/bash-completion/completions/jetson-xfer"
        return succeed("bash", "-c", COMPLETE, script, *words, cwd=str(self.folder)).split()

    def test_the_man_page_and_the_completion_have_every_command_and_flag(self):
        page = (self.prefix / "share/man/man1/jetson-xfer.1").read_text(encoding="utf-8")
        sections = dict(part.split("\n", 1) for part in page.replace("\\-", "-").split(".SS ")[1:])
        commands = list(commands_of())
        self.assertIn(("scenario", "run"), commands)
        for words in commands:
            with self.subTest(words):
                self.assertIn(words[-1], self.complete(*words[:-1], ""))
                flags = flags_of(words)
                self.assertEqual(set(self.complete(*words, "--")) - {"--"}, set(flags))
                for flag in flags[1:]:
                    self.assertIn(".B \\&" + flag, sections[" ".join(words)])

    def test_values_are_completed(self):
        self.write("saved/orin.json", "")
        self.write("same.json", "")
        self.assertEqual(self.complete("bench", "--strategy", "pi"), ["pinned"])
        self.assertEqual(self.complete("bench", "--strategy", "=", "pi"), ["pinned"])
        self.assertEqual(self.complete("scenario", "run", "sta"), ["stale-mapped-read"])
        self.assertEqual(self.complete("doctor", "--root", "sa"), ["saved"])
        self.assertEqual(self.complete("report", "sam"), ["same.json"])
        self.assertIn("python3", self.complete("trace", "--", "pyth"))
        self.assertEqual(self.complete("trace", "--", "cat", "--js"), [])

    @not_emulated
    def test_validate_board_has_a_step_for_every_command(self):
        steps = succeed(self.prefix / "bin/jetson-xfer-validate-board", "--list").split()
        self.assertLessEqual({words[0] for words in commands_of()}, set(steps))
