/* Presents forged templates to the unaltered gallery, and counts which of its templates accept
 * them. */
#ifndef IRB_RECONSTRUCT_STUDIES_PRESENTER_H
#define IRB_RECONSTRUCT_STUDIES_PRESENTER_H

#include "irisbatch/studies.h"
#include "reconstruct/plan.h"

/* What stands where the seeds do not. */
typedef enum irb_forgery {
    IRB_FORGERY_REBUILT,
    IRB_FORGERY_RANDOM_FILL,
    IRB_FORGERY_MASKED,
    IRB_FORGERIES
} irb_forgery;

typedef struct irb_presenter {
    const irb_gallery *gallery;
    irb_match_options matching;
    irb_run_options run;
    int threshold_step;
    int *eye; /* of each template */
    size_t eyes;
    struct irb_eye_counts *counts; /* [IRB_FORGERIES][eyes] */

    const irb_ising_plan *plan; /* of the pass in hand */
    bool baselines;
} irb_presenter;

/* Matches as the study's own match did, at its threshold. `presenter` starts as zeros, and is to be
 * closed whatever happens. */
irb_status irb_presenter_open(irb_presenter *presenter, const irb_gallery *gallery,
                              const irb_attack_study *study, const irb_run_options *run,
                              irb_error *error);
void irb_presenter_close(irb_presenter *presenter);

/* Clears the counts for a pass, which presents the reconstructions and perhaps the baselines. */
void irb_presenter_start(irb_presenter *presenter, const irb_ising_plan *plan, bool baselines);

/* An irb_ising_sink, whose context is the presenter. */
irb_status irb_present(void *context, const irb_ising_batch *batch, irb_error *error);

/* Sets the attack's three rates from the pass. */
void irb_presenter_rates(const irb_presenter *presenter, irb_forgery forgery, irb_attack *attack);

#endif
