"""The GPU's tests of following processes, on the fake driver."""

from support.harness import use_fake_driver, use_way

from gpu import test_processes


def setUpModule():
    use_fake_driver()
    use_way()


class Followed(test_processes.Followed):
    pass


class SeenToTheEnd(test_processes.SeenToTheEnd):
    pass


class NeverFalselyClean(test_processes.NeverFalselyClean):
    pass


class Survives(test_processes.Survives):
    pass
