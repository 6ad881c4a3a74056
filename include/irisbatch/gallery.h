/* Galleries in memory: templates of one shape, with their names and labels. */
#ifndef IRISBATCH_GALLERY_H
#define IRISBATCH_GALLERY_H

#include "base.h"

enum { IRB_MAX_BITS = 1 << 20, IRB_MAX_TEMPLATES = INT32_MAX };

/* A plane is one filter output. Ring 0 is at the pupil. */
typedef struct irb_shape {
    int planes, rings, angles;
} irb_shape;

typedef enum irb_rotation {
    IRB_ROTATE_RINGS, /* each ring turns on its own */
    IRB_ROTATE_WHOLE, /* all bits turn as one ring, ordered by ring, plane and angle, as in USIT */
} irb_rotation;

/* For a numeric option whose default depends on the data. */
enum { IRB_DEFAULT = -1 };

/* The text that a gallery can hold for each template. A label names the eye, not the person. */
typedef enum irb_field { IRB_NAME, IRB_LABEL, IRB_SIDE, IRB_SESSION, IRB_FIELDS } irb_field;

typedef struct irb_gallery irb_gallery;

/* Makes `count` templates, wholly masked until their bits are set. */
IRB_API irb_status irb_gallery_create(irb_shape shape, size_t count, irb_gallery **gallery,
                                      irb_error *error);
IRB_API void irb_gallery_free(irb_gallery *gallery);

IRB_API irb_shape irb_gallery_shape(const irb_gallery *gallery);
IRB_API size_t irb_gallery_count(const irb_gallery *gallery);

/* `code` and `mask` hold a byte per bit, [planes][rings][angles]. A non-zero mask byte is valid,
 * and a NULL mask is valid throughout. Threads may set different templates at once. */
IRB_API void irb_gallery_set_bits(irb_gallery *gallery, size_t index, const uint8_t *code,
                                  const uint8_t *mask);
/* The reverse, as bytes of 0 and 1. Either output may be NULL. */
IRB_API void irb_gallery_get_bits(const irb_gallery *gallery, size_t index, uint8_t *code,
                                  uint8_t *mask);

/* Copies `text`, which is UTF-8. A field is given for every template or for none. */
IRB_API irb_status irb_gallery_set_text(irb_gallery *gallery, irb_field field, size_t index,
                                        const char *text, irb_error *error);
/* NULL where none was set. The gallery owns the text. */
IRB_API const char *irb_gallery_text(const irb_gallery *gallery, irb_field field, size_t index);

typedef struct irb_name_buffer {
    char digits[24];
} irb_name_buffer;

/* A template's name or, lacking one, its index, which is written to `buffer`. */
IRB_API const char *irb_gallery_name(const irb_gallery *gallery, size_t index,
                                     irb_name_buffer *buffer);

/* The largest shift that matching tries unless told otherwise: 8 for a new gallery, and never more
 * than half the angles. */
IRB_API int irb_gallery_shifts(const irb_gallery *gallery);
IRB_API void irb_gallery_set_shifts(irb_gallery *gallery, int shifts);

#endif
