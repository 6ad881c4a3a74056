/* Feeds lattices to the sweep of the chosen instruction set, a vector's worth at a time. */
#include <stdio.h>
#include <string.h>

#include "backends/backends.h"
#include "backends/cpu/isa.h"
#include "backends/cpu/ising/kernel.h"
#include "base/error.h"
#include "base/util.h"
#include "reconstruct/sweeper.h"

enum { UPDATES_PER_POLL = 1 << 17 };

static const double sites_per_second = 1e10; /* only to judge whether a GPU would repay its start */

static const irb_sweep_kernel *const kernels[IRB_ISAS] = {
#if defined(__x86_64__)
    [IRB_AVX512] = &irb_sweep_avx512,
    [IRB_AVX2] = &irb_sweep_avx2,
#elif defined(__aarch64__)
    [IRB_NEON] = &irb_sweep_neon,
#endif
    [IRB_PORTABLE] = &irb_sweep_portable,
};

typedef struct {
    irb_ising_sweeper base;
    const irb_sweep_kernel *kernel;
} cpu_sweeper;

static size_t scratch_bytes(irb_packed_size size, int digits, size_t lanes) {
    size_t vectors = (size_t)size.words * (2 + digits) + (size_t)size.cells * IRB_STREAM_WORDS;
    return vectors * lanes * sizeof(uint32_t);
}

/* Lanes that get no lattice are left with no free sites. */
static irb_lattice_vector empty_vector(const irb_packed_lattice *packed, size_t lanes,
                                       void *scratch) {
    size_t words = packed->size.words * lanes;
    irb_lattice_vector vector = {.spins = scratch, .clock = packed->plan->clock};
    vector.free_sites = vector.spins + words;
    vector.streams = vector.free_sites + words;
    vector.counts = vector.streams + packed->size.cells * lanes * IRB_STREAM_WORDS;
    memset(scratch, 0, (size_t)(vector.counts - vector.spins) * sizeof(uint32_t));

    uint32_t *digit = vector.counts;
    for (int word = 0; word < packed->size.words; word++)
        for (int d = 0; d < packed->digits; d++, digit += lanes)
            memset(digit, packed->first_count >> d & 1 ? 0xff : 0, lanes * sizeof *digit);
    return vector;
}

/* False if the work was stopped. */
static bool sweep_vector(const irb_sweep_kernel *kernel, const irb_packed_lattice *packed,
                         irb_ising_work *work, size_t first, size_t count, void *scratch) {
    size_t lanes = kernel->lanes;
    irb_lattice_vector vector = empty_vector(packed, lanes, scratch);
    for (size_t lane = 0; lane < count; lane++)
        irb_packed_lattice_load(packed, irb_ising_lattice(work, first + lane), vector.spins + lane,
                                vector.free_sites + lane, vector.streams + lane, lanes);

    uint64_t at_once = irb_divide_up(UPDATES_PER_POLL, packed->size.words);
    for (uint64_t done = 0, sweeps = work->plan->settings.sweeps; done < sweeps; done += at_once) {
        if (done > 0 && !irb_ising_advance(work, 0)) return false;
        kernel->sweep(packed, &vector, (int)IRB_MIN(at_once, sweeps - done));
    }

    for (size_t lane = 0; lane < count; lane++)
        irb_packed_lattice_store(packed, irb_ising_lattice(work, first + lane),
                                 vector.counts + lane, packed->digits * lanes, lanes);
    return true;
}

static irb_status sweep(irb_ising_sweeper *base, int worker, const irb_packed_lattice *packed,
                        irb_ising_work *work, size_t first, size_t count, irb_error *error) {
    (void)worker;
    const irb_sweep_kernel *kernel = ((cpu_sweeper *)base)->kernel;
    size_t lanes = kernel->lanes, end = first + count;
    IRB_AUTOFREE void *scratch =
        irb_alloc_lines(1, scratch_bytes(packed->size, packed->digits, lanes));
    if (!scratch) return IRB_OUT_OF_MEMORY(error);
    while (first < end &&
           sweep_vector(kernel, packed, work, first, IRB_MIN(lanes, end - first), scratch))
        first += lanes;
    return first < end ? irb_ising_status(work, error) : IRB_OK;
}

static void close_sweeper(irb_processor *processor) {
    free(processor);
}

irb_status irb_cpu_open_sweeper(const irb_ising_plan *plan, const irb_placement *where,
                                irb_ising_sweeper **sweeper, irb_error *error) {
    irb_isa isa;
    const char *method;
    IRB_TRY(irb_isa_choose(where->kernel, &isa, &method, error));
    if (method)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "reconstruction has no kernel '%s'; use '%s'",
                        where->kernel, irb_isa_name(isa));
    cpu_sweeper *cpu = malloc(sizeof *cpu);
    if (!cpu) return IRB_OUT_OF_MEMORY(error);

    int digits = 33 - __builtin_clz(plan->settings.snapshots); /* of a site's count of votes */
    size_t lanes = kernels[isa]->lanes;
    size_t bytes = scratch_bytes(irb_packed_lattice_measure(plan->settings.shape), digits, lanes);
    irb_processor processor = {.close = close_sweeper,
                               .workers = irb_ising_threads(where->threads, where->memory, bytes),
                               .wanted = lanes,
                               .speed =
                                   sites_per_second / plan->sites / (double)plan->settings.sweeps,
                               .trusted = true,
                               .device = "cpu"};
    snprintf(processor.kernel, sizeof processor.kernel, "%s", irb_isa_name(isa));
    *cpu = (cpu_sweeper){{processor, sweep}, kernels[isa]};
    *sweeper = &cpu->base;
    return IRB_OK;
}
