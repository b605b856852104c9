"""Finding nvcc, installing, and what a bare scripts/run does with no GPU."""

import os
from pathlib import Path

from support.harness import NO_GPU, PROGRAM, ROOT, ProgramTest, execute

CMAKE = os.environ.get("JX_CMAKE", "cmake")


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


class Install(ProgramTest):
    def test_the_program_runs_from_anywhere_and_needs_no_cuda_library(self):
        done = execute([CMAKE, "--install", Path(PROGRAM).parent, "--prefix", self.folder / "a"])
        self.assertEqual(done.returncode, 0, done.stderr)
        (self.folder / "a").rename(self.folder / "moved here")
        program = self.folder / "moved here/bin/jetson-xfer"
        self.assertEqual(execute([program, "report", ROOT / "results/bench.json"]).returncode, 0)
        self.assertEqual(execute([program, "bench"], env=NO_GPU, cwd="/").returncode, 3)
        built = list(Path(PROGRAM).parent.glob("libjetson-xfer-inject.so"))
        installed = list(self.folder.glob("moved here/lib*/**/libjetson-xfer-inject.so"))
        self.assertEqual(len(installed), len(built))
        self.assertNotRegex(execute(["ldd", program]).stdout, "cuda|cupti|fmt")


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
