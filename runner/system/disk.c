/* The file system and the disk under a folder. */
#include <stdlib.h>

#include "runner/system/private.h"
#include "runner/system/sysroot.h"

enum {
    SECTOR_BYTES = 512, /* sysfs counts these, whatever the disk's own size */
    MOST_LAYERS = 8,    /* of partitions, LVM, encryption and RAID */
};

/* The real path of the folder, or of its nearest parent that exists. */
static char *existing_folder(const char *folder)
{
    g_autofree char *path = g_canonicalize_filename(folder, NULL);
    char *real;

    while (!(real = realpath(path, NULL)) && !g_str_equal(path, "/")) {
        g_autofree char *child = path;
        path = g_path_get_dirname(child);
    }
    return real;
}

/* The sysfs folder of what a partition or a volume lies on; NULL for a whole disk. */
static char *layer_below(const char *root, const char *device)
{
    g_autofree char *partition = g_strconcat(device, "/partition", NULL);
    g_autofree char *folder = g_strconcat(device, "/slaves", NULL);
    g_auto(GStrv) members = sysroot_list(root, folder);

    if (sysroot_has(root, partition))
        return g_strconcat(device, "/..", NULL);
    return members[0] ? g_strconcat(folder, "/", members[0], NULL) : NULL;
}

static char *whole_disk(const char *root, const Mount *mount)
{
    char *device = g_strconcat("/sys/dev/block/", mount->device_number, NULL);
    char *below;

    if (!sysroot_has(root, device)) { /* btrfs makes up its device numbers */
        g_autofree char *name = g_path_get_basename(mount->source);
        g_free(device);
        device = g_strconcat("/sys/class/block/", name, NULL);
    }
    for (int layer = 0; layer < MOST_LAYERS && (below = layer_below(root, device)); layer++) {
        g_free(device);
        device = below;
    }
    return device;
}

void disk_describe(const char *root, const char *folder, Facts *facts)
{
    g_autofree char *path = existing_folder(folder);
    g_autoptr(Mount) mount = path ? sysroot_mount(root, path) : NULL;

    if (!mount)
        return;
    g_autofree char *disk = whole_disk(root, mount);
    g_autofree char *model = sysroot_read(root, "%s/device/model", disk);
    facts_set(facts, SYSTEM_DISK, model);
    facts_set_number(facts, SYSTEM_DISK_BYTES,
                     sysroot_number(root, "%s/size", disk) * SECTOR_BYTES);
    facts_set(facts, SYSTEM_FILE_SYSTEM, mount->type);
    facts_set(facts, SYSTEM_MOUNT_OPTIONS, mount->options);
}
