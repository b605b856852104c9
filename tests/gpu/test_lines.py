"""Whose line a call is billed to, on a real GPU."""

import importlib.util
import sys
import textwrap

from support.harness import ROOT, ProgramTest, require_gpu, use_way, users_program

# A package that calls the driver as a framework does.
FRAMEWORK = """
    import ctypes as c, time
    cuda, context, memory = c.CDLL("libcuda.so.1"), c.c_void_p(), c.c_uint64()
    size, host = c.c_size_t(4096), c.create_string_buffer(4096)
    cuda.cuInit(0)
    cuda.cuDevicePrimaryCtxRetain(c.byref(context), 0)
    cuda.cuMemAlloc = cuda.cuMemAlloc_v2
    def download():
        cuda.cuCtxSetCurrent(context)
        if not memory.value:
            cuda.cuMemAlloc(c.byref(memory), size)
        time.sleep(0.002)
        cuda.cuMemcpyDtoH_v2(host, memory, size)  # framework
    def spin(callback):
        for _ in range(15):
            callback()
"""
NODE = """
    import threading, {0}
    def on_image():
        {0}.download()  # node
    def main():
        {0}.spin(on_image)
    def main_on_a_thread():
        threading.Thread(target={0}.spin, args=[on_image]).start()
    if __name__ == "__main__":
        main()
"""
SCRIPT = """
    import {0}
    for _ in range(15):
        {0}.download()  # script
"""
PIP_LAUNCHER = """
    import sys
    from camera.node import {0}
    if __name__ == '__main__':
        sys.exit({0}())
"""
ROS_LAUNCHER = """
    import importlib, sys
    def load_entry_point(spec, group, name):
        return importlib.import_module("camera.node").main
    if __name__ == '__main__':
        sys.exit(load_entry_point('camera==0.1', 'console_scripts', 'node')())
"""
OLD_ROS_LAUNCHER = ROS_LAUNCHER.replace("exit(load", "exit(\n            load").replace(
    "())", "()\n        )"
)
SITE = "lib/python3.10/site-packages"


def setUpModule():
    require_gpu()
    use_way()


class Launches(ProgramTest):
    def launches(self, build):
        report = self.report_of("check", "--", users_program("launches-" + build), code=1)
        self.assertEqual([row["certainty"] for row in report["results"]], ["certain"] * 6)
        return report["results"]

    def test_each_is_at_its_own_line(self):
        for build in ["debug", "fast"]:
            with self.subTest(build):
                self.assertCountEqual(
                    [row["other_text"].split("// ")[-1] for row in self.launches(build)],
                    ["plain", "static", "lambda", "named", "template", "hidden"],
                )

    def test_the_time_in_a_launch_is_not_on_the_kernels_own_lines(self):
        for build in ["debug", "fast"]:
            report = self.report_of("trace", "--", users_program("launches-" + build), "loop")
            lines = [line for line in report["loops"][0]["lines"] if line["launches"]]
            self.assertEqual(len(lines), 6)
            inside = sum(inner["timer_us"] for line in lines for inner in line["inside"])
            self.assertLess(inside, 0.1 * sum(line["timer_us"] for line in lines), build)

    def test_with_no_debug_information_each_is_in_its_callers_function(self):
        report = self.report_of("check", "--", users_program("launches-bare"), code=1)
        self.assertEqual(
            {row["other_function"] for row in report["results"]},
            {"main", "increment_named", "run_templates"},
        )


class Packages(ProgramTest):
    def source(self, path, text, *words):
        return self.write(path, textwrap.dedent(text.format(*words)))

    def billed(self, path, *command, options=()):
        env = {"PYTHONPATH": str(self.folder / path)}
        report = self.report_of("trace", *options, "--", sys.executable, "-B", *command, env=env)
        return report["results"][0]["text"].split("# ")[-1]

    def test_the_entry_points_own_package_is_the_users(self):
        for framework in ["rclpy", "unheard_of"]:
            self.source("{}/{}/__init__.py".format(SITE, framework), FRAMEWORK)
            self.source(SITE + "/camera/node.py", NODE, framework)
            commands = [
                [self.source("bin/camera", PIP_LAUNCHER, "main")],
                [self.source("lib/camera/node", ROS_LAUNCHER)],
                [self.source("lib/camera/older", OLD_ROS_LAUNCHER)],
                ["-m", "camera.node"],
            ]
            if framework == "rclpy":
                commands.append([self.source("bin/threaded", PIP_LAUNCHER, "main_on_a_thread")])
            for command in commands:
                with self.subTest(framework=framework, command=command):
                    self.assertEqual(self.billed(SITE, *command), "node")

    def test_a_library_is_one_wherever_it_is_installed(self):
        self.source("engine/__init__.py", FRAMEWORK)
        self.write("engine-1.0.dist-info/RECORD", "engine/__init__.py,sha256=x,1\n")
        script = self.source("app.py", SCRIPT, "engine")
        self.assertEqual(self.billed("", script), "script")
        self.assertEqual(self.billed("", script, options=["--own-code=a,engine"]), "framework")

        self.source("checkout/torch/__init__.py", FRAMEWORK)
        self.assertEqual(self.billed("checkout", self.source("b.py", SCRIPT, "torch")), "script")

    def test_the_users_own_package_may_have_a_librarys_name(self):
        self.write("backends/__init__.py", "")
        for package in ["backends.tensorrt", "fire"]:
            self.source(package.replace(".", "/") + "/__init__.py", FRAMEWORK)
            self.assertEqual(self.billed("", self.source("app.py", SCRIPT, package)), "framework")

    def test_a_library_that_calls_back_on_a_thread_is_not_the_entry_package(self):
        self.source(SITE + "/executor/__init__.py", FRAMEWORK)
        node = NODE.replace(
            "        threading.Thread", "        {0}.download()\n        threading.Thread"
        )
        self.source(SITE + "/camera/node.py", node, "executor")
        launcher = self.source("bin/camera", PIP_LAUNCHER, "main_on_a_thread")
        self.assertEqual(self.billed(SITE, launcher), "node")

    def test_a_module_beside_the_script_is_the_users(self):
        self.source("helpers/__init__.py", FRAMEWORK)
        self.write("other-1.0.dist-info/RECORD", "other/__init__.py,sha256=x,1\n")
        self.assertEqual(self.billed("", self.source("app.py", SCRIPT, "helpers")), "framework")


class Compiled(ProgramTest):
    def test_the_line_calls_the_compiled_function_and_the_generated_one_is_beside_it(self):
        if not importlib.util.find_spec("torch"):
            self.skipTest("torch is not installed")
        script = ROOT / "tests/programs/compiled_torch.py"
        (row,) = self.report_of("check", "--", sys.executable, script, code=1)["results"]
        self.assertEqual(row["text"], row["other_text"])
        self.assertTrue(row["text"].endswith("# compiled"), row["text"])
        self.assertIn(".item()", row["generated"])
        self.assertIn("copy_(", row["other_generated"])
