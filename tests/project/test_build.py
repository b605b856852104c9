"""Finding nvcc and the GPU, the matrix, and what a bare scripts/run does with no GPU."""

import os

from support.harness import NO_GPU, PROGRAM, ROOT, ProgramTest, execute

CMAKE = os.environ.get("JX_CMAKE", "cmake")
ARCHITECTURES = ROOT / "cmake/architectures.cmake"


class FindNvcc(ProgramTest):
    def found(self, **env):
        script = 'include("{}")\njx_find_nvcc(nvcc "{}/local")\nmessage("${{nvcc}}")'
        self.write("find.cmake", script.format(ROOT / "cmake/find_nvcc.cmake", self.folder))
        env = dict({"PATH": str(self.folder / "bin"), "CUDACXX": ""}, **env)
        done = execute([CMAKE, "-P", self.folder / "find.cmake"], env=env)
        return done.stderr.strip().replace(str(self.folder) + "/", "")

    def test_each_place_in_turn(self):
        self.assertEqual(self.found(), "")
        for better in ["local/cuda-9.2/", "local/cuda-10.2/", "local/cuda/", ""]:
            self.write(better + "bin/nvcc", "")
            self.assertEqual(self.found(), better + "bin/nvcc")
        self.assertEqual(self.found(CUDACXX=str(self.write("mine/nvcc", ""))), "mine/nvcc")
        self.assertIn("no such program", self.found(CUDACXX="/no/nvcc"))


class Dependencies(ProgramTest):
    def test_a_package_that_lacks_its_file_is_installed_once(self):
        """JetPack 4's libfmt-dev is such a one."""
        log = self.write("apt.log", "")
        for name in ["apt-get", "apt-cache"]:
            self.write("bin/" + name, '#!/bin/sh\necho "$@" >>"$LOG"').chmod(0o755)
        self.write("scripts/lib/packages.sh", (ROOT / "scripts/lib/packages.sh").read_bytes())
        script = (
            "root=$0; source $root/scripts/lib/packages.sh; unpack_packages() { apt-get install; }"
        )
        script += "; need_libraries include/no/such.h:libold-dev"
        env = {"PATH": "{}/bin:{}".format(self.folder, os.environ["PATH"]), "LOG": str(log)}
        for _ in range(2):
            done = execute(["bash", "-euc", script, self.folder], env=env)
            self.assertEqual(
                (done.returncode, log.read_text().split().count("install")), (0, 1), done.stderr
            )

    def test_a_library_is_fetched_at_its_commit_with_no_history(self):
        def git(folder, *words):
            words = ("-c", "user.name=a", "-c", "user.email=a@localhost") + words
            return execute(("git", "-C", self.folder / folder) + words).stdout.split()

        git(".", "init", "library")
        git("library", "config", "uploadpack.allowReachableSHA1InWant", "true")  # as on GitHub
        for text in ["old", "pinned", "new"]:
            self.write("library/header.h", text)
            git("library", "add", ".")
            git("library", "commit", "-m", text)
        (commit,) = git("library", "rev-parse", "HEAD~")
        project = 'cmake_minimum_required(VERSION 3.18)\nproject(a NONE)\ninclude("{}")\n'
        project += 'jx_fetch(b "file://{}/library" {} SOURCE_SUBDIR none)\n'
        project += 'file(READ "${{b_SOURCE_DIR}}/header.h" text)\nmessage("${{text}}")'
        self.write(
            "CMakeLists.txt", project.format(ROOT / "cmake/fetch.cmake", self.folder, commit)
        )
        done = execute([CMAKE, "-S", self.folder, "-B", self.folder / "a build"])
        self.assertEqual((done.returncode, done.stderr.strip()), (0, "pinned"))
        self.assertEqual(git("a build/_deps/b-src", "rev-list", "--all", "HEAD"), [commit])


