"""`doctor --root` on each kind of Jetson, and on files that are damaged."""

import os
import random

from support import boards
from support.boards import BOARDS, joined
from support.machines import MachineTest, advice, ids

# SoC, L4T, JetPack, power mode, whether clocks are locked, and the mode to advise.
EXPECTED = {
    "tx1": ("tegra210", "28.2.0", None, None, False, None),
    "nano": ("tegra210", "32.7.6", "4.6.6", "5W", False, 0),
    "tx2": ("tegra186", "32.7.1", "4.6.1", "MAXP_CORE_ARM", False, 0),
    "tx2-nx": ("tegra186", "32.7.4", "4.6.4", "MAXN", True, None),
    "agx-xavier": ("tegra194", "35.6.4", "5.1.6", "MODE_15W_DESKTOP", False, 0),
    "xavier-nx": ("tegra194", "35.4.1", "5.1.2", "MODE_15W_2CORE", False, 8),
    "agx-orin": ("tegra234", "35.4.1", "5.1.2", "MAXN", True, None),
    "orin-nx": ("tegra234", "36.5.2", "6.x", "15W", None, 0),
    "orin-nano": ("tegra234", "36.3.0", "6.0", "7W", False, 0),
    "orin-nano-super": ("tegra234", "36.4.3", "6.2", "25W", False, 2),
    "orin-nano-super-r39": ("tegra234", "39.2.0", "7.2", "MAXN_SUPER", True, None),
    "thor": ("tegra264", "38.2.0", "7.0", "120W", False, 0),
    "drive-px2": ("tegra186", None, None, None, None, None),
    "container": (None, None, None, None, None, None),
}
SUPER = BOARDS["orin-nano-super"]
STATUS = "var/lib/nvpmodel/status"
CONFIGURATION = "etc/nvpmodel.conf"


def known(value):
    """Everything in a part of a report that is not unknown."""
    if isinstance(value, dict):
        return [leaf for part in value.values() for leaf in known(part)]
    return [value] if value else []


class EachBoard(MachineTest):
    def test_what_it_is_and_its_own_remedy(self):
        self.assertEqual(set(EXPECTED), set(BOARDS))
        for name, (*identity, mode, locked, faster) in EXPECTED.items():
            with self.subTest(name):
                report = self.examine(BOARDS[name])
                machine = report["machine"]
                self.assertEqual([machine[key] for key in ("soc", "l4t", "jetpack")], identity)
                self.assertEqual((machine["power_mode"] or {}).get("name"), mode)
                self.assertEqual(machine["clocks_locked"], locked)
                if faster is None:
                    self.assertNotIn("nvpmodel -m", advice(report))
                else:
                    self.assertIn("'sudo nvpmodel -m {}'".format(faster), advice(report))
                self.assertEqual(
                    "clocks-not-locked" in ids(report), not locked and bool(identity[1])
                )

    def test_the_text_fits_a_screen_and_is_the_reports(self):
        for name in ["nano", "orin-nano-super", "container"]:
            text = self.run_program("doctor", "--root", self.lay(BOARDS[name]), "--json=a").stdout
            self.assert_fits_a_screen(text, 32)
            self.assertEqual(self.run_program("report", "a").stdout, text)

    def test_a_copy_says_nothing_of_this_machines_gpu(self):
        report = self.examine(SUPER)
        for key in ["gpu", "integrated", "cuda_runtime", "cuda_driver", "attributes"]:
            self.assertIsNone(report["machine"][key])
        self.assertEqual({row["status"] for row in report["results"]}, {"unknown"})

    def test_clocks(self):
        for name, part, expected in [
            ("nano", "gpu", [76.8, 76.8, 614.4, False]),
            ("nano", "memory", [None] * 4),
            ("tx2", "memory", [None, None, 1600, None]),
            ("agx-xavier", "gpu", [318.75, 114.75, 675.75, False]),
            ("agx-orin", "cpu", [2201.6, 2201.6, 2201.6, True]),
            ("agx-orin", "memory", [3199, None, None, None]),
            ("orin-nano-super", "memory", [None, None, 3199, None]),
            ("thor", "gpu", [None, 314, 1575, False]),
            ("thor", "memory", [665.6, 665.6, 4266, None]),
        ]:
            clock = self.examine(BOARDS[name])["state"]["clocks"][part]
            keys = ["now_mhz", "min_mhz", "max_mhz", "locked"]
            self.assertEqual([clock[key] for key in keys], expected, (name, part))

    def test_a_nano(self):
        report = self.examine(BOARDS["nano"])
        state = report["state"]
        sensors = [list(sensor.values()) for sensor in state["thermal"]["sensors"]]
        self.assertEqual(sensors, [["CPU-therm", 42, 97], ["GPU-therm", 39, None]])
        self.assertEqual((state["clocks"]["cpus_online"], state["cuda_toolkit"]), (2, "10.2"))
        self.assertEqual(ids(report), ["power-mode", "clocks-not-locked", "little-memory"])

    def test_before_jetpack_4_the_clocks_are_locked_by_a_script(self):
        self.assertIn("'sudo ~/jetson_clocks.sh'", advice(self.examine(BOARDS["tx1"])))

    def test_a_container_is_told_how_to_get_the_files(self):
        self.assertIn("doctor --capture", advice(self.examine(BOARDS["container"])))
        report = self.examine({"tmp/nv_jetson_model": "NVIDIA Jetson Nano Developer Kit\n"})
        self.assertEqual(report["machine"]["board"], "NVIDIA Jetson Nano Developer Kit")
        self.assertEqual(ids(report), ["board-unknown"])

    def test_an_empty_folder_is_all_unknown(self):
        report = self.examine({})
        self.assertEqual(known(report["state"]) + known(report["machine"]), [True])  # from_copy
        self.assertEqual(ids(report), ["board-unknown"])


