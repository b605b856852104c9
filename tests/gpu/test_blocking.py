"""Calls that block without being plain copies or syncs, on a real GPU."""

from support import planted
from support.harness import WAY, ProgramTest, assert_way, require_gpu, use_way, users_program


def setUpModule():
    require_gpu()
    use_way()


class Blocking(ProgramTest):
    def trace(self, name):
        report = self.report_of("trace", "--", users_program("blocking"), name)
        assert_way(self, report)
        return report

    def waited_for(self, report, name):
        return planted.work_awaited(planted.line_named(report, name))

    def assert_never_blocks(self, report, name):
        rows = [row for row in report["results"] if row["text"].endswith("// " + name)]
        self.assertEqual([row["wait_us"] for row in rows if row["calls"]], [])

    def test_a_graph_with_a_pageable_download_blocks_until_that_download(self):
        report = self.trace("graph-pageable")
        row = planted.line_named(report, "graph")
        if WAY == "cupti":
            self.assertEqual((row["bytes"], row["memory"]), (row["calls"] << 21, "pageable"))
            self.assertEqual(self.waited_for(report, "graph"), ["network"])
            self.assertEqual(self.waited_for(report, "sync"), ["bystander"])
        else:  # Events cannot see into a graph.
            self.assertCountEqual(self.waited_for(report, "graph"), ["network", "a graph"])
        self.assert_never_blocks(self.trace("graph-pinned"), "graph")

    def test_a_memset_blocks_only_for_host_memory(self):
        self.assertEqual(self.waited_for(self.trace("memset-pinned"), "memset")[0], "network")
        self.assert_never_blocks(self.trace("memset-device"), "memset")

    def test_a_prefetch_is_transfer(self):
        report = self.trace("prefetch")
        self.assertEqual(self.waited_for(report, "sync"), ["network"])
        row = planted.line_named(report, "sync")
        self.assertGreater(row["transfer_us"], row["overhead_us"])

    def test_an_attach_has_a_row_and_the_wait_is_counted_once(self):
        report = self.trace("attach")
        rows = [planted.line_named(report, name) for name in ["attach", "sync"]]
        self.assertEqual(rows[0]["api"], ["cuStreamAttachMemAsync"])
        waits = sum(row["wait_us"] for row in rows)
        self.assertTrue(0 < waits <= report["runs"][0]["steady_us"])

    def test_a_launch_that_loads_its_module_waits(self):
        self.assertEqual(self.waited_for(self.trace("load"), "load"), ["network"])

    def test_a_free_does_not_wait_for_a_host_function_that_has_ended(self):
        row = planted.line_named(self.trace("frees"), "free")
        self.assertEqual((row["calls"] > 5, row["wait_us"]), (True, 0))

    def test_each_direction_has_a_row(self):
        rows = [row for row in self.trace("both-ways")["results"] if row["bytes"]]
        self.assertCountEqual(
            [(row["direction"], row["bytes"] // row["calls"]) for row in rows],
            [("to_device", 2097152), ("to_host", 262144)],
        )

    def test_two_instances_of_a_template_are_two_kernels(self):
        self.assertNotIn("slower-after-idle", planted.ids(self.trace("twins")))
