/* What synthetic codes and rendered eyes have in common. */
#ifndef IRB_GALLERY_SYNTH_H
#define IRB_GALLERY_SYNTH_H

#include "irisbatch/synth.h"

irb_status irb_synth_check_count(size_t eyes, size_t samples, irb_error *error);

/* "PREFIX-000007" from seed 0, and "PREFIX-s5-000007" from seed 5, whose eyes are strangers. */
void irb_synth_label(const char *prefix, uint64_t seed, size_t eye, char *label, size_t size);

#endif
