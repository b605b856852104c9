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


def next_frame_from(receiver):
    """The next whole frame's magic and mask, decoded as docs/bench.md says, last datagram first."""
    datagrams = [receiver.recv(2000)]
    magic, _, _, count, width, height = struct.unpack(">4s5I", datagrams[0][:24])
    datagrams += [receiver.recv(2000) for _ in range(count - 1)]
    if magic == b"JXM1":
        return magic, b"".join(datagram[24:] for datagram in datagrams)
    mask = bytearray(width * height)
    for datagram in reversed(datagrams):
        (at,) = struct.unpack(">I", datagram[24:28])
        pixels = b"".join(bytes([c]) * (n + 1) for n, c in zip(datagram[28::2], datagram[29::2]))
        mask[at : at + len(pixels)] = pixels
    return magic, bytes(mask)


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

    def test_udp_delivers_runs_that_decode_a_datagram_at_a_time(self):
        frames = {}
        for payload in ("mask", "rle"):
            with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as receiver:
                receiver.bind(("127.0.0.1", 0))
                receiver.settimeout(5)
                address = "127.0.0.1:{}".format(receiver.getsockname()[1])
                words = ("--strategy=pinned", "--seconds=10ms", "--udp", address)
                self.report_of(*SMALL, "--payload", payload, *words)
                frames[payload] = [next_frame_from(receiver) for _ in range(3)]
        self.assertEqual({magic for magic, _ in frames["rle"]}, {b"JXR1"})
        self.assertEqual(*(sorted(mask for _, mask in frames[kind]) for kind in frames))

    def test_every_payload_and_mode_ends_in_the_same_mask(self):
        values = random.Random(2)
        self.write("noise.npy", npy((9, 200, 301), [values.random() for _ in range(9 * 200 * 301)]))
        every = ("--payload=all", "--postprocess=fused,separate", "--inference=300us")
        for mode, suffix in [
            (("--size=333x77",), ""),
            (("--size=640x360", "--graph"), "/graph"),
            (("--logits=noise.npy", "--stride=1", "--in-flight=3"), "/in-flight-3"),
            (("--size=640x360", "--classes=2", "--in-flight=2", "--graph"), "/in-flight-2/graph"),
        ]:
            with self.subTest(mode):
                report = self.report_of(*QUICK, *every, *mode)
                rows = {row["id"]: row for row in report["results"]}
                self.assertEqual(len(rows), 80)
                for row in rows.values():
                    self.assertIn(row["status"], ("ok", "unsupported"), row["reason"])
                coded, plain = (rows[name + suffix] for name in ("pinned/rle", "pinned/mask"))
                self.assertEqual(coded["bytes"] > plain["bytes"], "--stride=1" in mode)
                self.assertLessEqual(coded["bytes"], plain["bytes"] + 128)
                self.assertEqual(plain["frames_per_s"] is not None, "in-flight" in suffix)

    def test_the_managed_limit_is_a_row_and_the_winner_has_a_recipe(self):
        words = ("--payload=upsampled,rle", "--strategy=pinned,managed", "--inference=0")
        text = self.run_program(*QUICK, *words, "--recipe", "--json=a.json").stdout
        self.assert_fits_a_screen(text)
        self.assertRegex(text, "managed/upsampled +unsupported: 152.0 MiB is over our limit")
        self.assertRegex(text, r"(?s)recipe for \w+/rle.*cudaStreamSynchronize.*use\(host\)")
        self.assertEqual(self.run_program("report", "a.json").stdout, text)

    def test_a_traced_loops_own_copies_are_ranked_both_ways(self):
        first = self.report_of(*SMALL, "--strategy=pinned")
        copies = [
            {"line": "a.py:{}".format(size), "bytes": size, "count": count, "pageable": size > 99}
            for size, count in [(3000001, 1), (16, 3)]
        ]
        changes = dict(uploads=copies, downloads=copies[::-1], upload_bytes=3000001)
        self.write("a.json", json.dumps(dict(first, config=dict(first["config"], **changes))))
        for mode in [(), ("--graph", "--in-flight=2")]:
            report = self.report_of("bench", "--like=a.json", "--strategy=all", *mode)
            self.assertEqual((len(report["results"]), len(report["uploads"])), (14, 8))
            for row in report["results"] + report["uploads"]:
                self.assertIn(row["status"], ("ok", "unsupported"), row["reason"])
            self.assertEqual(report["results"][0]["bytes"], 3000049)
            self.assertIn("fastest-upload", finding_ids(report))

    def test_it_records_its_core_and_notices_another_user_of_the_gpu(self):
        core = max(os.sched_getaffinity(0))
        with subprocess.Popen(
            [PROGRAM, *SMALL, "--seconds=60"], stdout=subprocess.DEVNULL
        ) as other:
            try:
                report = self.report_of(*SMALL, "--runs=3", "--core", core)
            finally:
                other.terminate()
        self.assertEqual(report["core"], core)
        self.assertIn("shared-gpu", finding_ids(report))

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
