/* Writing reconstructions as they come: to memory, to a gallery file, and as pictures. */
#ifndef IRB_REPORT_RECONSTRUCTION_H
#define IRB_REPORT_RECONSTRUCTION_H

#include "reconstruct/job.h"

typedef struct irb_ising_writer irb_ising_writer;

/* Takes all the job's items, in order. The gallery file appears only when it is finished. Free the
 * writer even after a failure. */
irb_status irb_ising_writer_create(const irb_ising_job *job, const irb_outputs *outputs,
                                   irb_ising_writer **made, irb_error *error);
irb_status irb_ising_writer_add(irb_ising_writer *writer, const irb_ising_batch *batch,
                                irb_error *error);
irb_status irb_ising_writer_finish(irb_ising_writer *writer, irb_error *error);
void irb_ising_writer_free(irb_ising_writer *writer);

/* Draws the batch's index-th item with its original, seeds and start, as a PNG in the folder that
 * its owner alone can read. */
irb_status irb_picture_save(const irb_ising_plan *plan, const irb_ising_batch *batch, size_t index,
                            const char *folder, irb_error *error);

#endif
