/* All-pairs matching. */
#ifndef IRISBATCH_MATCH_H
#define IRISBATCH_MATCH_H

#include "gallery.h"
#include "model.h"

typedef enum irb_rotation {
    IRB_ROTATE_RINGS, /* each ring turns on its own */
    IRB_ROTATE_WHOLE, /* all bits turn as one ring, ordered by ring, plane and angle, as in USIT */
} irb_rotation;

enum { IRB_DEFAULT = -1 };

/* Start from irb_match_defaults(). What the pointers point to is needed only during the call. */
typedef struct irb_match_options {
    int shifts;   /* K; by default the gallery's own */
    int min_bits; /* valid bits that make a shift eligible; by default a tenth of the template */
    irb_rotation rotation;
    const char *const *comparators; /* by name; with none, "minhd" */
    size_t comparator_count;
    const irb_model *model;   /* its training eyes are left out of the run */
    double typical_bits;      /* for "daugman"; by default the gallery's mean overlap */
    bool same_side;           /* compare only templates of the same side */
    bool cross_session;       /* compare only templates of different sessions */
    const double *thresholds; /* at which to count errors */
    size_t threshold_count;
} irb_match_options;

IRB_API irb_match_options irb_match_defaults(void);

/* The index-th comparator's name; NULL past the last. */
IRB_API const char *irb_comparator_name(int index);

#endif
