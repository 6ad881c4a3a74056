/* Checkerboard sweeps on OpenCL devices. The host lays the lattices out and reads the votes; all
 * between happens in kernels/ising.cl. */
#include <omp.h>
#include <string.h>

#include "backends/opencl/runtime.h"
#include "base/util.h"
#include "reconstruct/board.h"
#include "reconstruct/work.h"

extern const char irb_ising_cl[];

enum {
    GROUP_ITEMS = 128,      /* aimed for, where a lattice has fewer cells */
    SHARE_BYTES = 48 << 20, /* of lattices on a device at once */
    FIRST_APPETITE = 1 << 20,
    LOOP_LIMIT = 60000, /* Rusticl silently stops a work-item after 65,535 iterations in all */
};

struct irb_opencl_ising {
    irb_cl cl;
    cl_command_queue queue;
    cl_program program;
    cl_kernel start_counts, sweep;
    bool on_chip;
    size_t group_items, group_lattices;
    uint64_t appetite; /* word updates for the next launch */
};

/* In the order of the kernels' arguments. */
enum { SPINS, FREE_SITES, STREAMS, COUNTS, CELLS, TABLES, BUFFERS };

/* The lattices that one device has at a time. */
typedef struct share {
    irb_opencl_ising *device;
    const irb_board *board;
    size_t first, count;
    size_t padded; /* with empty lattices, to whole work-groups */
    uint32_t *host[COUNTS + 1];
    cl_mem buffers[BUFFERS];
    cl_uint words; /* of all the lattices, with the padding */
    irb_status status;
    irb_error error;
} share;

/* Takes the on-chip kernel if a work-group can hold a lattice. */
static irb_status choose_kernel(irb_opencl_ising *device, irb_board_size size, irb_error *error) {
    size_t limit, cells = size.cells, lattice_bytes = size.words * sizeof(cl_uint);
    IRB_TRY(irb_cl_kernel(device->program, "sweep_on_chip", &device->sweep, error));
    IRB_TRY(irb_cl_group_limit(&device->cl, device->sweep, &limit, error));
    size_t fitting = IRB_MIN(limit / cells, device->cl.local_limit / lattice_bytes);
    device->on_chip = fitting > 0;
    if (device->on_chip) {
        device->group_lattices = IRB_MIN(fitting, IRB_MAX(GROUP_ITEMS / cells, 1));
        device->group_items = device->group_lattices * cells;
        return IRB_OK;
    }
    irb_cl_release_kernel(device->sweep);
    IRB_TRY(irb_cl_kernel(device->program, "sweep_off_chip", &device->sweep, error));
    IRB_TRY(irb_cl_group_limit(&device->cl, device->sweep, &limit, error));
    device->group_lattices = 1;
    device->group_items = IRB_MIN(limit, GROUP_ITEMS);
    return IRB_OK;
}

static irb_status build(irb_opencl_ising *device, irb_board_size size, irb_error *error) {
    const char *options = size.phases == 2 ? "-DPHASES=2" : "-DPHASES=4";
    IRB_TRY(irb_cl_queue(&device->cl, &device->queue, error));
    IRB_TRY(irb_cl_build(&device->cl, irb_ising_cl, options, &device->program, error));
    IRB_TRY(irb_cl_kernel(device->program, "start_counts", &device->start_counts, error));
    return choose_kernel(device, size, error);
}

irb_status irb_opencl_ising_open(irb_shape shape, int index, irb_opencl_ising **device,
                                 irb_error *error) {
    *device = NULL;
    irb_opencl_ising *made = calloc(1, sizeof *made);
    if (!made) return IRB_OUT_OF_MEMORY(error);
    made->appetite = FIRST_APPETITE;
    irb_status status = irb_cl_open(index, &made->cl, error);
    if (status == IRB_OK) status = build(made, irb_board_measure(shape), error);
    if (status != IRB_OK) {
        irb_error_prefix(error, "opencl:%d", index);
        irb_opencl_ising_close(made);
        return status;
    }
    *device = made;
    return IRB_OK;
}

void irb_opencl_ising_close(irb_opencl_ising *device) {
    if (!device) return;
    irb_cl_release_kernel(device->sweep);
    irb_cl_release_kernel(device->start_counts);
    irb_cl_release_program(device->program);
    irb_cl_release_queue(device->queue);
    irb_cl_close(&device->cl);
    free(device);
}

const char *irb_opencl_ising_label(const irb_opencl_ising *device) {
    return device->cl.label;
}

