/* Checkerboard sweeps on an OpenCL device. The host packs the lattices and reads the votes; all
 * between happens in kernels/ising.cl. Packing takes longer than a GPU's sweeps, so a device has
 * many workers, each with its own queue: some pack while the others' lattices are swept. */
#include <omp.h>
#include <stdio.h>
#include <string.h>

#include "backends/backends.h"
#include "backends/opencl/queue.h"
#include "base/util.h"
#include "reconstruct/sweeper.h"

extern const char irb_ising_cl[];

enum {
    MOST_WORKERS = 16,
    WORKGROUP_ITEMS = 128, /* aimed for, where a lattice has fewer cells */
    SHARE_BYTES = 8 << 20, /* of the lattices that a worker has on the device at once */
    FIRST_PACE = 1 << 20,
};

/* In the order of the kernels' arguments. The first four hold something of each lattice. */
enum { SPINS, FREE_SITES, STREAMS, COUNTS, CELLS, TABLES, BUFFERS };

typedef struct worker {
    irb_cl_queue queue;
    irb_cl_kernel start_counts, sweep;
    irb_cl_scratch scratch[BUFFERS];
    uint64_t pace; /* word updates for the next launch */
} worker;

typedef struct device_sweeper {
    irb_ising_sweeper base;
    irb_cl cl;
    cl_program program;
    bool on_chip;
    size_t workgroup_items;    /* off chip it is 0, as any number will do */
    size_t workgroup_lattices; /* off chip it is 1 */
    worker workers[MOST_WORKERS];
} device_sweeper;

/* The lattices that one worker has on the device at a time. */
typedef struct share {
    const device_sweeper *device;
    worker *worker;
    const irb_packed_lattice *packed;
    irb_ising_work *work;
    size_t first, count;
    size_t padded; /* with empty lattices, to whole work-groups */
    cl_uint words; /* of all the lattices, with the padding */
    uint32_t *host[COUNTS + 1];
} share;

/* The numbers that a lattice takes up in one of the first four buffers. */
static size_t lattice_length(const irb_packed_lattice *packed, int buffer) {
    if (buffer == STREAMS) return (size_t)packed->size.cells * IRB_STREAM_WORDS;
    return (size_t)packed->size.words * (buffer == COUNTS ? packed->digits : 1);
}

static irb_status upload(share *part, irb_error *error) {
    const irb_packed_lattice *packed = part->packed;
    worker *w = part->worker;
    for (int b = 0; b <= COUNTS; b++) {
        part->host[b] = calloc(part->padded, lattice_length(packed, b) * sizeof(uint32_t));
        if (!part->host[b]) return IRB_OUT_OF_MEMORY(error);
    }
    for (size_t i = 0; i < part->count; i++)
        irb_packed_lattice_load(packed, irb_ising_lattice(part->work, part->first + i),
                                part->host[SPINS] + i * packed->size.words,
                                part->host[FREE_SITES] + i * packed->size.words,
                                part->host[STREAMS] + i * lattice_length(packed, STREAMS), 1);
    for (int b = 0; b <= COUNTS; b++)
        IRB_TRY(irb_cl_write(&w->queue, &w->scratch[b],
                             part->padded * lattice_length(packed, b) * sizeof(cl_uint),
                             b == COUNTS ? NULL : part->host[b], error));
    IRB_TRY(irb_cl_write(&w->queue, &w->scratch[CELLS], packed->size.cells * sizeof(irb_cell),
                         packed->cells, error));
    IRB_TRY(irb_cl_write(&w->queue, &w->scratch[TABLES], sizeof packed->acceptance,
                         packed->acceptance, error));

    const irb_cl_argument arguments[] = {IRB_CL_BUFFER(w->scratch[COUNTS].buffer),
                                         IRB_CL_VALUE(part->words), IRB_CL_VALUE(packed->digits),
                                         IRB_CL_VALUE(packed->first_count)};
    return irb_cl_launch(&w->queue, w->start_counts, arguments, IRB_LENGTH(arguments), part->words,
                         part->device->workgroup_items, error);
}

