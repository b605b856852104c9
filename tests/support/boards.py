"""The files of each kind of Jetson, by path.

Models, release lines, mode names, node names and clock rates are those that owners have published.
No whole board was copied: temperatures, memory, and the caps of modes other than a TX2's first two
are made up to exercise the rules.
"""

CPUS = "sys/devices/system/cpu/"
ZONES = "sys/class/thermal/"


def identity(model, compatible, release=None):
    files = {
        "proc/device-tree/model": model + "\0",
        "proc/device-tree/compatible": "".join("nvidia," + name + "\0" for name in compatible),
    }
    if release:
        major, revision = release.split(".", 1)
        line = "# R{} (release), REVISION: {}, GCID: 33514132, BOARD: t186ref, EABI: aarch64\n"
        more = "# KERNEL_VARIANT: oot\nTARGET_USERSPACE_LIB_DIR=nvidia\n" * (int(major) >= 36)
        files["etc/nv_tegra_release"] = line.format(major, revision) + more
    return files


def mode(name, gpu=-1, memory=0, cores=4, cpu=-1):
    lines = ["CPU_ONLINE CORE_{} {:d}".format(core, core < cores) for core in range(6)]
    lines += ["CPU_A57 MIN_FREQ 0", "CPU_A57 MAX_FREQ {}".format(cpu), "GPU MIN_FREQ 0"]
    return name, lines + ["GPU MAX_FREQ {}".format(gpu), "EMC MAX_FREQ {}".format(memory)]


def named(*names):
    """MAXN has no cap, and each other mode's is its number of watts."""
    watts = [int("0" + "".join(filter(str.isdigit, name.split("W")[0]))) for name in names]
    return [mode(name, gpu=(power * 10**7 or -1)) for name, power in zip(names, watts)]


def power(status, modes):
    lines = ["# < POWER_MODEL ID=id_num NAME=mode_name >", "<PARAM TYPE=CLOCK NAME=EMC >"]
    lines += ["MAX_FREQ /sys/kernel/nvpmodel_emc_cap/emc_iso_cap"]
    for number, (name, settings) in enumerate(modes):
        lines += ["< POWER_MODEL ID={} NAME={} >".format(number, name)] + settings
    lines += ["< PM_CONFIG DEFAULT=1 >"]
    return {"var/lib/nvpmodel/status": status, "etc/nvpmodel.conf": "\n".join(lines) + "\n"}


def clock(prefix, now, low, high):
    rates = {"cur_freq": now, "min_freq": low, "max_freq": high}
    return {prefix + name: "{}\n".format(rate) for name, rate in rates.items()}


def devfreq(node, *rates):
    return clock("sys/class/devfreq/{}/".format(node), *rates)


def cpus(count, *rates, offline=()):
    files = {CPUS + "cpufreq/policy0/scaling_max_freq": "1\n", CPUS + "possible": "0-11\n"}
    for core in range(count):
        folder = "{}cpu{}/".format(CPUS, core)
        files.update(clock(folder + "cpufreq/scaling_", *((1, 1, 2) if core in offline else rates)))
        if core > 0:
            files[folder + "online"] = "0\n" if core in offline else "1\n"
    return files


def zones(*sensors):
    """A temperature of None is a file that fails on read."""
    files = {}
    for number, (name, temperature) in enumerate(sensors):
        folder = "{}thermal_zone{}/".format(ZONES, number)
        files[folder + "type"] = name + "\n"
        files[folder + ("temp/x" if temperature is None else "temp")] = "{}\n".format(temperature)
    return files


def cooling(*devices):
    """Each is a type, its state, and the point in the first zone at which it starts."""
    files = {}
    for number, (name, state, starts_at) in enumerate(devices):
        device = "{}cooling_device{}/".format(ZONES, number)
        zone = ZONES + "thermal_zone0/"
        files[device + "type"] = files["{}cdev{}/type".format(zone, number)] = name + "\n"
        files[device + "cur_state"] = "{}\n".format(state)
        files["{}cdev{}_trip_point".format(zone, number)] = "{}\n".format(number + 3)
        files["{}trip_point_{}_temp".format(zone, number + 3)] = "{}\n".format(starts_at)
    return files


def over_current(*counts):
    files = {"sys/class/hwmon/hwmon1/name": "pwmfan\n"}
    files["sys/class/hwmon/hwmon3/name"] = "soctherm_oc\n"
    for number, count in enumerate(counts):
        files["sys/class/hwmon/hwmon3/oc{}_event_cnt".format(number + 1)] = "{}\n".format(count)
    return files