const char *irb_opencl_ising_kernel(const irb_opencl_ising *device) {
    return device->on_chip ? "on-chip" : "off-chip";
}

/* The numbers that a lattice takes up in one of the first four buffers. */
static size_t lattice_length(const irb_board *board, int buffer) {
    if (buffer == STREAMS) return (size_t)board->size.cells * IRB_STREAM_WORDS;
    return (size_t)board->size.words * (buffer == COUNTS ? board->digits : 1);
}

static irb_status lay_out(share *part, const irb_ising_work *work, irb_error *error) {
    const irb_board *board = part->board;
    part->padded = irb_round_up(part->count, part->device->group_lattices);
    part->words = (cl_uint)(part->padded * board->size.words);
    for (int b = 0; b <= COUNTS; b++) {
        part->host[b] = calloc(part->padded, lattice_length(board, b) * sizeof(uint32_t));
        if (!part->host[b]) return IRB_OUT_OF_MEMORY(error);
    }
#pragma omp parallel for num_threads(work->threads)
    for (size_t i = 0; i < part->count; i++)
        irb_board_load(board, irb_ising_lattice(work->plan, work->batch, part->first + i),
                       part->host[SPINS] + i * board->size.words,
                       part->host[FREE_SITES] + i * board->size.words,
                       part->host[STREAMS] + i * lattice_length(board, STREAMS), 1);
    return IRB_OK;
}

static irb_status upload(share *part, irb_error *error) {
    const irb_opencl_ising *device = part->device;
    const irb_board *board = part->board;
    for (int b = 0; b <= COUNTS; b++)
        IRB_TRY(irb_cl_buffer(&device->cl,
                              part->padded * lattice_length(board, b) * sizeof(cl_uint),
                              b == COUNTS ? NULL : part->host[b], &part->buffers[b], error));
    IRB_TRY(irb_cl_buffer(&device->cl, board->size.cells * sizeof(irb_cell), board->cells,
                          &part->buffers[CELLS], error));
    IRB_TRY(irb_cl_buffer(&device->cl, sizeof board->acceptance, board->acceptance,
                          &part->buffers[TABLES], error));

    const irb_cl_argument arguments[] = {IRB_CL_BUFFER(part->buffers[COUNTS]),
                                         IRB_CL_VALUE(part->words), IRB_CL_VALUE(board->digits),
                                         IRB_CL_VALUE(board->first_count)};
    return irb_cl_launch(device->queue, device->start_counts, arguments, IRB_LENGTH(arguments),
                         irb_divide_up(part->words, device->group_items), device->group_items,
                         error);
}

/* Both sweep kernels start with the same arguments, and end with up to three of their own. */
static irb_status launch(const share *part, const irb_cl_argument *own, size_t own_count,
                         irb_error *error) {
    enum { COMMON = BUFFERS + 4 };
    const irb_opencl_ising *device = part->device;
    const irb_board *board = part->board;
    irb_cl_argument arguments[COMMON + 3] = {[BUFFERS] = IRB_CL_VALUE(board->size.cells),
                                             IRB_CL_VALUE(board->size.words),
                                             IRB_CL_VALUE(part->words),
                                             IRB_CL_VALUE(board->digits)};
    for (int b = 0; b < BUFFERS; b++) arguments[b] = IRB_CL_BUFFER(part->buffers[b]);
    memcpy(arguments + COMMON, own, own_count * sizeof *own);
    size_t groups = irb_divide_up(part->padded * board->size.cells, device->group_items);
    return irb_cl_launch(device->queue, device->sweep, arguments, COMMON + own_count, groups,
                         device->group_items, error);
}

/* One paced launch of several sweeps. */
static irb_status sweep_on_chip(const share *part, irb_clock *clock, irb_error *error) {
    irb_opencl_ising *device = part->device;
    const irb_board *board = part->board;
    uint64_t most = LOOP_LIMIT / (8 + 3 * board->digits);
    most = IRB_MIN(most, IRB_MAX(device->appetite / part->words, 1));
    irb_clock before = *clock;
    cl_int sweeps = 0;
    for (; (uint64_t)sweeps < most && clock->snapshots_left > 0; sweeps++) clock_tick(clock);

    size_t local_bytes = device->group_lattices * board->size.words * sizeof(cl_uint);
    const irb_cl_argument own[] = {IRB_CL_VALUE(before), IRB_CL_VALUE(sweeps), {local_bytes, NULL}};
    double start = omp_get_wtime();
    IRB_TRY(launch(part, own, IRB_LENGTH(own), error));
    device->appetite = irb_cl_pace((uint64_t)sweeps * part->words, omp_get_wtime() - start);
    return IRB_OK;
}