/* Both sweep kernels start with the same arguments, and end with three of their own. */
static irb_status launch(const share *part, const irb_cl_argument own[3], irb_error *error) {
    enum { COMMON = BUFFERS + 4 };
    const irb_packed_lattice *packed = part->packed;
    worker *w = part->worker;
    irb_cl_argument arguments[COMMON + 3] = {[BUFFERS] = IRB_CL_VALUE(packed->size.cells),
                                             IRB_CL_VALUE(packed->size.words),
                                             IRB_CL_VALUE(part->words),
                                             IRB_CL_VALUE(packed->digits)};
    for (int b = 0; b < BUFFERS; b++) arguments[b] = IRB_CL_BUFFER(w->scratch[b].buffer);
    memcpy(arguments + COMMON, own, 3 * sizeof *own);
    return irb_cl_launch(&w->queue, w->sweep, arguments, IRB_LENGTH(arguments),
                         part->padded * packed->size.cells, part->device->workgroup_items, error);
}

/* One paced launch of several sweeps. */
static irb_status sweep_on_chip(const share *part, irb_clock *clock, irb_error *error) {
    const irb_packed_lattice *packed = part->packed;
    worker *w = part->worker;
    uint64_t most = IRB_CL_LOOP_TURNS / (8 + 3 * packed->digits);
    most = IRB_MIN(most, IRB_MAX(w->pace / part->words, 1));
    irb_clock before = *clock;
    cl_int sweeps = 0;
    for (; (uint64_t)sweeps < most && clock->snapshots_left > 0; sweeps++) clock_tick(clock);

    size_t local_bytes = part->device->workgroup_lattices * packed->size.words * sizeof(cl_uint);
    const irb_cl_argument own[] = {IRB_CL_VALUE(before), IRB_CL_VALUE(sweeps), {local_bytes, NULL}};
    double start = omp_get_wtime();
    IRB_TRY(launch(part, own, error));
    if (clock->snapshots_left == 0) return IRB_OK; /* reading the votes waits for it */
    IRB_TRY(irb_cl_wait(&w->queue, error));
    w->pace = irb_cl_pace((uint64_t)sweeps * part->words, omp_get_wtime() - start);
    return IRB_OK;
}

/* One sweep, a launch for each phase. */
static irb_status sweep_off_chip(const share *part, irb_clock *clock, irb_error *error) {
    irb_clock before = *clock;
    cl_uint snapshots = clock_tick(clock);
    for (cl_int phase = 0, phases = part->packed->size.phases; phase < phases; phase++) {
        cl_uint step = clock_step(&before, phases, phase);
        const irb_cl_argument own[] = {IRB_CL_VALUE(phase), IRB_CL_VALUE(step),
                                       IRB_CL_VALUE(snapshots)};
        IRB_TRY(launch(part, own, error));
    }
    return IRB_OK;
}

static irb_status sweep_share(share *part, irb_error *error) {
    const irb_packed_lattice *packed = part->packed;
    IRB_TRY(upload(part, error));
    for (irb_clock clock = part->work->plan->clock; clock.snapshots_left > 0;) {
        if (!irb_ising_advance(part->work, 0)) return irb_ising_status(part->work, error);
        IRB_TRY((part->device->on_chip ? sweep_on_chip : sweep_off_chip)(part, &clock, error));
    }
    size_t digits = packed->digits, first = part->work->batch->probability ? 0 : digits - 1;
    size_t digit_bytes = part->words * sizeof(cl_uint);
    IRB_TRY(irb_cl_read(&part->worker->queue, part->worker->scratch[COUNTS].buffer,
                        first * digit_bytes, (digits - first) * digit_bytes,
                        part->host[COUNTS] + first * part->words, error));
    for (size_t i = 0; i < part->count; i++)
        irb_packed_lattice_store(packed, irb_ising_lattice(part->work, part->first + i),
                                 part->host[COUNTS] + i * packed->size.words, 1, part->words);
    return IRB_OK;
}

