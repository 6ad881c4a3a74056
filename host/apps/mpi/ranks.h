/* What the ranks of irisbatch-mpi do together. Rank 0 leads.
 *
 * No rank ever waits for one that has failed: whatever can fail is followed by ranks_agree before
 * any other exchange, and once that has reported a failure nothing more is exchanged but the last
 * checkpoint. A failure of MPI itself ends the job. */
#ifndef IRB_MPI_RANKS_H
#define IRB_MPI_RANKS_H

#include <mpi.h>

#include "apps/cli/cli.h"
#include "shard/identity.h"

extern struct ranks {
    int own, count;
    bool quiet;
    irb_status failure; /* as agreed; IRB_OK until then */
} ranks;

/* Comes before MPI_Wait, which would spin, and slow whatever shares the core. */
void ranks_nap_until(MPI_Request request);

/* Waits for all ranks. If any has failed, all get the status and message of the first of those. */
irb_status ranks_agree(irb_status status, irb_error *error);

/* Fails, on all ranks, unless all have the leader's identity. */
irb_status ranks_check_identity(const irb_identity *identity, irb_error *error);

/* Gives the leader the threads of all ranks, and their devices, each named once. */
void ranks_describe(irb_run_info *info);

/* Of any size. */
void ranks_send(const void *bytes, size_t size, int to);
void ranks_receive(void *bytes, size_t size, int from);

/* As in cli_team. */
__typeof__(irb_match_part) ranks_match;
__typeof__(irb_reconstruct) ranks_reconstruct;

#endif