class PowerModes(MachineTest):
    def advised(self, files):
        return (self.examine(files)["state"]["fastest_power_mode"] or {}).get("id")

    def test_with_no_maxn_the_caps_decide_and_fewer_faster_cores_are_no_fault(self):
        for current, expected in enumerate([8, 8, 8, 8, 8, 8, 6, 8, 8]):
            status = {STATUS: "pmode:{:04}".format(current)}
            self.assertEqual(self.advised(joined(BOARDS["xavier-nx"], status)), expected, current)

    def test_names_alone_rank_nothing_but_maxn(self):
        names = "< POWER_MODEL ID=0 NAME=15W >\n< POWER_MODEL ID=1 NAME=25W >\n"
        report = self.examine(joined(SUPER, {CONFIGURATION: names}))
        self.assertIn("power-mode-unranked", ids(report))
        self.assertNotIn("nvpmodel -m", advice(report))
        more = names + "<POWER_MODEL ID=12 NAME=MAXN_SUPER>"
        self.assertEqual(self.advised(joined(SUPER, {CONFIGURATION: more})), 12)

    def test_the_named_configuration_is_the_only_one(self):
        files = joined(SUPER, {"var/lib/nvpmodel/conf_file_path": "/opt/my.conf\n"})
        self.assertEqual(self.examine(files)["machine"]["power_mode"], {"id": 1, "name": None})
        files["opt/my.conf"] = boards.power("", boards.named("7W", "9W", "8W"))[CONFIGURATION]
        self.assertEqual(self.advised(files), 1)

    def test_a_mode_that_the_configuration_lacks_gets_no_advice(self):
        self.assertIsNone(self.advised(joined(SUPER, {STATUS: "pmode:0009"})))


