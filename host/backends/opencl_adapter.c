/* The OpenCL back end's workers and sweeps, seen through the back-end table. */
#ifdef IRB_HAS_OPENCL
#include <stdio.h>

#include "backends/backends.h"
#include "base/error.h"
#include "match/backend.h"
#include "reconstruct/sweeper.h"

typedef struct {
    irb_worker base;
    irb_matcher *matcher;
} cpu_worker;

static irb_status cpu_score(irb_worker *base, const irb_tile *tile, const irb_sink *sink,
                            irb_error *error) {
    irb_matcher *matcher = ((cpu_worker *)base)->matcher;
    return matcher->score(matcher, 0, tile, sink, error);
}

static void cpu_close(irb_worker *base) {
    irb_matcher *matcher = ((cpu_worker *)base)->matcher;
    matcher->processor.close(&matcher->processor);
    free(base);
}

double irb_cpu_seconds(const irb_query *query) {
    irb_matcher *cpu;
    if (irb_cpu_open_matcher(query, &(irb_placement){IRB_CPU, .threads = 1}, &cpu, NULL)) return 0;
    double seconds = irb_query_pairs(query) / cpu->processor.speed;
    cpu->processor.close(&cpu->processor);
    return seconds;
}

irb_status irb_cpu_open(const irb_query *query, const char *kernel, irb_worker **opened,
                        irb_error *error) {
    irb_matcher *matcher;
    irb_placement where = {.device = IRB_CPU, .kernel = kernel, .threads = 1};
    IRB_TRY(irb_cpu_open_matcher(query, &where, &matcher, error));
    cpu_worker *worker = malloc(sizeof *worker);
    if (!worker) return IRB_OUT_OF_MEMORY(error);
    *worker = (cpu_worker){{.score = cpu_score, .close = cpu_close}, matcher};
    *opened = &worker->base;
    return IRB_OK;
}

typedef struct {
    irb_matcher base;
    int device;
    irb_worker *workers[IRB_DEVICE_WORKERS];
} matcher;

static void close_workers(matcher *m) {
    for (int i = 0; i < IRB_DEVICE_WORKERS && m->workers[i]; i++) {
        m->workers[i]->close(m->workers[i]);
        m->workers[i] = NULL;
    }
}

static void close_matcher(irb_processor *processor) {
    close_workers((matcher *)processor);
    free(processor);
}

static irb_status begin(irb_matcher *base, const irb_query *query, irb_error *error) {
    matcher *m = (matcher *)base;
    close_workers(m);
    return irb_opencl_open(query, m->device, m->workers, error);
}

static irb_status score(irb_matcher *base, int number, const irb_tile *tile, const irb_sink *sink,
                        irb_error *error) {
    irb_worker *worker = ((matcher *)base)->workers[number];
    return worker->score(worker, tile, sink, error);
}

irb_status irb_opencl_open_matcher(const irb_query *query, const irb_placement *where,
                                   irb_matcher **opened, irb_error *error) {
    matcher *m = malloc(sizeof *m);
    if (!m) return IRB_OUT_OF_MEMORY(error);
    *m = (matcher){
        {{close_matcher, IRB_DEVICE_WORKERS, .seconds = 0.1, .kernel = "runs"}, begin, score, NULL},
        .device = where->device};
    irb_status status = begin(&m->base, query, error);
    if (status != IRB_OK) {
        free(m);
        return status;
    }
    snprintf(m->base.processor.device, sizeof m->base.processor.device, "%s",
             m->workers[0]->device);
    *opened = &m->base;
    return IRB_OK;
}

typedef struct {
    irb_ising_sweeper base;
    irb_opencl_ising *device;
} sweeper;

static void close_sweeper(irb_processor *processor) {
    irb_opencl_ising_close(((sweeper *)processor)->device);
    free(processor);
}

static irb_status sweep(irb_ising_sweeper *base, int number, const irb_board *board,
                        irb_ising_work *work, size_t first, size_t count, irb_error *error) {
    (void)number, (void)board;
    irb_shape shape = work->plan->settings.shape;
    size_t skipped = first / shape.planes;
    irb_ising_batch part = *work->batch;
    part.first += skipped;
    part.seeds += skipped * part.item_bytes;
    part.starts += skipped * part.item_bytes;
    part.codes += skipped * part.item_bytes;
    if (part.probability) part.probability += skipped * irb_shape_bits(shape);
    irb_ising_work view = {work->plan,
                           &part,
                           count,
                           .threads = 1,
                           .observer = work->observer,
                           .done = work->done + skipped,
                           .total = work->total};
    return irb_opencl_ising_sweep(&((sweeper *)base)->device, 1, &view, &(irb_ising_turn){0},
                                  error);
}

irb_status irb_opencl_open_sweeper(const irb_ising_plan *plan, const irb_placement *where,
                                   irb_ising_sweeper **opened, irb_error *error) {
    irb_opencl_ising *device;
    IRB_TRY(irb_opencl_ising_open(plan->settings.shape, where->device, &device, error));
    sweeper *s = malloc(sizeof *s);
    if (!s) return IRB_OUT_OF_MEMORY(error);
    *s = (sweeper){{{close_sweeper, 1, .seconds = 0.1}, sweep}, device};
    irb_processor *processor = &s->base.processor;
    snprintf(processor->device, sizeof processor->device, "%s", irb_opencl_ising_label(device));
    snprintf(processor->kernel, sizeof processor->kernel, "%s", irb_opencl_ising_kernel(device));
    *opened = &s->base;
    return IRB_OK;
}
#else
typedef int irb_no_opencl_adapter;
#endif
