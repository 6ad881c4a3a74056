#include "files/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/util.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

typedef struct walk {
    irb_folder *folder;
    GPtrArray *files;
    GHashTable *visited; /* folders, by device and inode */
    GPtrArray *linked;   /* links to folders, which wait until the real folders are done */
} walk;

/* Like g_build_filename(), which is slow for what is done several times for every file. */
static char *joined(const char *folder, const char *file) {
    bool has_slash = !*folder || g_str_has_suffix(folder, "/");
    return g_strconcat(folder, has_slash || !*file ? "" : "/", file, NULL);
}

static bool is_hidden(const char *name) {
    return name[0] == '.' || strcmp(name, "__MACOSX") == 0 || strcmp(name, "lost+found") == 0;
}

/* Returns S_IFREG, S_IFDIR or the like. A broken link counts as a file: if it was a template,
 * reading it must fail. */
static mode_t kind_of(DIR *entries, const struct dirent *entry, bool *is_link) {
    struct stat file;
    *is_link = false;
    if (entry->d_type == DT_REG ||
        fstatat(dirfd(entries), entry->d_name, &file, AT_SYMLINK_NOFOLLOW) != 0)
        return S_IFREG;
    *is_link = S_ISLNK(file.st_mode);
    if (*is_link && fstatat(dirfd(entries), entry->d_name, &file, 0) != 0) return S_IFREG;
    return file.st_mode & S_IFMT;
}

static irb_status list_under(const walk *tree, const char *subfolder, irb_error *error) {
    g_autofree char *path = irb_folder_path(tree->folder, subfolder);
    g_autoptr(DIR) entries = opendir(path);
    struct stat self;
    if (!entries || fstat(dirfd(entries), &self) != 0)
        return irb_blame(path, IRB_READ_FAILED(error), error);
    char *identity = g_strdup_printf("%ju:%ju", (uintmax_t)self.st_dev, (uintmax_t)self.st_ino);
    if (!g_hash_table_add(tree->visited, identity)) {
        g_ptr_array_add(tree->folder->repeats, g_strdup(subfolder));
        return IRB_OK;
    }

    const struct dirent *entry;
    for (errno = 0; (entry = readdir(entries)); errno = 0) {
        if (is_hidden(entry->d_name)) continue;
        g_autofree char *file = joined(subfolder, entry->d_name);
        bool is_link;
        mode_t kind = kind_of(entries, entry, &is_link);
        if (kind == S_IFREG && is_link) g_hash_table_add(tree->folder->links, file);
        if (kind == S_IFREG)
            g_ptr_array_add(tree->files, g_steal_pointer(&file));
        else if (kind == S_IFDIR && is_link)
            g_ptr_array_add(tree->linked, g_steal_pointer(&file));
        else if (kind == S_IFDIR)
            IRB_TRY(list_under(tree, file, error));
    }
    return errno ? irb_blame(path, IRB_READ_FAILED(error), error) : IRB_OK;
}

irb_status irb_folder_list(irb_folder *folder, const char *root, irb_error *error) {
    *folder = (irb_folder){.root = g_strdup(root),
                           .links = g_hash_table_new(g_str_hash, g_str_equal),
                           .repeats = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) linked = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) visited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const walk tree = {folder, files, visited, linked};
    IRB_TRY(list_under(&tree, "", error));
    /* Links are followed in the order of their paths, so every machine gives the same names. */
    while (linked->len) {
        g_ptr_array_sort(linked, irb_compare_texts);
        guint count = linked->len; /* links that these lead to wait for the next round */
        for (guint i = 0; i < count; i++) IRB_TRY(list_under(&tree, linked->pdata[i], error));
        g_ptr_array_remove_range(linked, 0, count);
    }
    g_ptr_array_sort(files, irb_compare_texts);
    folder->files = (char **)g_ptr_array_steal(files, &folder->count);
    return IRB_OK;
}

void irb_folder_clear(irb_folder *folder) {
    for (size_t i = 0; i < folder->count; i++) g_free(folder->files[i]);
    g_free(folder->files);
    g_free(folder->root);
    g_clear_pointer(&folder->links, g_hash_table_unref);
    g_clear_pointer(&folder->repeats, g_ptr_array_unref);
    *folder = (irb_folder){0};
}

bool irb_folder_has(const irb_folder *folder, const char *file) {
    return bsearch(&file, folder->files, folder->count, sizeof file, irb_compare_texts) != NULL;
}

