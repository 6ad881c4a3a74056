/* How a gallery is stored. */
#ifndef IRB_GALLERY_GALLERY_H
#define IRB_GALLERY_GALLERY_H

#include <endian.h>
#include <string.h>

#include "base/mapped_file.h"
#include "irisbatch/gallery.h"

/* A row is one ring of one plane. Rows are packed as numpy.packbits packs them: angle 0 is the top
 * bit of the first byte. The spare bits of a row's last byte are zero, in code and mask. */
struct irb_gallery {
    irb_shape shape;
    size_t count;
    size_t row_bytes, template_bytes;
    uint8_t *codes, *masks;  /* [count][planes][rings][row_bytes] */
    irb_mapped_file *mapped; /* which holds both, or NULL if the heap does */
    uint64_t memory;         /* the cap that it was made under, which its subsets keep to; or 0 */
    int shifts;
    irb_rotation rotation;
    const char *origin;
    const char *path; /* where it was loaded from, as an absolute path; or NULL */
    bool trusted;     /* the user vouched for input that looks misread, such as its labels */
    int columns;      /* IRB_FIELDS, and the user's own */
    const char *column_names[IRB_MAX_COLUMNS];
    char **text[IRB_MAX_COLUMNS]; /* [count] each, or NULL */
    irb_failure *failures;
    size_t failure_count;
    struct irb_text_block *text_blocks;
};

/* Refuses a shape or count past the limits, before anything is allocated for it. */
irb_status irb_gallery_check_size(irb_shape shape, size_t count, irb_error *error);

/* irb_gallery_create, for a run that is to stay within `memory` bytes, or with 0 within the
 * machine's limit. Bits that would take more than their share of that go to a mapped file. */
irb_status irb_gallery_create_within(irb_shape shape, size_t count, uint64_t memory,
                                     irb_gallery **gallery, irb_error *error);

/* Passes a status on. After a failure it frees *made, and sets it to NULL. */
irb_status irb_gallery_keep_if_ok(irb_status status, irb_gallery **made);

void irb_gallery_copy_bits(irb_gallery *to, size_t place, const irb_gallery *from, size_t index);

/* Makes every bit of a template valid. */
void irb_gallery_unmask(irb_gallery *gallery, size_t index);

/* Clears the spare bits at the end of each row of `count` templates. */
void irb_gallery_trim_rows(const irb_gallery *gallery, uint8_t *rows, size_t count);

/* Packs a template from a byte for each bit. Any byte but 0 is a 1. */
void irb_bit_rows_pack(irb_shape shape, const uint8_t *bits, uint8_t *packed);

/* The ones in `size` bytes. */
uint64_t irb_bit_rows_ones(const uint8_t *rows, size_t size);

/* A copy of `text` that lasts as long as the gallery; NULL if out of memory. */
char *irb_gallery_keep_text(irb_gallery *gallery, const char *text);
void irb_gallery_free_text(irb_gallery *gallery);

/* Each sets one of irb_gallery_properties, and copies any text. */
void irb_gallery_set_shifts(irb_gallery *gallery, int shifts);
irb_status irb_gallery_set_origin(irb_gallery *gallery, const char *origin, irb_error *error);
irb_status irb_gallery_add_failure(irb_gallery *gallery, const char *name, const char *reason,
                                   irb_error *error);

typedef struct irb_name_buffer {
    char digits[24];
} irb_name_buffer;

/* A template's name or, lacking one, its index, which is written to `buffer`. */
const char *irb_gallery_name(const irb_gallery *gallery, size_t index, irb_name_buffer *buffer);

/* The number of the column with this name; -1 if there is none, or it has not been filled. */
int irb_gallery_find_column(const irb_gallery *gallery, const char *name);

/* The same for the column that says which person each template is of. */
int irb_gallery_subjects(const irb_gallery *gallery);

/* irb_gallery_find_column, or an error that lists the columns of `owner`, such as "the gallery". */
irb_status irb_gallery_need_column(const irb_gallery *gallery, const char *owner, const char *name,
                                   int *column, irb_error *error);

/* The templates that irb_gallery_where selects, as *kept ascending indices. `indices` has room for
 * all. */
irb_status irb_gallery_meeting(const irb_gallery *gallery, const char *const *conditions,
                               size_t count, size_t *indices, size_t *kept, irb_error *error);

/* Reads text that is wholly a decimal number, whatever the locale; NaN if it is anything else. */
double irb_text_number(const char *text);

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

/* Where `count` templates from `index` lie in `rows`, which is the codes or the masks. A pass over
 * a gallery asks here for each range in turn, so that a mapped file knows when to release pages. */
static inline uint8_t *irb_gallery_rows(const irb_gallery *gallery, uint8_t *rows, size_t index,
                                        size_t count) {
    rows += index * gallery->template_bytes;
    if (gallery->mapped)
        irb_mapped_file_touch(gallery->mapped, rows, count * gallery->template_bytes);
    return rows;
}

static inline uint8_t *irb_gallery_code(const irb_gallery *gallery, size_t index) {
    return irb_gallery_rows(gallery, gallery->codes, index, 1);
}

static inline uint8_t *irb_gallery_mask(const irb_gallery *gallery, size_t index) {
    return irb_gallery_rows(gallery, gallery->masks, index, 1);
}

static inline int irb_row_bit(const uint8_t *row, size_t angle) {
    return row[angle / 8] >> (7 - angle % 8) & 1;
}

/* Writes a row from bit `at` of `bits`, which are zero from there on. It may write one byte more.
 */
static inline void irb_row_append(uint8_t *bits, size_t at, const uint8_t *row, size_t bytes) {
    bits += at / 8;
    if (at % 8 == 0) {
        memcpy(bits, row, bytes);
        return;
    }
    for (size_t i = 0; i < bytes; i++) {
        bits[i] |= row[i] >> at % 8;
        bits[i + 1] = row[i] << (8 - at % 8);
    }
}

/* Eight bytes of 0 or 1 as one, the first on top. The product moves each to its place. */
static inline uint8_t irb_pack_eight(const uint8_t *bits) {
    uint64_t word;
    memcpy(&word, bits, sizeof word);
    return le64toh(word) * 0x8040201008040201 >> 56;
}

#endif
