/* The checks that a gallery, its probes, a model and the options belong together. Each mistake here
 * would give plausible figures that are wrong. `probes` and `model` may be NULL. */
#ifndef IRB_MATCH_JOIN_H
#define IRB_MATCH_JOIN_H

#include "irisbatch/match.h"

/* Refuses templates of another shape or origin. `what` names the others, as "the probes". */
irb_status irb_templates_alike(const irb_gallery *gallery, const irb_gallery *others,
                               const char *what, irb_error *error);

/* Checks the options against the data, and replaces IRB_DEFAULT in shifts, min_bits and rotation.
 */
irb_status irb_options_resolve(const irb_gallery *gallery, const irb_gallery *probes,
                               irb_match_options *options, irb_error *error);

/* Refuses an eye that is spelled in two ways, such as 007 in the gallery and 7 in the probes. */
irb_status irb_labels_agree(const irb_gallery *gallery, const irb_gallery *probes,
                            const irb_model *model, irb_error *error);

#endif
