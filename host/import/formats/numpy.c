/* Bare .npy arrays: a template each in a folder, or a stack of them in a file named by itself. */
#include "import/bit_array.h"
#include "import/formats/format.h"

static irb_status read_codes(const char *path, irb_collector *templates, irb_error *error) {
    g_auto(irb_array) array = {0};
    IRB_TRY(irb_npy_open(&array, path, error));
    irb_shape shape;
    size_t count = 1, first = templates->count;
    if (templates->whole_gallery && array.type.rank > 2)
        IRB_TRY(irb_bit_array_shape(&array.type, &shape, &count, error));
    else
        IRB_TRY(irb_bit_array_template_shape(&array.type, &shape, error));
    IRB_TRY(irb_collector_grow(templates, shape, count, error));
    return irb_bit_array_read(&array, shape, count, irb_gallery_code(templates->gallery, first),
                              count > 1 ? &templates->options->observer : &(irb_observer){0},
                              error);
}

/* Whether the array has the codes' shape, axes of length 1 aside. */
static bool fits(const irb_npy_type *type, irb_shape shape, size_t count) {
    const uint64_t wanted[] = {count, shape.planes, shape.rings, shape.angles};
    int axis = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++) {
        while (axis < type->rank && type->shape[axis] == 1) axis++;
        if (wanted[i] > 1 && (axis == type->rank || type->shape[axis++] != wanted[i])) return false;
    }
    return irb_npy_count(type) == count * irb_shape_bits(shape);
}

static irb_status read_masks(const char *path, irb_shape shape, size_t count, uint8_t *masks,
                             irb_error *error) {
    g_auto(irb_array) array = {0};
    IRB_TRY(irb_npy_open(&array, path, error));
    if (fits(&array.type, shape, count))
        return irb_bit_array_read(&array, shape, count, masks, &(irb_observer){0}, error);
    g_autofree char *own = irb_npy_shape_text(&array.type);
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "its shape is %s, but it masks %zu of " IRB_SHAPE_FORMAT, own, count,
                    IRB_SHAPE_VALUES(shape));
}

const irb_format irb_numpy = {
    .name = "npy",
    .assumed = "the last axis is the angles, and 1 in a mask is valid",
    .shifts = 8,
    .code = {".npy", "_code"},
    .mask = {".npy", "_mask"},
    .free_naming = true,
    .read = read_codes,
    .read_mask = read_masks,
};