char *irb_folder_path(const irb_folder *folder, const char *file) {
    return joined(folder->root, file);
}

const char *irb_path_extension(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : path + strlen(path);
}

bool irb_path_has_extension(const char *path, const char *extensions) {
    const char *extension = irb_path_extension(path);
    for (const char *at = extensions; *extension && at && *at; at++) {
        if (*at != '.') continue;
        size_t same = 1;
        while (extension[same] && g_ascii_tolower(extension[same]) == g_ascii_tolower(at[same]))
            same++;
        if (!extension[same] && (!at[same] || at[same] == ' ')) return true;
    }
    return false;
}

static bool ends(const char *text, size_t length, const char *suffix) {
    size_t ending = strlen(suffix);
    return length >= ending && g_ascii_strncasecmp(text + length - ending, suffix, ending) == 0;
}

bool irb_path_ends(const char *path, const char *suffix) {
    return ends(path, irb_path_extension(path) - path, suffix);
}

char *irb_path_before(const char *path, const char *suffix) {
    size_t length = irb_path_extension(path) - path;
    return ends(path, length, suffix) ? g_strndup(path, length - strlen(suffix)) : NULL;
}

char *irb_text_from_bytes(const char *bytes) {
    if (g_utf8_validate(bytes, -1, NULL)) return g_strdup(bytes);
    GString *text = g_string_new(NULL);
    for (const char *end; !g_utf8_validate(bytes, -1, &end); bytes = end + 1)
        g_string_append_unichar(g_string_append_len(text, bytes, end - bytes), (uint8_t)*end);
    return g_string_free(g_string_append(text, bytes), FALSE);
}

char *irb_stem_less_suffix(const char *stem) {
    const char *const *suffix = (const char *[]){"_code", "_tmpl", "_template", ""};
    while (!ends(stem, strlen(stem), *suffix)) suffix++;
    return g_strndup(stem, strlen(stem) - strlen(*suffix));
}

char *irb_stem_name(const char *stem) {
    g_autofree char *name = irb_stem_less_suffix(stem);
    return irb_text_from_bytes(name);
}

char *irb_path_within(const char *root, const char *inner) {
    if (!inner) return NULL;
    g_autofree char *real_root = realpath(root, NULL), *real_inner = realpath(inner, NULL);
    g_autofree char *outer = real_root ? g_build_filename(real_root, "/", NULL) : NULL;
    g_autofree char *path = real_inner ? g_build_filename(real_inner, "/", NULL) : NULL;
    return outer && path && g_str_has_prefix(path, outer) ? g_strdup(path + strlen(outer)) : NULL;
}

static irb_status read_open_file(int file, size_t limit, char **bytes, size_t *size,
                                 irb_error *error) {
    struct stat about;
    if (fstat(file, &about) != 0) return IRB_READ_FAILED(error);
    if (S_ISDIR(about.st_mode)) return IRB_FAIL(error, IRB_ERROR_INPUT, "a folder, not a file");
    if ((uint64_t)about.st_size > limit)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "%.0f MB is past the limit of %.0f MB for its kind",
                        about.st_size / 1e6, limit / 1e6);

    /* A pipe does not say how much it holds, and a file may grow, so room is made as it is needed.
     * Asking for a byte more than is expected finds the end of a file without a second read. */
    size_t expected = S_ISREG(about.st_mode) ? about.st_size : 0;
    *size = 0;
    for (size_t room = expected + 1; *size <= limit; room *= 2) {
        char *larger = g_try_realloc(*bytes, room + 1);
        if (!larger) return IRB_OUT_OF_MEMORY(error);
        *bytes = larger;
        while (*size < room) {
            ssize_t got = read(file, *bytes + *size, room - *size);
            if (got < 0 && errno == EINTR) continue;
            if (got < 0) return IRB_READ_FAILED(error);
            *size += got;
            (*bytes)[*size] = '\0';
            if (got == 0 || *size == expected) return IRB_OK;
        }
    }
    return IRB_FAIL(error, IRB_ERROR_INPUT, "it is past the limit of %.0f MB for its kind",
                    limit / 1e6);
}

irb_status irb_file_read(const char *path, size_t limit, char **bytes, size_t *size,
                         irb_error *error) {
    *bytes = NULL;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return IRB_READ_FAILED(error);
    irb_status status = read_open_file(file, limit, bytes, size, error);
    close(file);
    if (status != IRB_OK) g_clear_pointer(bytes, g_free);
    return status;
}
