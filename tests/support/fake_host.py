"""Fixture trees for RUNNER_SYSROOT. Each kind is a map of path to contents; None removes a file."""
CPU = "sys/devices/system/cpu"
DMI = "sys/class/dmi/id"


def mounts(root_type="ext4", source="/dev/nvme0n1p2"):
    return {"proc/self/mountinfo": f"29 1 259:2 / / rw,relatime shared:1 - {root_type} {source} rw"
                                   "\n24 29 0:22 / /proc rw,nosuid shared:13 - proc proc rw"}


def kernel(release):
    return {"proc/sys/kernel/osrelease": release}


BARE_METAL = mounts() | kernel("6.8.0-51-generic") | {
    "cpuid-hypervisor": "",
    "proc/sys/kernel/hostname": "gpu-node-7",
    "proc/cpuinfo": "processor\t: 0\ncpu family\t: 25\nmodel\t\t: 17\n"
                    "model name\t: AMD EPYC 9354 32-Core Processor\nmicrocode\t: 0xa101148\n"
                    "cpu MHz\t\t: 3250.000\nbogomips\t: 6490.10\n",
    "proc/meminfo": "MemTotal:       131072000 kB\nMemFree:        1000 kB",
    "proc/loadavg": "0.10 0.20 0.30 1/500 4242",
    "etc/machine-id": "5d1f0c6e2b8a4f3c9e7d6a5b4c3d2e1f",
    "etc/os-release": 'PRETTY_NAME="Ubuntu 24.04.1 LTS"\nNAME="Ubuntu"\nVERSION_ID="24.04"\n'
                      'ID=ubuntu\nID_LIKE=debian',
    f"{DMI}/sys_vendor": "Supermicro",
    f"{DMI}/product_name": "AS-4125GS-TNRT",
    f"{DMI}/board_vendor": "Supermicro",
    f"{DMI}/board_name": "H13DSG-O-CPU",
    f"{DMI}/bios_version": "1.6",
    f"{CPU}/cpu0/cpufreq/scaling_governor": "performance",
    f"{CPU}/vulnerabilities/meltdown": "Not affected",
    f"{CPU}/vulnerabilities/spectre_v1": "Mitigation: usercopy/swapgs barriers",
    **{f"{CPU}/cpu{n}/topology/thread_siblings_list": f"{n % 2},{n % 2 + 2}" for n in range(4)},
    "sys/devices/system/node/node0/cpulist": "0,2",
    "sys/devices/system/node/node1/cpulist": "1,3",
}
NO_DMI = {path: None for path in BARE_METAL if path.startswith(DMI)}
DOCKER = mounts("overlay", "overlay") | {
    ".dockerenv": "", "etc/machine-id": "", "proc/sys/kernel/hostname": "3f9a1c07be21"}
HYPER_V = BARE_METAL | {"cpuid-hypervisor": "Microsoft Hv",
                        f"{DMI}/sys_vendor": "Microsoft Corporation",
                        f"{DMI}/product_name": "Virtual Machine"}
WSL2_KERNEL = HYPER_V | NO_DMI | kernel("5.15.167.4-microsoft-standard-WSL2") | {"dev/dxg": ""}
WSL2 = WSL2_KERNEL | {"run/WSL/1_interop": "", "proc/sys/fs/binfmt_misc/WSLInterop": "enabled",
                      "run/systemd/container": "wsl"}
ARM = BARE_METAL | NO_DMI | {
    "cpuid-hypervisor": None,
    "proc/cpuinfo": "processor\t: 0\nmodel name\t: ARMv8 Processor rev 1 (v8l)\n"
                    "CPU implementer\t: 0x41\nCPU part\t: 0xd42\n"}

HOSTS = {
    "bare-metal": BARE_METAL,
    "docker": BARE_METAL | DOCKER,
    "hyper-v": HYPER_V,
    "wsl1": BARE_METAL | NO_DMI | mounts("wslfs", "rootfs") | kernel("4.4.0-19041-Microsoft"),
    "wsl2": WSL2,
    "docker-on-wsl2": WSL2_KERNEL | DOCKER,
    "arm": ARM,
    "jetson": ARM | kernel("5.15.148-tegra") | {
        "proc/device-tree/model": "NVIDIA Jetson AGX Orin Developer Kit\0",
        "proc/device-tree/compatible": "nvidia,p3737-0000+p3701-0005\0nvidia,tegra234\0",
        "etc/nv_tegra_release": "# R36 (release), REVISION: 4.0, GCID: 37537400, BOARD: generic",
        "var/lib/nvpmodel/status": "pmode:0002"},
}


class FakeHost:
    """Makes `machine` look like one of HOSTS, with no GPU and no back end chosen."""

    def __init__(self, machine, kind="bare-metal"):
        self.kind = kind
        self.root = machine.folder / "sysroot"
        self.root.mkdir()
        self.write(HOSTS[kind])
        machine.env["RUNNER_SYSROOT"] = str(self.root)
        machine.env.pop("RUNNER_BACKEND", None)

    def write(self, files):
        for name, text in files.items():
            path = self.root / name
            if text is None:
                path.unlink(missing_ok=True)
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes((text if isinstance(text, bytes) else text.encode()) + b"\n")

    def link(self, name, target):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.symlink_to(target)
