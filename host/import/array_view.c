/* Galleries from arrays in memory, which go through the same readers as arrays in files. */
#include "files/folder.h"
#include "import/gallery_file.h"
#include "import/label_checks.h"
#include "import/reader.h"
#include "irisbatch/bindings.h"

static irb_status add_view(irb_container *arrays, const char *name, const irb_array_view *view,
                           irb_error *error) {
    irb_npy_type type = {.kind = view->kind, .item_bytes = view->item_bytes, .rank = view->rank};
    if (!irb_npy_is_readable(&type))
        return IRB_FAIL(error, IRB_ERROR_INPUT, "its type, %c%zu, is not bool, a number or text",
                        view->kind, view->item_bytes);
    if (view->rank < 0 || view->rank > IRB_NPY_MAX_RANK)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "it has %d axes", view->rank);
    for (int axis = 0; axis < view->rank; axis++) type.shape[axis] = view->shape[axis];
    irb_container_add_items(arrays, name, type, view->items);
    return IRB_OK;
}

irb_status irb_gallery_from_arrays(const irb_array_view *codes, const irb_array_view *masks,
                                   const irb_load_options *options, irb_gallery **gallery,
                                   irb_error *error) {
    static const irb_load_options defaults;
    *gallery = NULL;
    g_auto(irb_container) arrays = irb_container_new(IRB_CONTAINER_NPY, NULL, NULL);
    IRB_TRY(irb_blame("codes", add_view(&arrays, "codes", codes, error), error));
    if (masks) IRB_TRY(irb_blame("masks", add_view(&arrays, "masks", masks, error), error));

    g_auto(irb_reader) reader = {0};
    IRB_TRY(irb_reader_start(&reader, options ? options : &defaults, error));
    IRB_TRY(irb_reader_take(&reader, &arrays, error));
    IRB_TRY(irb_reader_finish(&reader, gallery, error));
    (*gallery)->trusted = reader.options->trust_input != 0;
    int shifts = irb_format_shifts_by_shape((*gallery)->shape);
    if (shifts) irb_gallery_set_shifts(*gallery, shifts);
    return IRB_OK;
}

irb_status irb_gallery_set_texts(irb_gallery *gallery, int column, const irb_array_view *texts,
                                 irb_error *error) {
    g_auto(irb_container) arrays = irb_container_new(IRB_CONTAINER_NPY, NULL, NULL);
    IRB_TRY(add_view(&arrays, "", texts, error));
    g_auto(irb_array) array = {0};
    IRB_TRY(irb_container_open(&arrays, irb_container_find(&arrays, ""), &array, error));
    IRB_TRY(irb_gallery_read_column(gallery, column, &array, error));
    return column == IRB_NAME || column >= IRB_FIELDS ? IRB_OK
                                                      : irb_gallery_check_labels(gallery, error);
}

size_t irb_gallery_get_texts(const irb_gallery *gallery, int column, uint32_t *items,
                             size_t width) {
    size_t longest = 1;
    for (size_t i = 0; i < gallery->count; i++) {
        const char *text = irb_gallery_text(gallery, column, i);
        size_t length = 0;
        for (; text && *text; text = g_utf8_next_char(text), length++)
            if (length < width)
                items[i * width + length] = *text & 0x80 ? g_utf8_get_char(text) : (uint32_t)*text;
        longest = MAX(longest, length);
    }
    return longest;
}