static irb_status sweep(irb_ising_sweeper *base, int number, const irb_packed_lattice *packed,
                        irb_ising_work *work, size_t first, size_t count, irb_error *error) {
    device_sweeper *device = (device_sweeper *)base;
    size_t lattice_bytes = 0;
    for (int b = 0; b <= COUNTS; b++) lattice_bytes += lattice_length(packed, b) * sizeof(cl_uint);
    size_t each = irb_divide_up(count, 1 + count * lattice_bytes / SHARE_BYTES);

    irb_status status = IRB_OK;
    for (size_t done = 0; done < count && status == IRB_OK; done += each) {
        share part = {device, &device->workers[number], packed,
                      work,   .first = first + done,    .count = IRB_MIN(each, count - done)};
        part.padded = irb_round_up(part.count, device->workgroup_lattices);
        part.words = (cl_uint)(part.padded * packed->size.words);
        status = sweep_share(&part, error);
        if (status != IRB_OK) irb_cl_abandon(&part.worker->queue);
        for (int b = 0; b <= COUNTS; b++) free(part.host[b]);
    }
    if (status == IRB_ERROR_DEVICE) irb_error_prefix(error, "%s", device->cl.label);
    return status;
}

/* ---- Opening ---- */

/* Takes the on-chip kernel if a work-group can hold a lattice. */
static irb_status choose_kernel(device_sweeper *device, irb_packed_size size, irb_error *error) {
    irb_cl_kernel trial;
    irb_status status =
        irb_cl_kernel_open(&device->cl, device->program, "sweep_on_chip", &trial, error);
    irb_cl_release_kernel(trial);
    IRB_TRY(status);
    size_t cells = size.cells, lattice_bytes = size.words * sizeof(cl_uint);
    size_t fitting = IRB_MIN(trial.most_items / cells, device->cl.local_limit / lattice_bytes);
    device->on_chip = fitting > 0;
    device->workgroup_lattices = IRB_MAX(IRB_MIN(fitting, WORKGROUP_ITEMS / cells), 1);
    device->workgroup_items = device->on_chip ? device->workgroup_lattices * cells : 0;
    return IRB_OK;
}

static irb_status start(device_sweeper *device, irb_packed_size size, const irb_placement *where,
                        irb_error *error) {
    IRB_TRY(irb_cl_open(where->device, &device->cl, error));
    const char *options = size.phases == 2 ? "-DPHASES=2" : "-DPHASES=4";
    IRB_TRY(irb_cl_build(&device->cl, irb_ising_cl, options, &device->program, error));
    IRB_TRY(choose_kernel(device, size, error));

    irb_processor *processor = &device->base.processor;
    processor->workers = IRB_MIN(IRB_MAX(where->threads, 2), MOST_WORKERS);
    processor->wanted = device->workgroup_lattices;
    processor->seconds = 0.1;
    snprintf(processor->device, sizeof processor->device, "%s", device->cl.label);
    snprintf(processor->kernel, sizeof processor->kernel, device->on_chip ? "on-chip" : "off-chip");
    for (worker *w = device->workers; w < device->workers + processor->workers; w++) {
        w->pace = FIRST_PACE;
        IRB_TRY(irb_cl_queue_open(&device->cl, &w->queue, error));
        IRB_TRY(irb_cl_kernel_open(&device->cl, device->program, "start_counts", &w->start_counts,
                                   error));
        IRB_TRY(irb_cl_kernel_open(&device->cl, device->program,
                                   device->on_chip ? "sweep_on_chip" : "sweep_off_chip", &w->sweep,
                                   error));
    }
    return IRB_OK;
}

static void close_sweeper(irb_processor *processor) {
    device_sweeper *device = (device_sweeper *)processor;
    for (worker *w = device->workers; w < device->workers + processor->workers; w++) {
        irb_cl_queue_close(&w->queue);
        irb_cl_release_kernel(w->start_counts);
        irb_cl_release_kernel(w->sweep);
        for (int b = 0; b < BUFFERS; b++) irb_cl_release_buffer(w->scratch[b].buffer);
    }
    irb_cl_release_program(device->program);
    irb_cl_close(&device->cl);
    free(device);
}

irb_status irb_opencl_open_sweeper(const irb_ising_plan *plan, const irb_placement *where,
                                   irb_ising_sweeper **sweeper, irb_error *error) {
    device_sweeper *device = calloc(1, sizeof *device);
    if (!device) return IRB_OUT_OF_MEMORY(error);
    device->base = (irb_ising_sweeper){.processor.close = close_sweeper, .sweep = sweep};
    irb_status status =
        start(device, irb_packed_lattice_measure(plan->settings.shape), where, error);
    if (status != IRB_OK) {
        irb_error_prefix(error, "%s", device->cl.label);
        close_sweeper(&device->base.processor);
        return status;
    }
    *sweeper = &device->base;
    return IRB_OK;
}
