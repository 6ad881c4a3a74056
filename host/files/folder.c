#include "files/folder.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

/* A folder on the way down from the root. The chain reveals links that lead back up. */
typedef struct ancestor {
    struct stat identity;
    const struct ancestor *parent;
} ancestor;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

static bool is_loop(const ancestor *folder) {
    for (const ancestor *above = folder->parent; above; above = above->parent)
        if (above->identity.st_dev == folder->identity.st_dev &&
            above->identity.st_ino == folder->identity.st_ino)
            return true;
    return false;
}

static bool is_hidden(const char *name) {
    return name[0] == '.' || strcmp(name, "__MACOSX") == 0 || strcmp(name, "lost+found") == 0;
}

static irb_status list_under(const char *root, const char *subfolder, const ancestor *parent,
                             GPtrArray *files, irb_error *error) {
    g_autofree char *path = g_build_filename(root, subfolder, NULL);
    g_autoptr(DIR) entries = opendir(path);
    ancestor self = {.parent = parent};
    if (!entries || fstat(dirfd(entries), &self.identity) != 0)
        return irb_blame(path, IRB_READ_FAILED(error), error);
    if (is_loop(&self)) return IRB_OK;

    const struct dirent *entry;
    for (errno = 0; (entry = readdir(entries)); errno = 0) {
        if (is_hidden(entry->d_name)) continue;
        g_autofree char *file = g_build_filename(subfolder, entry->d_name, NULL);
        /* A broken link is listed: if it was a template, reading it must fail. */
        struct stat kind;
        if (entry->d_type == DT_REG || fstatat(dirfd(entries), entry->d_name, &kind, 0) != 0 ||
            S_ISREG(kind.st_mode))
            g_ptr_array_add(files, g_steal_pointer(&file));
        else if (S_ISDIR(kind.st_mode))
            IRB_TRY(list_under(root, file, &self, files, error));
    }
    return errno ? irb_blame(path, IRB_READ_FAILED(error), error) : IRB_OK;
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

irb_status irb_folder_list(irb_folder *folder, const char *root, irb_error *error) {
    *folder = (irb_folder){0};
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    IRB_TRY(list_under(root, "", NULL, files, error));
    g_ptr_array_sort(files, compare_paths);
    folder->root = g_strdup(root);
    folder->files = (char **)g_ptr_array_steal(files, &folder->count);
    return IRB_OK;
}

void irb_folder_clear(irb_folder *folder) {
    for (size_t i = 0; i < folder->count; i++) g_free(folder->files[i]);
    g_free(folder->files);
    g_free(folder->root);
    *folder = (irb_folder){0};
}

char *irb_folder_path(const irb_folder *folder, const char *file) {
    return g_build_filename(folder->root, file, NULL);
}

const char *irb_path_extension(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : path + strlen(path);
}

bool irb_path_has_extension(const char *path, const char *extensions) {
    const char *extension = irb_path_extension(path);
    size_t length = strlen(extension);
    for (const char *at = extensions; at; at = strchr(at + 1, '.'))
        if (strcspn(at, " ") == length && g_ascii_strncasecmp(at, extension, length) == 0)
            return true;
    return false;
}

/* If the first `length` bytes end in `suffix`, what comes before it. */
static char *before(const char *text, size_t length, const char *suffix) {
    size_t ending = strlen(suffix);
    if (length < ending || g_ascii_strncasecmp(text + length - ending, suffix, ending) != 0)
        return NULL;
    return g_strndup(text, length - ending);
}

char *irb_path_before(const char *path, const char *suffix) {
    return before(path, irb_path_extension(path) - path, suffix);
}

char *irb_stem_name(const char *stem) {
    static const char *const endings[] = {"_code", "_tmpl", "_template", ""};
    g_autofree char *name = NULL;
    for (size_t i = 0; !name; i++) name = before(stem, strlen(stem), endings[i]);
    return g_utf8_make_valid(name, -1);
}

irb_status irb_file_read(const char *path, size_t limit, char **bytes, size_t *size,
                         irb_error *error) {
    *bytes = NULL;
    struct stat file;
    if (stat(path, &file) != 0) return IRB_READ_FAILED(error);
    if (S_ISDIR(file.st_mode)) return IRB_FAIL(error, IRB_ERROR_INPUT, "a folder, not a file");
    if ((uint64_t)file.st_size > limit)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "%.0f MB is past the limit of %.0f MB for its kind",
                        file.st_size / 1e6, limit / 1e6);
    g_autoptr(GError) failure = NULL;
    if (g_file_get_contents(path, bytes, size, &failure)) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT, "%s", failure->message);
}
