"""What `sweep` does before it needs a GPU."""

from support.harness import NO_GPU, ROOT, ProgramTest


class SweepInput(ProgramTest):
    def test_bad_input_is_named_and_the_earlier_report_survives(self):
        earlier = self.write("earlier.json", "earlier")
        for words, phrases in [
            (["--sizes=3"], ["--sizes", "'3'"]),
            (["--sizes=5GiB"], ["--sizes", "5GiB"]),
            (["--sizes=4KiB,,1MiB"], ["--sizes"]),
            (["--sizes=1MiB..4KiB"], ["--sizes", "from the smaller"]),
            (["--sizes=4KiB.."], ["--sizes"]),
            (["--sizes=" + ",".join(map(str, range(4, 205)))], ["201 sizes", "200"]),
            (["--factor=1"], ["--factor"]),
            (["--direction=to_hots"], ["--direction", "did you mean 'to_host'"]),
            (["--direction=on_device"], ["--direction"]),
            (["--strategy=pined"], ["did you mean 'pinned'"]),
            (["--like", ROOT / "results/bench.json"], ["--like", "bench", "sweep"]),
        ]:
            with self.subTest(words):
                self.assert_refused(["sweep", "--json=earlier.json"] + words, *phrases, env=NO_GPU)
        self.assertEqual(earlier.read_text(), "earlier")

    def test_sizes_as_people_write_them_get_as_far_as_the_gpu(self):
        for sizes in ("2 MB", "4kib, 1MiB .. 8MiB,4096", "1.5KiB..2.5KiB"):
            done = self.run_program("sweep", "--sizes", sizes, code=3, env=NO_GPU)
            self.assertEqual(done.stdout, "")
