"""`bench` on a real GPU. Nothing here depends on how fast that GPU is."""

import json
import os
import random
import signal
import socket
import struct
import subprocess

from support.harness import PROGRAM, ProgramTest, npy, require_gpu, validate

QUICK = ("bench", "--runs=1", "--seconds=0.1")
SMALL = QUICK + ("--size=333x77", "--inference=0")


def setUpModule():
    require_gpu()


def finding_ids(report):
    return [finding["id"] for finding in report["findings"]]


class Bench(ProgramTest):
    def test_the_report_and_its_text(self):
        text = self.run_program("bench", "--runs=2", "--seconds=0.1", "--json=a.json").stdout
        self.assert_fits_a_screen(text, height=36)
        self.assertTrue(text.startswith("A CPU timer bills"), text)
        self.assertEqual(self.run_program("report", "a.json").stdout, text)

        saved = (self.folder / "a.json").read_text()
        self.assertNotIn(str(self.folder), saved)
        report = json.loads(saved)
        validate(report)
        self.assertTrue(report["complete"])
        self.assertEqual(finding_ids(report)[0], "wait-billed-to-copy")
        self.assertLessEqual(report["config"]["network"]["launches"], 100)
        self.assertEqual(len(report["results"]), 8)
        for row in report["results"]:
            if row["status"] == "unsupported":
                self.assertIn(" is 0", row["reason"])
            else:
                self.assertEqual((row["status"], len(row["runs"])), ("ok", 2), row["reason"])

        again = self.report_of("bench", "--like=a.json", "--runs=1", "--strategy=PINNED")
        self.assertEqual(again["config"], dict(report["config"], runs=1, strategies=["pinned"]))

    def test_without_inference_it_is_not_blamed(self):
        report = self.report_of(*QUICK, "--inference=0", "--wait=block", "--fps=500")
        self.assertNotIn("inference", json.dumps([report["findings"], report["results"]]))

    def test_the_users_picture_and_logits(self):
        values = random.Random(1)
        self.write("in.npy", npy((1, 5, 7, 9), [values.random() for _ in range(5 * 7 * 9)]))
        self.write("in.ppm", b"P6 71 55 255\n" + bytes(range(213)) * 55)
        inputs = ("--image", self.folder / "in.ppm", "--logits=in.npy", "--inference=2ms")
        self.run_program(*QUICK, *inputs, "--wait=yield", "--save-mask=m.png", "--json=a.json")
        config = json.loads((self.folder / "a.json").read_text())["config"]
        self.assertEqual((config["size"], config["classes"]), ({"width": 71, "height": 55}, 5))
        self.assertEqual(config["image"]["path"], "in.ppm")
        self.assertEqual((self.folder / "m.png").read_bytes()[16:24], struct.pack(">II", 71, 55))

        self.write("in.npy", npy((2, 1, 1), [0, 0]))
        self.assert_refused(["bench", "--like=a.json"], "in.npy", "content")
        self.assert_refused(["bench", "--logits=in.npy", "--inference=0"], "tie")

    def test_udp_delivers_a_whole_mask(self):
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as receiver:
            receiver.bind(("127.0.0.1", 0))
            receiver.settimeout(5)
            address = "127.0.0.1:{}".format(receiver.getsockname()[1])
            report = self.report_of(*SMALL, "--strategy=mapped", "--udp", address)
            datagrams = [receiver.recv(2000) for _ in range(19)]
        headers = [struct.unpack(">4s5I", datagram[:24]) for datagram in datagrams]
        self.assertEqual(headers, [(b"JXM1", 0, index, 19, 333, 77) for index in range(19)])
        mask = b"".join(datagram[24:] for datagram in datagrams)
        self.assertEqual(len(mask), 333 * 77)
        self.assertTrue(1 < len(set(mask)) and max(mask) < 19)
        self.assertNotIn("127.0.0.1", json.dumps(report))

    def test_ctrl_c_leaves_a_valid_incomplete_report(self):
        leader, follower = os.openpty()
        self.addCleanup(os.close, leader)
        bench = subprocess.Popen(
            [PROGRAM, *SMALL, "--runs=1000", "--json=-"],
            stdout=subprocess.PIPE,
            stderr=follower,
            env=dict(os.environ, TERM="xterm"),
            start_new_session=True,
        )
        os.close(follower)
        progress = b""
        while b"run 2 of 1000" not in progress:
            progress += os.read(leader, 4096)
        os.killpg(bench.pid, signal.SIGINT)
        report = json.loads(bench.communicate(timeout=60)[0].decode())
        self.assertEqual(bench.returncode, 4)
        validate(report)
        self.assertFalse(report["complete"])
        self.assertEqual(report["results"][0]["status"], "ok")

    def test_a_device_that_is_not_there(self):
        self.assert_refused(["bench", "--device=200"], "--device 200", "counted from 0")
