/* MATLAB's version 4: for each matrix, five 32-bit numbers, its name, and its items. */
#include "files/mat/versions.h"

enum { TYPE, ROWS, COLUMNS, IS_COMPLEX, NAME_BYTES, HEADER_WORDS };

/* The type's digits are the byte order, 0, the kind of item, and 1 for text or 2 for sparse. */
enum { BIG_ENDIAN_TYPES = 1000 };

static const struct {
    char kind;
    size_t bytes;
} item_types[] = {{'f', 8}, {'f', 4}, {'i', 4}, {'i', 2}, {'u', 2}, {'u', 1}};

/* Adds the matrix at *at, and moves past it. */
static irb_status add_matrix(irb_container *file, const char **at, const char *end,
                             irb_error *error) {
    uint32_t header[HEADER_WORDS];
    if ((size_t)(end - *at) < sizeof header) return irb_mat_damaged("cut short", error);
    bool big_endian = irb_word_at(*at, false) >= BIG_ENDIAN_TYPES;
    for (int i = 0; i < HEADER_WORDS; i++) header[i] = irb_word_at(*at + 4 * i, big_endian);
    uint32_t digits = header[TYPE] - (big_endian ? BIG_ENDIAN_TYPES : 0);
    if (digits / 10 >= G_N_ELEMENTS(item_types) || header[IS_COMPLEX] > 1 || !header[NAME_BYTES])
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "not a MATLAB file of version 4 to 7.3; from Octave, save with -v7");

    irb_npy_type type = IRB_NPY_TYPE(item_types[digits / 10].kind, item_types[digits / 10].bytes,
                                     header[ROWS], header[COLUMNS]);
    type.fortran_order = irb_npy_order_matters(&type);
    type.swapped = big_endian != (G_BYTE_ORDER == G_BIG_ENDIAN);
    const char *name = *at + sizeof header;
    double bytes =
        (double)header[ROWS] * header[COLUMNS] * type.item_bytes * (1 + header[IS_COMPLEX]);
    if (header[NAME_BYTES] + bytes > end - name || name[header[NAME_BYTES] - 1])
        return irb_mat_damaged("cut short", error);
    const char *items = name + header[NAME_BYTES];
    irb_member *member = irb_container_add_items(file, name, type, items);
    if (digits % 10 || header[IS_COMPLEX]) member->fault = IRB_MAT_UNFIT;
    *at = items + (size_t)bytes;
    return IRB_OK;
}

irb_status irb_mat_v4_read(const char *bytes, size_t size, irb_container_visitor *visit,
                           void *context, irb_error *error) {
    g_auto(irb_container) file = irb_container_new(IRB_CONTAINER_MATLAB, NULL, NULL);
    const char *at = bytes;
    do IRB_TRY(add_matrix(&file, &at, bytes + size, error));
    while (at < bytes + size);
    return visit(context, &file, error);
}
