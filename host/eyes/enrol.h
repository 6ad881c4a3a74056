/* From eye images to a gallery, wherever the images come from. */
#ifndef IRB_EYES_ENROL_H
#define IRB_EYES_ENROL_H

#include "eyes/segment/segment.h"

typedef struct irb_captures {
    size_t count;
    GStrv names;
    /* Supplies the index-th. Several threads call it at once. */
    irb_status (*get)(const void *context, size_t index, irb_capture *capture, irb_error *error);
    const void *context;
    irb_eye *eyes; /* [count], to be filled */
} irb_captures;

/* As irb_encode_eyes(). */
irb_status irb_enrol(const irb_captures *captures, const char *encoder, const irb_run_options *run,
                     irb_gallery **gallery, irb_error *error);

/* Counts the eyes of each status. */
void irb_eyes_count(const irb_eye *eyes, size_t count, size_t counts[IRB_EYE_STATUSES]);

/* "2 (no pupil found), 1 (looking aside)", or "" if all are ok. For the caller to g_free(). */
char *irb_failures_text(const irb_eye *eyes, size_t count);

#endif
