/* Galleries from arrays in memory, which go through the same readers as arrays in files. */
#include <string.h>

#include "files/folder.h"
#include "import/bit_array.h"
#include "import/gallery_file.h"
#include "import/label_checks.h"
#include "import/plausible.h"
#include "irisbatch/bindings.h"

typedef struct view_reader {
    irb_array array; /* needs no closing */
    const char *next;
} view_reader;

static irb_status read_memory(void *source, void *bytes, size_t size, bool last, irb_error *error) {
    (void)last, (void)error;
    view_reader *reader = source;
    memcpy(bytes, reader->next, size);
    reader->next += size;
    return IRB_OK;
}

static bool has_readable_items(const irb_array_view *view) {
    size_t bytes = view->item_bytes;
    bool is_wide = bytes == 2 || bytes == 4 || bytes == 8;
    switch (view->kind) {
    case 'b': return bytes == 1;
    case 'i':
    case 'u': return bytes == 1 || is_wide;
    case 'f': return is_wide;
    case 'U': return bytes && bytes % 4 == 0;
    default: return view->kind == 'S' && bytes;
    }
}

static irb_status open_view(const irb_array_view *view, view_reader *reader, irb_error *error) {
    if (!has_readable_items(view))
        return IRB_FAIL(error, IRB_ERROR_INPUT, "its type, %c%zu, is not bool, a number or text",
                        view->kind, view->item_bytes);
    if (view->rank < 0 || view->rank > IRB_NPY_MAX_RANK)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "it has %d axes", view->rank);
    irb_npy_type type = {.kind = view->kind, .item_bytes = view->item_bytes, .rank = view->rank};
    for (int axis = 0; axis < view->rank; axis++) type.shape[axis] = view->shape[axis];
    uint64_t count = irb_npy_count(&type);
    reader->next = view->items;
    reader->array = (irb_array){.type = type,
                                .count = count,
                                .unread = count * type.item_bytes,
                                .source = reader,
                                .read = read_memory};
    return IRB_OK;
}

static irb_status read_codes(const irb_array_view *codes, irb_gallery **gallery, irb_error *error) {
    view_reader reader;
    irb_shape shape;
    size_t count;
    IRB_TRY(open_view(codes, &reader, error));
    IRB_TRY(irb_bit_array_shape(&reader.array.type, &shape, &count, error));
    IRB_TRY(irb_gallery_create(shape, count, gallery, error));
    return irb_bit_array_read(&reader.array, shape, count, (*gallery)->codes, &(irb_observer){0},
                              error);
}

static irb_status read_masks(const irb_array_view *masks, const irb_array_view *codes,
                             irb_gallery *gallery, irb_error *error) {
    if (!masks) {
        irb_bit_rows_fill(gallery->shape, gallery->count, gallery->masks);
        return IRB_OK;
    }
    view_reader reader;
    IRB_TRY(open_view(masks, &reader, error));
    if (masks->rank != codes->rank ||
        memcmp(masks->shape, codes->shape, codes->rank * sizeof *codes->shape) != 0) {
        g_autofree char *shape = irb_npy_shape_text(&reader.array.type);
        return IRB_FAIL(error, IRB_ERROR_INPUT, "its shape is %s, which is not the codes'", shape);
    }
    return irb_bit_array_read(&reader.array, gallery->shape, gallery->count, gallery->masks,
                              &(irb_observer){0}, error);
}

irb_status irb_gallery_from_arrays(const irb_array_view *codes, const irb_array_view *masks,
                                   bool trust_input, irb_gallery **gallery, irb_error *error) {
    *gallery = NULL;
    irb_status status = irb_blame("codes", read_codes(codes, gallery, error), error);
    if (status == IRB_OK)
        status = irb_blame("masks", read_masks(masks, codes, *gallery, error), error);
    if (status == IRB_OK && !trust_input)
        status = irb_gallery_check_plausible(*gallery, false, error);
    if (status != IRB_OK) g_clear_pointer(gallery, irb_gallery_free);
    return status;
}

irb_status irb_gallery_set_texts(irb_gallery *gallery, irb_field field, const irb_array_view *texts,
                                 bool trust_input, irb_error *error) {
    view_reader reader;
    IRB_TRY(open_view(texts, &reader, error));
    IRB_TRY(irb_gallery_read_texts(gallery, field, &reader.array, error));
    gallery->trusted |= trust_input;
    return irb_gallery_check_labels(gallery, error);
}
