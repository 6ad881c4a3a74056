/* Daugman's rubber sheet. */
#ifndef IRB_EYES_UNWRAP_H
#define IRB_EYES_UNWRAP_H

#include "eyes/segment/segment.h"
#include "eyes/texture.h"

/* Rows run from the pupil's edge to the limbus, and angles clockwise from 3 o'clock. */
typedef struct irb_sheet {
    uint8_t grey[IRB_TEXTURE_ROWS][IRB_TEXTURE_ANGLES];
    uint8_t mask[IRB_TEXTURE_ROWS][IRB_TEXTURE_ANGLES]; /* 255 where the iris shows, or 0 */
} irb_sheet;

/* An eye that is not ok gives a sheet of zeros. For the caller to g_free(). */
irb_sheet *irb_unwrap(const irb_capture *capture);

static inline irb_status irb_sheet_prepare(const irb_sheet *sheet, irb_texture *texture,
                                           irb_error *error) {
    return irb_texture_prepare((const uint8_t *)sheet->grey, (const uint8_t *)sheet->mask,
                               IRB_TEXTURE_ROWS, IRB_TEXTURE_ANGLES, texture, error);
}

#endif