def joined(*parts):
    return {path: content for part in parts for path, content in part.items()}


OLD_ZONES = zones(
    ("CPU-therm", 41500), ("GPU-therm", 39000), ("PMIC-Die", 100000), ("AUX-therm", -256000)
)
ORIN_ZONES = zones(
    ("cpu-thermal", 58250),
    ("gpu-thermal", 58250),
    ("cv0-thermal", None),
    ("soc0-thermal", 57593),
    ("tj-thermal", 59093),
)
TX2_MODES = [
    mode("MAXN", cores=6),
    mode("MAXQ", 850000000, 1331200000),
    mode("MAXP_CORE_ALL", 1120000000, 1600000000, 6),
    mode("MAXP_CORE_ARM", 1120000000, 1600000000),
    mode("MAXP_CORE_DENVER", 1120000000, 1600000000, 2),
]
XAVIER_NX_MODES = [
    mode("MODE_15W_2CORE", 1109250000, 1600000000, 2, 1907200),
    mode("MODE_15W_4CORE", 1109250000, 1600000000, 4, 1420800),
    mode("MODE_15W_6CORE", 1109250000, 1600000000, 6, 1420800),
    mode("MODE_10W_2CORE", 803250000, 1600000000, 2, 1497600),
    mode("MODE_10W_4CORE", 803250000, 1600000000, 4, 1190400),
    mode("MODE_10W_DESKTOP", 510000000, 1600000000, 4, 1907200),
    mode("MODE_20W_2CORE", 1109250000, 1866000000, 2, 1907200),
    mode("MODE_20W_4CORE", 1109250000, 1866000000, 4, 1420800),
    mode("MODE_20W_6CORE", 1109250000, 1866000000, 6, 1420800),
]
SUPER_MODES = [
    mode("15W", 612000000, 2133000000, 6),
    mode("25W", 918000000, 3199000000, 6),
    mode("MAXN_SUPER", cores=6),
    mode("7W", 408000000, 2133000000),
]
SUPER = (
    "NVIDIA Jetson Orin Nano Engineering Reference Developer Kit Super",
    ["p3768-0000+p3767-0005-super", "p3767-0005", "tegra234"],
)

