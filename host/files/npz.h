/* NumPy's .npz: a zip file of named arrays. */
#ifndef IRB_FILES_NPZ_H
#define IRB_FILES_NPZ_H

#include "files/npy.h"
#include "files/output.h"

/* Reading. Messages name the array but not the file: see irb_blame() in files/folder.h. */

typedef struct irb_npz irb_npz;

irb_status irb_npz_open(const char *path, irb_npz **npz, irb_error *error);

/* Opens the same file again, for another thread to read. */
irb_status irb_npz_open_again(const irb_npz *npz, irb_npz **second, irb_error *error);
void irb_npz_close(irb_npz *npz);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(irb_npz, irb_npz_close)

bool irb_npz_has(const irb_npz *npz, const char *name);

/* The name of the index-th array, for the caller to g_free(); NULL past the last. */
char *irb_npz_name(const irb_npz *npz, size_t index);

/* Opens an array as a stream, to be closed before `npz`. Its checksum is verified as its last item
 * is read. */
irb_status irb_npz_array(irb_npz *npz, const char *name, irb_array *array, irb_error *error);

/* The same, with messages that leave naming the array to the caller. */
irb_status irb_npz_array_unnamed(irb_npz *npz, const char *name, irb_array *array,
                                 irb_error *error);

/* Reads an array that must hold exactly `count` whole numbers, in C order; a scalar holds one.
 * uint64 values keep their bits, so `values` may be a cast uint64_t pointer. */
irb_status irb_npz_integers(irb_npz *npz, const char *name, int64_t *values, size_t count,
                            irb_error *error);

/* Refuses a file whose `format_version` is not from 1 to `newest`. */
irb_status irb_npz_check_version(irb_npz *npz, int newest, irb_error *error);

/* Writing. */

/* Where an array's items come from. Set one of the first five. */
typedef struct irb_npz_source {
    const void *data;
    FILE *spool; /* read from its start; see irb_output_spool() */
    /* Asked for consecutive stretches, which need not end where an item does. */
    irb_status (*fill)(void *context, uint64_t offset, void *bytes, size_t size, irb_error *error);
    /* For arrays of kind 'U', whose item_bytes is then found for you. The text is UTF-8. */
    const char *const *texts;
    const char *(*text)(void *context, size_t index); /* valid until the next call */
    void *context;
} irb_npz_source;

typedef struct irb_npz_entry {
    const char *name;
    irb_npy_type type;
    irb_npz_source source;
} irb_npz_entry;

static inline irb_npz_entry irb_npz_integer_entry(const char *name, const int64_t *value) {
    return (irb_npz_entry){name, {.kind = 'i', .item_bytes = 8}, {.data = value}};
}

/* Writes the file whole or not at all, uncompressed. The same arrays give the same bytes. */
irb_status irb_npz_save(const char *path, irb_access access, const irb_npz_entry *entries,
                        size_t count, irb_error *error);

#endif
