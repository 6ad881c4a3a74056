/* irisbatch-mpi: the commands, with match and reconstruct shared between the ranks of a job. */
#define _GNU_SOURCE /* sched_getaffinity */
#include <sched.h>

#include "apps/mpi/ranks.h"

/* This rank among those of its machine. */
static struct { int number, count, cores; } place;

/* A launcher may have bound the ranks to cores, to sockets or to nothing. */
static int share_of_cores(MPI_Comm machine) {
    cpu_set_t own = {0}, common;
    sched_getaffinity(0, sizeof own, &own);
    g_autofree cpu_set_t *all = g_new(cpu_set_t, place.count);
    MPI_Allgather(&own, sizeof own, MPI_BYTE, all, sizeof own, MPI_BYTE, machine);
    int sharers = 1;
    for (int i = 0; i < place.count; i++) {
        CPU_AND(&common, &own, &all[i]);
        sharers += i != place.number && CPU_COUNT(&common) > 0;
    }
    return MAX(1, CPU_COUNT(&own) / sharers);
}

static void find_place(void) {
    MPI_Comm_rank(MPI_COMM_WORLD, &ranks.own);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks.count);
    MPI_Comm machine;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &place.number);
    MPI_Comm_size(machine, &place.count);
    place.cores = share_of_cores(machine);
    MPI_Comm_free(&machine);
}

static void take_place(cli *invocation) {
    ranks.quiet = invocation->quiet;
    invocation->quiet |= ranks.own > 0;
    if (!invocation->shared) return;
    irb_run_options *run = &invocation->run;
    run->process = place.number;
    run->processes = place.count;
    if (!run->threads && !g_getenv("OMP_NUM_THREADS")) run->threads = place.cores;
}

int main(int argc, char **argv) {
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &(int){0});
    find_place();
    const cli_team team = {.leads = ranks.own == 0,
                           .match = ranks_match,
                           .reconstruct = ranks_reconstruct,
                           .take_place = take_place,
                           .conclude = ranks_agree};
    int status = cli_main(&team, argc, argv);
    /* The launcher kills a job when a rank fails, so none may end before the leader has spoken. */
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return status;
}