class Architectures(ProgramTest):
    NVCC = {"10.2": [30, 53, 62, 72, 75], "12.6": [53, 62, 72, 87, 90], "13.0": [75, 87, 90, 110]}

    def chosen(self, release, gpus):
        allowed = ",".join("'compute_{0}','sm_{0}'".format(sm) for sm in self.NVCC[release])
        nvcc = self.write("nvcc", '#!/bin/sh\necho "Allowed values: {}"'.format(allowed))
        nvcc.chmod(0o755)
        script = 'cmake_policy(VERSION 3.18)\ninclude("{}")\n'.format(ARCHITECTURES)
        script += 'jx_choose_architectures(a "{}" "{}")\nmessage("${{a}}")'.format(nvcc, gpus)
        return execute([CMAKE, "-P", self.write("choose.cmake", script)]).stderr.strip()

    def test_the_gpu_at_hand_or_else_every_jetson_that_nvcc_knows(self):
        self.assertEqual(self.chosen("10.2", "53"), "53")
        self.assertEqual(self.chosen("10.2", ""), "53;62-real;72-real")
        self.assertEqual(self.chosen("12.6", "110"), "53;62-real;72-real;87-real;90-real")
        self.assertEqual(self.chosen("13.0", ""), "75;87-real;90-real;110-real")

    def test_the_driver_is_asked_which_gpus_there_are(self):
        driver = """extern "C" int cuInit(unsigned) { return 0; }
            extern "C" int cuDeviceGetAttribute(int* value, int which, int device) {
              *value = (which == 75 ? "\\10\\13\\10" : "\\7\\0\\7")[device];
              return device > 2;
            }"""
        library = self.folder / "libcuda.so.1"
        execute(["c++", "-shared", "-fPIC", "-o", library, self.write("driver.cpp", driver)])
        project = 'cmake_minimum_required(VERSION 3.18)\nproject(a CXX)\ninclude("{}")\n'
        project += 'jx_gpus_at_hand(gpus)\nmessage("${{gpus}}")'
        self.write("CMakeLists.txt", project.format(ARCHITECTURES))
        words = [CMAKE, "-S", self.folder, "-B", self.folder / "build"]
        done = execute(words, env={"LD_LIBRARY_PATH": str(self.folder)})
        self.assertEqual(done.stderr.strip(), "87;110")


class Matrix(ProgramTest):
    def test_only_a_leg_that_ran_to_its_end_has_passed(self):
        for name, install, run in [
            ("good", ":", ":"),
            ("broken", ":", "false; :"),
            ("absent", 'folder=$(conda_toolchain none none); : "$folder"', ":"),
            ("elsewhere", "exit $SKIPPED", ":"),
        ]:
            leg = "need_build_tools() {{ :; }}\nneed_test_tools() {{ :; }}\n"
            leg += "install_leg() {{ {}; }}\nrun_leg() {{ {}; }}\n"
            self.write("legs/{}.sh".format(name), leg.format(install, run))
        self.write("bin/micromamba", "#!/bin/sh\nexit 1").chmod(0o755)
        env = {"JX_LEGS": str(self.folder / "legs"), "JX_TOOLCHAINS": str(self.folder)}
        env["PATH"] = "{}/bin:{}".format(self.folder, os.environ["PATH"])
        done = execute([ROOT / "scripts/matrix"], env=env)
        outcomes = dict(line.split()[:2] for line in done.stdout.splitlines()[1:-1])
        expected = {
            "good": "passed",
            "broken": "FAILED",
            "absent": "FAILED",
            "elsewhere": "skipped",
        }
        self.assertEqual((done.returncode, outcomes), (1, expected))
        for legs, code in [(["good", "elsewhere"], 0), (["elsewhere"], 1), (["nonesuch"], 2)]:
            self.assertEqual(execute([ROOT / "scripts/matrix"] + legs, env=env).returncode, code)


class BareRun(ProgramTest):
    def bare_run(self):
        script = 'source "$0/scripts/lib/first_run.sh"; root=$0; first_run "$1"'
        env = dict(NO_GPU, JETSON_XFER_ROOT=str(self.folder))
        return execute(["bash", "-euc", script, ROOT, PROGRAM], env=env)

    def test_elsewhere_it_shows_a_labelled_report(self):
        done = self.bare_run()
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stdout, "^Nothing was measured here.*\n.*recorded on .*NVIDIA")
        self.assertIn("A CPU timer bills", done.stdout)

    def test_a_jetson_gets_the_remedy_and_no_figures(self):
        for name, content in [
            ("etc/nv_tegra_release", "# R36 (release), REVISION: 4.3"),
            ("proc/device-tree/compatible", "nvidia,quill\0nvidia,tegra186\0"),
            ("proc/sys/kernel/osrelease", "4.9.337-tegra"),
        ]:
            path = self.write(name, content)
            done = self.bare_run()
            path.unlink()
            self.assertEqual((done.returncode, done.stdout), (3, ""))
            self.assertIn("nvidia-jetpack", done.stderr)