/* One sweep, a launch for each phase. */
static irb_status sweep_off_chip(const share *part, irb_clock *clock, irb_error *error) {
    irb_clock before = *clock;
    cl_uint snapshots = clock_tick(clock);
    for (cl_int phase = 0, phases = part->board->size.phases; phase < phases; phase++) {
        cl_uint step = clock_step(&before, phases, phase);
        const irb_cl_argument own[] = {IRB_CL_VALUE(phase), IRB_CL_VALUE(step),
                                       IRB_CL_VALUE(snapshots)};
        IRB_TRY(launch(part, own, IRB_LENGTH(own), error));
    }
    return IRB_OK;
}

static irb_status sweep_share(share *part, irb_ising_work *work, irb_error *error) {
    IRB_TRY(upload(part, error));
    for (irb_clock clock = work->plan->clock; clock.snapshots_left > 0;) {
        if (!irb_ising_advance(work, 0)) return IRB_OK;
        IRB_TRY((part->device->on_chip ? sweep_on_chip : sweep_off_chip)(part, &clock, error));
    }
    size_t digits = part->board->digits, first = work->batch->probability ? 0 : digits - 1;
    size_t digit_bytes = part->words * sizeof(cl_uint);
    return irb_cl_read(part->device->queue, part->buffers[COUNTS], first * digit_bytes,
                       (digits - first) * digit_bytes, part->host[COUNTS] + first * part->words,
                       error);
}

static irb_status collect(const share *part, irb_ising_work *work, irb_error *error) {
    if (part->status != IRB_OK)
        return IRB_FAIL(error, part->status, "%s: %s", part->device->cl.label, part->error.message);
    IRB_TRY(irb_ising_status(work, error));
#pragma omp parallel for num_threads(work->threads)
    for (size_t i = 0; i < part->count; i++)
        irb_board_store(part->board, irb_ising_lattice(work->plan, work->batch, part->first + i),
                        part->host[COUNTS] + i * part->board->size.words, 1, part->words);
    irb_ising_advance(work, part->count);
    return IRB_OK;
}

static irb_status run_shares(share *parts, int count, irb_ising_work *work, irb_ising_turn *turn,
                             irb_error *error) {
    for (int i = 0; i < count; i++) IRB_TRY(lay_out(&parts[i], work, error));
#pragma omp parallel for num_threads(count)
    for (int i = 0; i < count; i++) parts[i].status = sweep_share(&parts[i], work, &parts[i].error);
    for (int i = 0; i < count; i++) {
        if (parts[i].status != IRB_OK) turn->lost = i;
        IRB_TRY(collect(&parts[i], work, error));
        turn->shares[i] = (irb_ising_share){parts[i].first, parts[i].count};
    }
    return IRB_OK;
}

static void release(share *part) {
    for (int b = 0; b <= COUNTS; b++) free(part->host[b]);
    for (int b = 0; b < BUFFERS; b++) irb_cl_release_buffer(part->buffers[b]);
}

irb_status irb_opencl_ising_sweep(irb_opencl_ising *const *devices, int count, irb_ising_work *work,
                                  irb_ising_turn *turn, irb_error *error) {
    *turn = (irb_ising_turn){.lost = -1};
    irb_board board;
    irb_status status = irb_board_init(&board, work->plan, error);
    size_t lattice_bytes = 0;
    for (int b = 0; b <= COUNTS; b++) lattice_bytes += lattice_length(&board, b) * sizeof(cl_uint);
    size_t rounds = 1 + work->lattices * lattice_bytes / ((size_t)count * SHARE_BYTES);
    size_t each = irb_divide_up(work->lattices, rounds * count);

    for (size_t next = 0; next < work->lattices && status == IRB_OK;) {
        share parts[IRB_MAX_DEVICES];
        int used = 0;
        for (; used < count && next < work->lattices; next += parts[used++].count)
            parts[used] = (share){.device = devices[used],
                                  .board = &board,
                                  .first = next,
                                  .count = IRB_MIN(each, work->lattices - next)};
        status = run_shares(parts, used, work, turn, error);
        for (int i = 0; i < used; i++) release(&parts[i]);
    }
    irb_board_release(&board);
    return status;
}
