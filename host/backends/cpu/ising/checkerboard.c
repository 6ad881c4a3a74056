/* Feeds a batch's lattices to the sweep of the chosen instruction set, a vector's worth at a time.
 */
#include <string.h>

#include "backends/cpu/isa.h"
#include "backends/cpu/ising/kernel.h"
#include "base/error.h"
#include "base/util.h"
#include "reconstruct/work.h"

enum { UPDATES_PER_POLL = 1 << 17 };

static const irb_sweeper *const sweepers[IRB_ISAS] = {
#if defined(__x86_64__)
    [IRB_AVX512] = &irb_sweeper_avx512,
    [IRB_AVX2] = &irb_sweeper_avx2,
#elif defined(__aarch64__)
    [IRB_NEON] = &irb_sweeper_neon,
#endif
    [IRB_PORTABLE] = &irb_sweeper_portable,
};

typedef struct sweep_job {
    irb_board board;
    const irb_sweeper *sweeper;
} sweep_job;

static irb_status choose(const char *kernel, irb_isa *isa, irb_error *error) {
    const char *method;
    IRB_TRY(irb_isa_choose(kernel, isa, &method, error));
    if (!method) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_USAGE, "reconstruction has no kernel '%s'; use '%s'", kernel,
                    irb_isa_name(*isa));
}

irb_status irb_cpu_ising_kernel(const char *kernel, const char **name, irb_error *error) {
    irb_isa isa;
    IRB_TRY(choose(kernel, &isa, error));
    *name = irb_isa_name(isa);
    return IRB_OK;
}

static size_t group_bytes(const sweep_job *job) {
    irb_board_size size = job->board.size;
    size_t vectors =
        (size_t)size.words * (2 + job->board.digits) + (size_t)size.cells * IRB_STREAM_WORDS;
    return vectors * job->sweeper->lanes * sizeof(uint32_t);
}

/* Lanes that get no lattice are left with no free sites. */
static irb_lattice_group empty_group(const sweep_job *job, void *scratch) {
    const irb_board *board = &job->board;
    size_t lanes = job->sweeper->lanes, words = board->size.words * lanes;
    irb_lattice_group group = {.spins = scratch, .clock = board->plan->clock};
    group.free_sites = group.spins + words;
    group.streams = group.free_sites + words;
    group.counts = group.streams + board->size.cells * lanes * IRB_STREAM_WORDS;
    memset(scratch, 0, (size_t)(group.counts - group.spins) * sizeof(uint32_t));

    uint32_t *digit = group.counts;
    for (int word = 0; word < board->size.words; word++)
        for (int d = 0; d < board->digits; d++, digit += lanes)
            memset(digit, board->first_count >> d & 1 ? 0xff : 0, lanes * sizeof *digit);
    return group;
}

static void sweep_group(irb_ising_work *work, const void *context, size_t task, void *scratch) {
    const sweep_job *job = context;
    const irb_board *board = &job->board;
    size_t lanes = job->sweeper->lanes, first = task * lanes;
    size_t count = IRB_MIN(lanes, work->lattices - first);

    irb_lattice_group group = empty_group(job, scratch);
    for (size_t lane = 0; lane < count; lane++)
        irb_board_load(board, irb_ising_lattice(work->plan, work->batch, first + lane),
                       group.spins + lane, group.free_sites + lane, group.streams + lane, lanes);

    uint64_t stretch = irb_divide_up(UPDATES_PER_POLL, board->size.words);
    for (uint64_t done = 0, sweeps = work->plan->settings.sweeps; done < sweeps; done += stretch) {
        if (done > 0 && !irb_ising_advance(work, 0)) return;
        job->sweeper->sweep(board, &group, (int)IRB_MIN(stretch, sweeps - done));
    }

    for (size_t lane = 0; lane < count; lane++)
        irb_board_store(board, irb_ising_lattice(work->plan, work->batch, first + lane),
                        group.counts + lane, board->digits * lanes, lanes);
    irb_ising_advance(work, count);
}

irb_status irb_cpu_ising_sweep(const char *kernel, irb_ising_work *work, irb_error *error) {
    irb_isa isa;
    IRB_TRY(choose(kernel, &isa, error));
    sweep_job job = {.sweeper = sweepers[isa]};
    size_t groups = irb_divide_up(work->lattices, job.sweeper->lanes);
    irb_status status = irb_board_init(&job.board, work->plan, error);
    if (status == IRB_OK)
        status = irb_ising_spread(work, sweep_group, &job, groups, group_bytes(&job), error);
    irb_board_release(&job.board);
    return status;
}
