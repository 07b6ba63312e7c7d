/* Bare metal, VM or WSL; and whether in a container, which can be on any of them. */
#include <string.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "runner/system/private.h"
#include "runner/system/sysroot.h"
#include "runner/util/text.h"

static void conclude(Facts *facts, const char *key, const char *value, const char *evidence)
{
    const char *earlier = facts_get(facts, SYSTEM_EVIDENCE);

    facts_set(facts, key, value);
    facts_setf(facts, SYSTEM_EVIDENCE, "%s%s%s", text_or(earlier, ""), earlier ? "; " : "",
               evidence);
}

/* The hypervisor's signature, "" if there is none, or NULL on a processor without CPUID. */
static char *cpuid_hypervisor(const char *root)
{
    if (*root)
        return sysroot_read(root, "/cpuid-hypervisor");
#if defined(__x86_64__)
    unsigned eax, ebx, ecx, edx, signature[4] = {0};

    __cpuid(1, eax, ebx, ecx, edx);
    if (!(ecx >> 31))
        return g_strdup("");
    __cpuid(0x40000000, eax, signature[0], signature[1], signature[2]);
    /* KVM and Xen repeat their names to fill the twelve bytes. */
    char *repeated = first_match((const char *)signature, "^(.+?)\\1*$");
    return repeated ? repeated : g_strdup("unnamed");
#else
    return NULL;
#endif
}

/* A custom kernel can have any name, and a container sees little but the name. */
static const char *wsl_sign(const char *root, const char *kernel)
{
    static const char *const paths[] = {"/run/WSL", "/proc/sys/fs/binfmt_misc/WSLInterop",
                                        "/proc/sys/fs/binfmt_misc/WSLInterop-late"};

    if (strstr(kernel, "Microsoft") || strstr(kernel, "WSL"))
        return "the kernel's name";
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        if (sysroot_has(root, paths[i]))
            return paths[i];
    if (sysroot_has(root, "/dev/dxg") && sysroot_has(root, "/usr/lib/wsl"))
        return "/dev/dxg and /usr/lib/wsl";
    return text_is_empty(g_getenv("WSL_DISTRO_NAME")) ? NULL : "WSL_DISTRO_NAME";
}

static bool describe_wsl(const char *root, Facts *facts)
{
    g_autofree char *kernel = sysroot_read(root, "/proc/sys/kernel/osrelease");
    g_autoptr(Mount) mount = sysroot_mount(root, "/");
    const char *sign = wsl_sign(root, text_or(kernel, ""));

    if (mount && (g_str_equal(mount->type, "lxfs") || g_str_equal(mount->type, "wslfs")))
        conclude(facts, SYSTEM_HOST_KIND, "wsl1", "the root file system's type");
    else if (sign)
        conclude(facts, SYSTEM_HOST_KIND, "wsl2", sign);
    return facts_get(facts, SYSTEM_HOST_KIND);
}

/* The vendor and product in one line; NULL without DMI. */
static char *dmi_names(const char *root)
{
    g_autofree char *vendor = sysroot_read(root, "/sys/class/dmi/id/sys_vendor");
    g_autofree char *product = sysroot_read(root, "/sys/class/dmi/id/product_name");

    return vendor ? g_strjoin(" ", vendor, product, NULL) : NULL;
}

static void describe_virtualization(const char *root, Facts *facts)
{
    g_autofree char *cpuid = cpuid_hypervisor(root);
    g_autofree char *dmi = dmi_names(root);
    g_autofree char *tree = sysroot_read(root, "/proc/device-tree/compatible");
    const struct {
        char *hypervisor;
        const char *evidence;
    } checks[] = {
        {text_is_empty(cpuid) ? NULL : g_strdup(cpuid), "CPUID names a hypervisor"},
        {first_match(dmi, "(QEMU|KVM|VMware|VirtualBox|Xen|Bochs|Parallels|OpenStack|KubeVirt|"
                          "Apple Virtualization|Microsoft Corporation(?= Virtual Machine)|"
                          "Google Compute Engine|Amazon EC2(?!.*\\.metal))"),
         "DMI names a virtual machine"},
        {sysroot_read(root, "/sys/hypervisor/type"), "/sys/hypervisor/type"},
        {sysroot_read(root, "/proc/device-tree/hypervisor/compatible"),
         "the device tree names a hypervisor"},
        {first_match(tree, "(dummy-virt|qemu)"), "the device tree names a virtual board"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
        if (!text_is_empty(checks[i].hypervisor) && !facts_get(facts, SYSTEM_HOST_KIND)) {
            conclude(facts, SYSTEM_HOST_KIND, "vm", checks[i].evidence);
            facts_set(facts, SYSTEM_HYPERVISOR, checks[i].hypervisor);
        }
        g_free(checks[i].hypervisor);
    }
    if (facts_get(facts, SYSTEM_HOST_KIND))
        return;
    /* A hypervisor can hide from CPUID, so the firmware has to agree. */
    if (dmi || tree)
        conclude(facts, SYSTEM_HOST_KIND, "bare-metal", "no check names a hypervisor");
    else
        conclude(facts, SYSTEM_HOST_KIND, "unknown", "neither DMI nor a device tree is readable");
}

static bool in_own_pid_namespace(const char *root)
{
    g_autofree char *path = g_strconcat(root, "/proc/self/ns/pid", NULL);
    g_autofree char *link = g_file_read_link(path, NULL);

    return link && !g_str_equal(link, "pid:[4026531836]"); /* the kernel's PROC_PID_INIT_INO */
}

static void describe_container(const char *root, bool on_wsl, Facts *facts)
{
    static const struct {
        const char *path, *kind;
    } markers[] = {
        {"/run/.containerenv", "podman"},
        {"/.singularity.d", "apptainer"},
        {"/var/run/secrets/kubernetes.io", "kubernetes"},
        {"/.dockerenv", "docker"},
    };
    g_autofree char *named = sysroot_read(root, "/run/systemd/container");

    for (size_t i = 0; i < G_N_ELEMENTS(markers); i++) {
        if (sysroot_has(root, markers[i].path)) {
            conclude(facts, SYSTEM_CONTAINER, markers[i].kind, markers[i].path);
            return;
        }
    }
    /* systemd counts WSL as a container, and each WSL2 distribution has its own namespaces. */
    if (!text_is_empty(named) && !g_str_equal(named, "wsl"))
        conclude(facts, SYSTEM_CONTAINER, named, "/run/systemd/container");
    else if (!on_wsl && in_own_pid_namespace(root))
        conclude(facts, SYSTEM_CONTAINER, "other", "a PID namespace");
}

void platform_describe(const char *root, Facts *facts)
{
    bool on_wsl = describe_wsl(root, facts);

    if (!on_wsl)
        describe_virtualization(root, facts);
    describe_container(root, on_wsl, facts);
}

bool platform_is_tegra(const char *root)
{
    g_autofree char *family = sysroot_read(root, "/sys/devices/soc0/family");

    return sysroot_has(root, "/etc/nv_tegra_release") || g_strcmp0(family, "Tegra") == 0;
}
