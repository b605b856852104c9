"""What `check` does before it needs a GPU."""

from support.harness import NO_GPU, ProgramTest


class Refusals(ProgramTest):
    def test_bad_input(self):
        self.write("known.txt", "camera.py:12\ncamera.py:x")
        self.assert_refused(["check"], "jetson-xfer check -- ")
        self.assert_refused(["check", "--for=orn", "--", "true"], "did you mean 'orin'")
        self.assert_refused(["check", "--suppress=known.txt", "--", "true"], "known.txt", "line 2")
        self.assert_refused(["check", "--suppress=absent.txt", "--", "true"], "absent.txt")
        self.assert_refused(["check", "--suppress=-", "--", "true"], "name a file")
        self.assert_refused(
            ["check", "--suppress=known.txt", "--json=known.txt", "--", "true"], "--suppress"
        )

    def test_with_no_gpu_the_program_is_not_started(self):
        self.run_program("check", "--for=Nano", "--", "touch", "ran", code=3, env=NO_GPU)
        self.assertEqual(list(self.folder.iterdir()), [])
