/* Files that appear whole or not at all. Messages from here name the file.
 *
 *     g_auto(irb_output) output = {0};
 *     IRB_TRY(irb_output_open(&output, path, IRB_ORDINARY, error));
 *     fprintf(output.stream, ...);
 *     return irb_output_commit(&output, error);
 */
#ifndef IRB_FILES_OUTPUT_H
#define IRB_FILES_OUTPUT_H

#include <errno.h>
#include <glib.h>
#include <stdio.h>

#include "base/error.h"

typedef enum irb_access {
    IRB_ORDINARY, /* as the umask allows, or as the file that it replaces */
    IRB_PRIVATE,  /* the owner alone: for anything that holds or pictures a template's bits */
} irb_access;

typedef struct irb_output {
    FILE *stream;
    char *path; /* as the user gave it */
    /* The file to replace, past any links. NULL for a pipe, a device or standard output, which are
     * written in place and cannot seek. */
    char *target;
    char *temporary; /* NULL while the new file has no name */
    bool pinned;     /* see irb_output_is_pinned() */
} irb_output;

irb_status irb_output_open(irb_output *output, const char *path, irb_access access,
                           irb_error *error);
irb_status irb_output_write(irb_output *output, const void *bytes, size_t size, irb_error *error);

/* Fails if a write to `stream` has. Long writers call it as they go, to stop at a full disk. */
irb_status irb_output_status(const irb_output *output, irb_error *error);

/* Puts the file in place, durably. Whatever the outcome, `output` is then all zero. */
irb_status irb_output_commit(irb_output *output, irb_error *error);

/* The same for files that belong together: a full disk replaces none of them. */
irb_status irb_output_commit_all(irb_output *outputs, size_t count, irb_error *error);

/* Leaves the target as it was. Harmless on an output that is all zero. */
void irb_output_discard(irb_output *output);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(irb_output, irb_output_discard)

/* Open, write and commit in one. */
irb_status irb_output_save(const char *path, irb_access access, const void *bytes, size_t size,
                           irb_error *error);

/* A private scratch file, open to write and read, on the disk that will hold the output `path`.
 * It vanishes on fclose(). */
irb_status irb_output_spool(const char *path, FILE **spool, irb_error *error);

/* Fails as writing to `path` would, and changes nothing. */
irb_status irb_output_check_writable(const char *path, irb_error *error);

/* Whether `path` is a pipe, a device or standard output. */
bool irb_output_is_stream(const char *path);

/* Whether `path` is a file that no other can be renamed over: a mount point, as Docker's
 * -v out.csv:/out.csv makes, or another user's in a folder like /tmp. Its new contents are made in
 * the temporary folder, and copied into it on commit. */
bool irb_output_is_pinned(const char *path);

/* A text to g_free() that two paths share if writing to one would undo writing to the other. The
 * file need not exist yet. NULL if its folder does not, and for a character device such as
 * /dev/null, which any outputs may share. */
char *irb_output_identity(const char *path);

/* Whether both paths lead to one existing file. */
bool irb_same_file(const char *a, const char *b);

/* The folders that were made for outputs. Start from all zero. */
typedef struct irb_new_folders {
    GSList *paths; /* each before the folder that holds it */
} irb_new_folders;

/* Makes the folder `path` and any missing above it. */
irb_status irb_new_folders_add(irb_new_folders *folders, const char *path, irb_access access,
                               irb_error *error);

/* Removes those that are still empty. */
void irb_new_folders_clear(irb_new_folders *folders);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(irb_new_folders, irb_new_folders_clear)

/* Sets "cannot write PATH: <errno's text>", and yields IRB_ERROR_OUTPUT. */
#define IRB_WRITE_FAILED(error, path) \
    IRB_FAIL(error, IRB_ERROR_OUTPUT, "cannot write %s: %s", path, g_strerror(errno ? errno : EIO))

#endif
