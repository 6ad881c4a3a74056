/* A reconstruction for the eye: original, seeds, start and result, side by side. */
#ifndef IRB_REPORT_RECONSTRUCTION_PICTURE_H
#define IRB_REPORT_RECONSTRUCTION_PICTURE_H

#include "reconstruct/plan.h"

/* Writes the batch's index-th item into the folder, as a PNG that its owner alone can read. */
irb_status irb_picture_save(const irb_ising_plan *plan, const irb_ising_batch *batch, size_t index,
                            const char *folder, irb_error *error);

#endif
