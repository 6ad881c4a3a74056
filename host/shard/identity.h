/* What tells one run from another, wherever its files lie and whatever it runs on. */
#ifndef IRB_IO_IDENTITY_H
#define IRB_IO_IDENTITY_H

#include "irisbatch/ising.h"
#include "match/outline.h"

enum { IRB_OF_BITS, IRB_OF_TEXT, IRB_OF_MODEL, IRB_OF_OPTIONS, IRB_ASPECTS };

/* A SHA-256 for each aspect, so that a refusal can say which differs. */
typedef struct irb_identity {
    uint8_t hash[IRB_ASPECTS][32];
} irb_identity;

irb_status irb_identify_run(const irb_plan *plan, const irb_outline *outline,
                            const irb_model *model, const irb_observer *observer,
                            irb_identity *identity, irb_error *error);

irb_status irb_identify_reconstruction(const irb_gallery *gallery, const irb_ising_options *options,
                                       const irb_observer *observer, irb_identity *identity,
                                       irb_error *error);

/* Such as "other templates"; NULL if they are the same. */
const char *irb_identity_difference(const irb_identity *a, const irb_identity *b);

#endif
