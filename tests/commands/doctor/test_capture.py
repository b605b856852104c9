"""`doctor --capture`, a capture as another command's machine, and `doctor` with no GPU."""

import json
import socket

from support.boards import BOARDS, joined
from support.harness import NO_GPU
from support.machines import MachineTest, advice, ids

SUPER = BOARDS["orin-nano-super"]


class Capture(MachineTest):
    def capture(self, files, folder="copy"):
        return self.report_of("doctor", "--root", self.lay(files), "--capture", folder)

    def captured(self):
        paths = (self.folder / "copy").rglob("*")
        return {str(path): path.read_bytes() for path in paths if path.is_file()}

    def test_a_copy_reads_as_its_board_does_and_replaces_the_last_one(self):
        for name, files in sorted(BOARDS.items()):
            with self.subTest(name):
                report = self.capture(files)
                again = self.report_of("doctor", "--root=copy")
                self.assertEqual(self.facts(again), self.facts(report))

    def test_it_holds_no_serial_number_host_or_user(self):
        private = {
            "proc/device-tree/serial-number": "1423secret\0",
            "proc/sys/kernel/hostname": "secret\n",
            "proc/sys/kernel/osrelease": "5.15.148-secret-tegra\n",
            "var/lib/nvpmodel/conf_file_path": "/home/secret/my.conf",
            "home/secret/my.conf": "# by secret\n" + SUPER["etc/nvpmodel.conf"] + "X /home/secret",
            "etc/nv_tegra_release": "# built on secret\n",
            "var/lib/dpkg/status": "Package: secret\n\nPackage: nvidia-l4t-core\n"
            "Status: install ok installed\nMaintainer: secret\nVersion: 36.4.3-secret\n",
            "sys/class/hwmon/hwmon0/name": "secret\n",
        }
        report = self.capture(joined(SUPER, private))
        self.assertNotIn("secret", str(self.captured()))
        machine = self.report_of("doctor", "--root=copy")["machine"]
        self.assertEqual(machine, report["machine"])
        self.assertEqual((machine["l4t"], machine["power_mode"]["name"]), ("36.4.3", "25W"))

    def test_this_machine(self):
        text = self.run_program("doctor", "--capture=copy", env=NO_GPU).stdout
        self.assertEqual(self.run_program("report", "copy/doctor.json").stdout, text)
        report = json.loads((self.folder / "copy/doctor.json").read_text())
        self.assertEqual({row["status"] for row in report["results"][:3]}, {"no"})
        self.assertIn("no-gpu", ids(report))
        again = self.report_of("doctor", "--root=copy")
        self.assertEqual(again["state"]["memory_bytes"], report["state"]["memory_bytes"])
        if len(socket.gethostname()) > 12:  # a short one may be a word of ours, such as "nano"
            self.assertNotIn(socket.gethostname(), str(self.captured()))

    def test_it_never_writes_among_other_files(self):
        self.capture(SUPER)
        self.write("copy/etc/notes.txt", "mine")
        before = self.captured()
        self.assert_refused(["doctor", "--capture=copy"], "--capture", "etc/notes.txt")
        self.assertEqual(self.captured(), before)
        self.assert_refused(["doctor", "--capture=copy/etc/notes.txt"], "--capture")
        self.assert_refused(["doctor", "--capture=copy", "--root=copy/"], "being read")


class AsTheMachine(MachineTest):
    def test_another_command_takes_it_by_flag_or_by_variable(self):
        root = self.lay(BOARDS["tx2"])
        words = ("scenario", "explain", "attach-host-reuse")
        by_flag = self.report_of(*words, "--root", root)
        self.assertEqual(self.report_of(*words, env={"JETSON_XFER_ROOT": str(root)}), by_flag)
        self.assertEqual(by_flag["machine"], self.examine(BOARDS["tx2"])["machine"])

    def test_a_worker_gets_it_too(self):
        done = self.run_program("bench", "--root", self.lay(SUPER), env=NO_GPU, code=3)
        self.assertIn("nvidia-jetpack", done.stderr)

    def test_by_variable_doctor_still_tries_the_gpu(self):
        report = self.report_of("doctor", env=dict(NO_GPU, JETSON_XFER_ROOT=str(self.lay(SUPER))))
        self.assertEqual(report["results"][0]["status"], "no")
        self.assertIn("nvidia-jetpack", advice(report))

    def test_a_missing_folder_is_refused(self):
        for words in (["doctor"], ["bench"], ["scenario", "list"]):
            self.assert_refused(words + ["--root=nowhere"], "--root", "nowhere")
            self.assert_refused(words, "JETSON_XFER_ROOT", env={"JETSON_XFER_ROOT": "nowhere"})
        self.assert_refused(["doctor", "--root", self.write("a", "")], "Not a directory")
        self.assert_refused(["doctor", "--root", ""], "--root")
