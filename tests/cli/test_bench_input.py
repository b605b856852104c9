"""What `bench` does before it needs a GPU."""

import json

from support.harness import NO_GPU, ROOT, ProgramTest, npy


class BadInput(ProgramTest):
    def test_each_is_named_and_the_earlier_report_survives(self):
        self.write("cut.npy", npy((19, 128, 256), [0.0] * 9))
        self.write("cut.ppm", "P6 100 100 255\nabc")
        self.write("ok.npy", npy((2, 1, 1), [0, 1]))
        self.write("last.npy", npy((1, 8, 16, 3), [0.0] * 384))
        self.write("full.npy", npy((2, 1, 1024), [0.0] * 2048))
        earlier = self.write("earlier.json", "earlier")
        for words, phrases in [
            ("--strategy pinned,maped", ["--strategy", "did you mean 'mapped'"]),
            ("--payload mask,logit", ["--payload", "did you mean 'logits'"]),
            ("--payload all --size 16384x16384 --classes 256", ["--payload upsampled", "is free"]),
            ("--postprocess seperate", ["--postprocess", "did you mean 'separate'"]),
            ("--in-flight 0", ["--in-flight", "1 to 8"]),
            ("--in-flight 9", ["--in-flight", "1 to 8"]),
            ("--size 0x1024", ["--size", "width"]),
            ("--size 99999x99999", ["--size", "16384"]),
            ("--size 16384x16384 --stride 1 --classes 256", ["--size", "is free"]),
            ("--classes 257", ["--classes", "2 to 256"]),
            ("--stride 0", ["--stride"]),
            ("--runs -1", ["--runs"]),
            ("--fps 0", ["--fps"]),
            ("--seconds 0", ["--seconds"]),
            ("--inference 40", ["--inference", "40ms"]),
            ("--wait blok", ["--wait", "did you mean 'block'"]),
            ("--udp 127.0.0.1", ["--udp", "HOST:PORT"]),
            ("--image cut.ppm", ["--image 'cut.ppm'", "truncated"]),
            ("--image none.png", ["none.png", "No such file"]),
            ("--image .", ["regular file"]),
            ("--logits cut.npy", ["--logits 'cut.npy'", "promises 2,490,368 bytes"]),
            ("--logits ok.npy --classes 19", ["--classes 19", "have 2"]),
            ("--logits last.npy", ["(1, 8, 16, 3)", "--classes 8"]),
            ("--logits full.npy", ["8192x8", "--stride 1"]),
            ("--like ok.npy", ["--like 'ok.npy'", "JSON"]),
            ("--save-mask no/mask.png", ["--save-mask", "no/mask.png"]),
            ("--save-mask mask.jpg", ["--save-mask", ".png"]),
            ("--json no/report.json", ["--json", "no/report.json"]),
            ("--logits ok.npy --json ./ok.npy", ["--json", "--logits"]),
            ("--strategi pinned", ["did you mean '--strategy'"]),
            ("--json --runs=1", ["--json"]),
            ("pinned", ["'pinned'"]),
        ]:
            with self.subTest(words):
                self.assert_refused(["bench", "--json=earlier.json"] + words.split(), *phrases)
                self.assertEqual(earlier.read_text(), "earlier")

    def test_like_does_not_guess_an_address_or_a_file(self):
        report = json.loads((ROOT / "results/bench.json").read_text())
        for change, phrase in [
            ({"udp": True}, "Add --udp"),
            ({"image": {"path": "gone.png", "checksum": "0"}}, "Name the file with --image"),
            ({"runs": 0}, "config.runs"),
            ({"strategies": ["warp"]}, "unknown strategy"),
        ]:
            self.write("a.json", json.dumps(dict(report, config=dict(report["config"], **change))))
            self.assert_refused(["bench", "--like=a.json"], "--like", phrase)

    def test_a_file_name_cannot_steer_the_terminal(self):
        self.assert_refused(["bench", "--image=\033[2J.png"], "\\x1b[2J.png")


class NoGpu(ProgramTest):
    def test_exit_3_names_the_cause_and_writes_nothing(self):
        words = "BENCH --size=33X17 --inference=0.04s --strategy=Managed_Attach --json=a.json"
        done = self.run_program(*words.split(), code=3, env=NO_GPU)
        self.assertRegex(done.stderr, "no NVIDIA driver|no CUDA device|without CUDA|too old")
        self.assertEqual((done.stdout, list(self.folder.iterdir())), ("", []))


class Usage(ProgramTest):
    def test_help_has_an_example_and_fits(self):
        for words in [
            (),
            ("bench",),
            ("report",),
            ("scenario",),
            ("scenario", "explain"),
            ("scenario", "run"),
            ("trace",),
        ]:
            text = self.run_program(*words, "--help").stdout
            self.assertIn("Examples:\n  jetson-xfer ", text)
            self.assert_fits_a_screen(text)

    def test_version(self):
        self.assertRegex(self.run_program("--version").stdout, r"^jetson-xfer \d+\.\d+\.\d+")

    def test_no_command_or_a_near_miss(self):
        self.assert_refused([], "Usage:")
        self.assert_refused(["bnech"], "did you mean 'bench'")
