/* The files under a folder, and what their paths say. */
#ifndef IRB_FILES_FOLDER_H
#define IRB_FILES_FOLDER_H

#include <errno.h>
#include <glib.h>

#include "base/error.h"

typedef struct irb_folder {
    char *root;
    char **files; /* paths under the root, in bytewise order */
    size_t count;
    GHashTable *links;  /* the set of those `files` that are links */
    GPtrArray *repeats; /* paths of links to folders that are listed under another path */
} irb_folder;

/* Lists every file at any depth, and each folder once, however many links lead to it. Hidden files
 * and folders are left out. After a failure, `folder` is only to be cleared. */
irb_status irb_folder_list(irb_folder *folder, const char *root, irb_error *error);
void irb_folder_clear(irb_folder *folder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(irb_folder, irb_folder_clear)

bool irb_folder_has(const irb_folder *folder, const char *file);

/* The path by which to open one of `files`, for the caller to g_free(). */
char *irb_folder_path(const irb_folder *folder, const char *file);

/* The dot that starts the path's extension or, if it has none, the path's end. */
const char *irb_path_extension(const char *path);

/* Whether the path's extension is one in a list such as ".png .bmp", in any letter case. */
bool irb_path_has_extension(const char *path, const char *extensions);

/* Whether the path, less its extension, ends in `suffix` in any letter case. */
bool irb_path_ends(const char *path, const char *suffix);

/* If it does, what comes before that, for the caller to g_free(). Otherwise NULL. */
char *irb_path_before(const char *path, const char *suffix);

/* Text for a file's name, which need not be UTF-8. Other bytes are read as Latin-1, so that names
 * stay distinct. For the caller to g_free(). */
char *irb_text_from_bytes(const char *bytes);

/* A stem is a path without its extension. Both drop any _code, _tmpl or _template from its end, and
 * the second also applies irb_text_from_bytes(). For the caller to g_free(). */
char *irb_stem_less_suffix(const char *stem);
char *irb_stem_name(const char *stem);

/* The path of `inner` under `root`, ending in a slash, for the caller to g_free(). It is "" if they
 * are one, and NULL if `inner` is outside, missing or NULL. */
char *irb_path_within(const char *root, const char *inner);

/* Reads a whole file of at most `limit` bytes, and ends it with a zero. The caller g_free()s it.
 * Like the readers built on it, it leaves naming the file to irb_blame(). */
irb_status irb_file_read(const char *path, size_t limit, char **bytes, size_t *size,
                         irb_error *error);

/* The 32-bit number at any place in such bytes. */
static inline uint32_t irb_word_at(const char *bytes, bool big_endian) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return big_endian ? GUINT32_FROM_BE(word) : GUINT32_FROM_LE(word);
}

#define IRB_READ_FAILED(error) IRB_FAIL(error, IRB_ERROR_INPUT, "%s", g_strerror(errno))

/* Passes a status on and, if it is a failure, puts `culprit` before its message. */
static inline irb_status irb_blame(const char *culprit, irb_status status, irb_error *error) {
    if (status != IRB_OK && status != IRB_CANCELLED) irb_error_prefix(error, "%s", culprit);
    return status;
}

#endif
