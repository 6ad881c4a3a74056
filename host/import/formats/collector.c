#include <string.h>

#include "base/util.h"
#include "import/bit_array.h"
#include "import/formats/format.h"

static irb_status make_room(irb_collector *templates, irb_shape shape, size_t needed,
                            irb_error *error) {
    irb_gallery *old = templates->gallery, *larger;
    size_t room = IRB_MAX(needed, old ? old->count + old->count / 2 : templates->expected);
    IRB_TRY(irb_gallery_create_within(shape, room, templates->options->memory, &larger, error));
    for (size_t i = 0; old && i < templates->count; i++) {
        memcpy(irb_gallery_code(larger, i), irb_gallery_code(old, i), old->template_bytes);
        memcpy(irb_gallery_mask(larger, i), irb_gallery_mask(old, i), old->template_bytes);
    }
    irb_gallery_free(old);
    templates->gallery = larger;
    return IRB_OK;
}

irb_status irb_collector_grow(irb_collector *templates, irb_shape shape, size_t count,
                              irb_error *error) {
    const irb_gallery *gallery = templates->gallery;
    if (gallery && !irb_shape_equal(shape, gallery->shape))
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "its template is " IRB_SHAPE_FORMAT
                        ", but those before it are " IRB_SHAPE_FORMAT,
                        IRB_SHAPE_VALUES(shape), IRB_SHAPE_VALUES(gallery->shape));
    IRB_TRY(irb_gallery_check_size(shape, count, error));
    if (!gallery || templates->count + count > gallery->count)
        IRB_TRY(make_room(templates, shape, templates->count + count, error));
    irb_bit_rows_fill(shape, count, irb_gallery_mask(templates->gallery, templates->count));
    templates->count += count;
    return IRB_OK;
}

irb_status irb_collector_add(irb_collector *templates, irb_shape shape, const uint8_t *code,
                             const uint8_t *mask, irb_error *error) {
    size_t index = templates->count;
    IRB_TRY(irb_collector_grow(templates, shape, 1, error));
    irb_bit_rows_pack(shape, code, irb_gallery_code(templates->gallery, index));
    if (mask) irb_bit_rows_pack(shape, mask, irb_gallery_mask(templates->gallery, index));
    return IRB_OK;
}

void irb_collector_clear(irb_collector *templates) {
    g_clear_pointer(&templates->gallery, irb_gallery_free);
    templates->count = 0;
}