BOARDS = {
    "tx1": joined(
        identity("jetson_tx1", ["jetson-cv", "tegra210"], "28.2.0"),
        devfreq("57000000.gpu", 76800000, 76800000, 921600000),
        OLD_ZONES,
    ),
    "nano": joined(
        identity(
            "NVIDIA Jetson Nano Developer Kit",
            ["p3449-0000-b00+p3448-0000-b00", "jetson-nano", "tegra210"],
            "32.7.6",
        ),
        power("pmode:0001 fmode:fanNull", named("MAXN", "5W")),
        devfreq("57000000.gpu", 76800000, 76800000, 614400000),
        cpus(4, 102000, 102000, 921600, offline=[2, 3]),
        OLD_ZONES,
        cooling(("pwm-fan", 1, 51000), ("cpu-balanced", 0, 97000)),
        {"sys/kernel/nvpmodel_emc_cap/emc_iso_cap": "0\n"},
        {"usr/local/cuda/version.txt": "CUDA Version 10.2.300\n"},
        {"proc/meminfo": "MemTotal:  2027552 kB\nMemFree: 90000 kB\nMemAvailable:  412000 kB\n"},
    ),
    "tx2": joined(
        identity("quill", ["quill", "p2597-0000+p3310-1000", "tegra186"], "32.7.1"),
        power("pmode:0003 fmode:quiet", TX2_MODES),
        devfreq("17000000.gp10b", 114750000, 114750000, 1134750000),
        cpus(6, 345600, 345600, 2035200, offline=[1, 2]),
        OLD_ZONES,
        {"sys/kernel/nvpmodel_emc_cap/emc_iso_cap": "1600000000\n"},
    ),
    "tx2-nx": joined(
        identity("lanai-3636", ["p3509-0000+p3636-0001", "tegra186"], "32.7.4"),
        power("pmode:0000 fmode:quiet", TX2_MODES[:4]),
        devfreq("17000000.gp10b", 1300500000, 1300500000, 1300500000),
        cpus(6, 2035200, 2035200, 2035200),
    ),
    "agx-xavier": joined(
        identity("Jetson-AGX", ["p2972-0000", "jetson-xavier", "tegra194"], "35.6.4"),
        power(
            "pmode:0007",
            named("MAXN", "MODE_10W", "MODE_15W", "MODE_30W_ALL", "MODE_30W_6CORE")
            + named("MODE_30W_4CORE", "MODE_30W_2CORE", "MODE_15W_DESKTOP"),
        ),
        devfreq("15340000.vic", 1, 1000000, 1000000),
        devfreq("17000000.gv11b", 318750000, 114750000, 675750000),
        cpus(8, 1190400, 1190400, 2188800, offline=[4, 5, 6, 7]),
        OLD_ZONES,
    ),
    "xavier-nx": joined(
        identity(
            "NVIDIA Jetson Xavier NX Developer Kit", ["p3509-0000+p3668-0000", "tegra194"], "35.4.1"
        ),
        power("pmode:0000", XAVIER_NX_MODES),
        devfreq("17000000.gv11b", 114750000, 114750000, 1109250000),
        cpus(6, 1190400, 1190400, 1907200, offline=[2, 3, 4, 5]),
        OLD_ZONES,
    ),
    "agx-orin": joined(
        identity(
            "NVIDIA Jetson AGX Orin Developer Kit",
            ["p3737-0000+p3701-0000", "tegra234", "tegra23x"],
            "35.4.1",
        ),
        power("pmode:0000", named("MAXN", "MODE_15W", "MODE_30W", "MODE_50W")),
        devfreq("17000000.ga10b", 1300500000, 1300500000, 1300500000),
        cpus(12, 2201600, 2201600, 2201600),
        ORIN_ZONES,
        {"sys/kernel/debug/bpmp/debug/clk/emc/rate": "3199000000\n"},
    ),
    "orin-nx": joined(
        identity(
            "NVIDIA Jetson Orin NX Engineering Reference Developer Kit", ["tegra234"], "36.5.2"
        ),
        power("pmode:0002", named("MAXN", "10W", "15W", "25W")),
        cpus(8, 729600, 729600, 1420800, offline=[4, 5, 6, 7]),  # and a vendor's empty devfreq
        ORIN_ZONES,
    ),
    "orin-nano": joined(
        identity("NVIDIA Jetson Orin Nano Developer Kit", ["p3767-0005", "tegra234"], "36.3.0"),
        power("pmode:0001", named("15W", "7W")),
        devfreq("17000000.gpu", 306000000, 306000000, 408000000),
        cpus(6, 729600, 729600, 960000, offline=[4, 5]),
    ),
    "orin-nano-super": joined(
        identity(*SUPER, release="36.4.3"),
        power("pmode:0001", SUPER_MODES),
        devfreq("17000000.gpu", 306000000, 306000000, 918000000),
        cpus(6, 729600, 729600, 1344000),
        ORIN_ZONES,
        cooling(("hot-surface-alert", 0, 70000), ("cpufreq-cpu0", 0, 99000), ("pwm-fan", 1, 35000)),
        over_current(0, 0, 0),
        {"sys/class/devfreq/17000000.gpu/device/load": "0\n"},
        {"sys/kernel/nvpmodel_clk_cap/emc": "3199000000\n"},
        {"usr/local/cuda/version.json": '{"cuda": {"name": "CUDA SDK", "version": "12.6.11"}}'},
        {"proc/meminfo": "MemTotal:  7802780 kB\nMemAvailable:  5912000 kB\n"},
    ),
    "orin-nano-super-r39": joined(
        identity(*SUPER, release="39.2.0"),
        power("pmode:0002", SUPER_MODES[:3]),
        devfreq("17000000.gpu", 1020000000, 1020000000, 1020000000),
        devfreq("bwmgr", 3199000000, 204000000, 3199000000),
        cpus(6, 1728000, 1728000, 1728000),
    ),
    "thor": joined(
        identity(
            "NVIDIA Jetson AGX Thor Developer Kit",
            ["p4071-0000+p3834-0008", "p3834-0008", "tegra264"],
            "38.2.0",
        ),
        power("pmode:0001", named("MAXN", "120W", "90W", "70W")),
        devfreq("gpu-gpc-0", 0, 314000000, 1575000000),
        devfreq("gpu-nvd-0", 1692000000, 1692000000, 1692000000),
        devfreq("bwmgr", 665600000, 665600000, 4266000000),
        cpus(14, 972000, 54000, 2601000),
        zones(("tj-thermal", 38000), ("gpu-thermal", None)),
        over_current(0, 0, 0),
    ),
    # No JetPack, so no release file and no nvpmodel.
    "drive-px2": {"proc/device-tree/compatible": "nvidia,tegra186\0"},
    "container": {"proc/sys/kernel/osrelease": "5.15.148-tegra\n"},
}