class Problems(MachineTest):
    def problems(self, *changes):
        return ids(self.examine(joined(SUPER, *changes)))[2:]

    def test_each_has_a_control(self):
        cpu = boards.ZONES + "thermal_zone0/temp"
        load = "sys/class/devfreq/17000000.gpu/device/load"
        self.assertEqual(self.problems({cpu: "93000", load: "199"}), [])
        self.assertEqual(self.problems({cpu: "94000"}), ["hot"])
        self.assertEqual(self.problems({load: "640"}), ["gpu-busy"])
        self.assertEqual(self.problems(boards.over_current(0, 0, 12)), ["over-current"])
        self.assertEqual(self.problems({boards.ZONES + "cooling_device0/cur_state": "1"}), [])
        throttled = {cpu: "99000", boards.ZONES + "cooling_device1/cur_state": "3"}
        self.assertEqual(self.problems(throttled), ["throttled"])

    def test_with_no_trip_point_90_degrees_is_hot_and_a_frost_is_read(self):
        for thousandths, expected in [(89000, []), (91000, ["hot"]), (-12000, [])]:
            report = self.examine(joined(BOARDS["tx2-nx"], boards.zones(("GPU", thousandths))))
            self.assertEqual(ids(report), expected)
            self.assertEqual(report["state"]["thermal"]["sensors"][0]["celsius"], thousandths / 1e3)


class DamagedFiles(MachineTest):
    def test_empty_garbled_or_unreadable_files_are_unknown(self):
        noise = bytes(random.Random(1).randrange(256) for _ in range(50)) + b"\x1b[2J\xff"
        for name, content in [("empty", ""), ("garbled", noise), ("unreadable", None)]:
            with self.subTest(name):
                files = {path + "/x" * (content is None): content or "" for path in SUPER}
                report = self.examine(files)
                self.assertEqual(known(report["machine"]), [True])
                self.assertEqual(known(report["state"]), [6, 6])  # the CPUs' folders
                self.assertEqual(ids(report), ["board-unknown"])

    def test_any_damage_leaves_a_valid_report(self):
        chance = random.Random(7)
        junk = ["", "-1", "9" * 30, "1e9", "\0", "<", "< >", "pmode:", "0x10", "\xff", "\x1b[31m"]
        for _ in range(16):
            files = dict(BOARDS[chance.choice(sorted(BOARDS))])
            for path in chance.sample(sorted(files), (len(files) + 2) // 3):
                cut = chance.randrange(len(files[path]) + 1)
                files[path] = files[path][:cut] + chance.choice(junk)
            self.assertNotIn("\\u001b", str(self.examine(files)).replace("\\x1b", "\\u001b"))

    def test_a_copy_that_went_through_windows_reads_the_same(self):
        saved = {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in SUPER.items()}
        self.assertEqual(self.facts(self.examine(saved)), self.facts(self.examine(SUPER)))

    def test_links_stay_inside_the_copy_and_a_pipe_is_not_read(self):
        files = {path: text for path, text in SUPER.items() if not path.startswith("proc/")}
        files["etc/nvpmodel/super.conf"] = files.pop(CONFIGURATION)
        files["tree/model"] = "Linked\0"
        root = self.lay(files)
        (root / "proc").mkdir()
        (root / CONFIGURATION).symlink_to("/etc/nvpmodel/super.conf")
        (root / "proc/device-tree").symlink_to("../../../tree")
        (root / "proc/meminfo").symlink_to("/proc/meminfo")
        os.mkfifo(str(root / "tree/compatible"))
        report = self.report_of("doctor", "--root", root)
        self.assertEqual(report["machine"]["power_mode"]["name"], "25W")
        self.assertEqual(report["machine"]["board"], "Linked")
        self.assertIsNone(report["state"]["memory_bytes"])

    def test_the_package_gives_the_release_where_its_file_is_gone(self):
        entry = "Package: {}\nStatus: {}\nVersion: {}-20250107174145\n\n"
        files = {"proc/sys/kernel/osrelease": "5.15.148-tegra"}
        for status, l4t in [
            ("install ok installed", "36.4.3"),
            ("deinstall ok config-files", None),
        ]:
            files["var/lib/dpkg/status"] = entry.format(
                "nvidia-l4t-core", status, "36.4.3"
            ) + entry.format("zip", "install ok installed", "3.0.1")
            self.assertEqual(self.examine(files)["machine"]["l4t"], l4t)
