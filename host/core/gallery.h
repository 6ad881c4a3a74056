/* How a gallery is stored. */
#ifndef IRB_CORE_GALLERY_H
#define IRB_CORE_GALLERY_H

#include "irisbatch/gallery.h"

/* A row is one ring of one plane. Rows are packed as numpy.packbits packs them: angle 0 is the top
 * bit of the first byte. The spare bits of a row's last byte are zero, in code and mask. */
struct irb_gallery {
    irb_shape shape;
    size_t count;
    size_t row_bytes, template_bytes;
    uint8_t *codes, *masks; /* [count][planes][rings][row_bytes] */
    int shifts;
    char **text[IRB_FIELDS]; /* [count] each, or NULL */
    struct irb_text_block *text_blocks;
};

/* Refuses a shape or count past the limits, before anything is allocated for it. */
irb_status irb_gallery_check_size(irb_shape shape, size_t count, irb_error *error);

static inline int irb_shape_rows(irb_shape shape) {
    return shape.planes * shape.rings;
}

static inline int irb_shape_bits(irb_shape shape) {
    return irb_shape_rows(shape) * shape.angles;
}

static inline bool irb_shape_equal(irb_shape a, irb_shape b) {
    return a.planes == b.planes && a.rings == b.rings && a.angles == b.angles;
}

/* For messages: printf(IRB_SHAPE_FORMAT, IRB_SHAPE_VALUES(shape)). */
#define IRB_SHAPE_FORMAT "%dx%dx%d"
#define IRB_SHAPE_VALUES(shape) (shape).planes, (shape).rings, (shape).angles

static inline uint8_t *irb_gallery_code(const irb_gallery *gallery, size_t index) {
    return gallery->codes + index * gallery->template_bytes;
}

static inline uint8_t *irb_gallery_mask(const irb_gallery *gallery, size_t index) {
    return gallery->masks + index * gallery->template_bytes;
}

static inline int irb_row_bit(const uint8_t *row, size_t angle) {
    return row[angle / 8] >> (7 - angle % 8) & 1;
}

#endif
