/* For bindings to other languages: arrays in and out, and progress without a callback. */
#ifndef IRISBATCH_BINDINGS_H
#define IRISBATCH_BINDINGS_H

#include "match.h"

/* An array as NumPy holds it, in this machine's byte order and with the last index fastest. */
typedef struct irb_array_view {
    const void *items;
    char kind; /* NumPy's letter: b (bool), i, u, f, U (UTF-32 text) or S (UTF-8 text) */
    size_t item_bytes;
    int rank;
    const size_t *shape; /* [rank] */
} irb_array_view;

/* Copies arrays by the rules for those of a plain .npz: bool or 0/1 numbers, [N, planes, rings,
 * angles] or [N, rings, angles]. `masks` may be NULL. `trust_input` is as in irb_load_options. */
IRB_API irb_status irb_gallery_from_arrays(const irb_array_view *codes, const irb_array_view *masks,
                                           bool trust_input, irb_gallery **gallery,
                                           irb_error *error);

/* Sets a field for every template, from text or whole numbers. Labels such as "nan" are refused
 * as missing, unless the input is trusted. */
IRB_API irb_status irb_gallery_set_texts(irb_gallery *gallery, irb_field field,
                                         const irb_array_view *texts, bool trust_input,
                                         irb_error *error);

/* Copies a comparator's histograms, and gives its error rates at every threshold of the grid. Each
 * array has IRB_SCORE_STEPS + 1 items. The rates are NaN where they are undefined. */
IRB_API void irb_match_curves(const irb_match_result *result, int comparator, uint64_t *genuine,
                              uint64_t *impostor, double *fmr, double *fnmr);

/* A job's progress, for a caller who runs it on one thread and looks in from another. The job then
 * never waits for an interpreter's lock. Make irb_watch_progress the observer's `progress`, and a
 * zeroed watch its `context`. */
typedef struct irb_watch {
    uint64_t done, total;
    bool stop; /* set it to cancel */
} irb_watch;

IRB_API bool irb_watch_progress(void *watch, uint64_t done, uint64_t total);

#endif
