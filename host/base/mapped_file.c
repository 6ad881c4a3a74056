#define _GNU_SOURCE /* mkostemp */
#include "base/mapped_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/error.h"
#include "base/util.h"

enum {
    CHUNK_BYTES = 64 << 10, /* what Linux maps around a fault */
    LEAST_WINDOW_CHUNKS = 16,
};

struct irb_mapped_file {
    uint8_t *bytes;
    size_t size, window_chunks;
    _Atomic size_t touches;          /* of chunks that were not resident */
    _Atomic uint32_t last_windows[]; /* for each chunk, the last window that it was touched in */
};

/* The blocks are taken now, since a full disk would later be a signal rather than an error. Returns
 * an errno. */
static int map_file(int file, irb_mapped_file *mapped) {
    struct statvfs disk;
    if (fstatvfs(file, &disk) != 0) return errno;
    if (mapped->size / disk.f_frsize >= disk.f_bavail) return ENOSPC;
    int code = posix_fallocate(file, 0, (off_t)mapped->size);
    if (code) return code;
    void *bytes = mmap(NULL, mapped->size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (bytes == MAP_FAILED) return errno;
    /* Otherwise one fault may bring in megabytes. */
    madvise(bytes, mapped->size, MADV_RANDOM);
    mapped->bytes = bytes;
    return 0;
}

const char *irb_scratch_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/var/tmp";
}

static int map_in(const char *folder, irb_mapped_file *mapped) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/irisbatch-XXXXXX", folder);
    int file = mkostemp(path, O_CLOEXEC);
    if (file < 0) return errno;
    unlink(path);
    int code = map_file(file, mapped);
    close(file);
    return code;
}

irb_status irb_mapped_file_create(size_t size, size_t window, irb_mapped_file **mapped,
                                  uint8_t **bytes, irb_error *error) {
    irb_mapped_file *made = calloc(1, sizeof *made + (size / CHUNK_BYTES + 2) * sizeof(uint32_t));
    if (!made) return IRB_OUT_OF_MEMORY(error);
    made->size = size;
    made->window_chunks = IRB_MAX(window / CHUNK_BYTES, LEAST_WINDOW_CHUNKS);
    made->touches = made->window_chunks; /* so that windows count from 1 */

    const char *folder = irb_scratch_folder();
    int code = map_in(folder, made);
    if (code) {
        free(made);
        return IRB_FAIL(error, IRB_ERROR_MEMORY,
                        "its %.1f MB of templates are too many to keep in memory, and cannot go "
                        "to %s: %s; set TMPDIR to a disk with room, or raise --memory",
                        size / 1e6, folder, strerror(code));
    }
    *mapped = made;
    *bytes = made->bytes;
    return IRB_OK;
}

void irb_mapped_file_free(irb_mapped_file *mapped) {
    munmap(mapped->bytes, mapped->size);
    free(mapped);
}

/* Threads that race here may miscount a chunk, which only moves the window's end. */
void irb_mapped_file_touch(irb_mapped_file *mapped, const uint8_t *bytes, size_t size) {
    uintptr_t base = (uintptr_t)mapped->bytes / CHUNK_BYTES, at = (uintptr_t)bytes;
    for (uintptr_t chunk = at / CHUNK_BYTES; chunk * CHUNK_BYTES < at + size; chunk++) {
        _Atomic uint32_t *last = &mapped->last_windows[chunk - base];
        uint32_t window = mapped->touches / mapped->window_chunks;
        if (*last == window) continue;
        *last = window;
        if ((atomic_fetch_add(&mapped->touches, 1) + 1) % mapped->window_chunks == 0)
            madvise(mapped->bytes, mapped->size, MADV_DONTNEED);
    }
}
