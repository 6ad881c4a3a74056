/* The CPU back end: picks the cheaper kernel for each tile, and runs it. */
#include <stdio.h>
#include <string.h>

#include "backends/backends.h"
#include "backends/cpu/match/bands.h"
#include "backends/cpu/match/kernel.h"
#include "base/error.h"

static const irb_cpu_kernel *const all_kernels[] = {
#if defined(__x86_64__)
    &irb_avx512_runs,   &irb_avx512_direct,   &irb_avx2_runs, &irb_avx2_direct,
#elif defined(__aarch64__)
    &irb_neon_runs,     &irb_neon_direct,
#endif
    &irb_portable_runs, &irb_portable_direct,
};

static const double cycles_per_second = 3e9;

typedef struct {
    irb_matcher base;
    const irb_query *query;
    const irb_cpu_kernel *kernels[2]; /* one of each method at most */
    int kernel_count;
    irb_cpu_task *tasks[]; /* one for each worker, with its scratch memory */
} cpu_matcher;

static irb_workload workload_of(const irb_query *query, const irb_tile *tile) {
    size_t height = tile->a_end - tile->a_begin, samples = IRB_MIN(height, 4), runs = 0;
    for (size_t i = 0; i < samples; i++)
        runs += irb_count_runs(query, tile->a_begin + i * height / samples);
    return (irb_workload){.height = height,
                          .width = tile->b_end - tile->b_begin,
                          .bits = query->b.gallery->template_bytes * 8.0,
                          .shifts = 2 * query->rules.shifts + 1,
                          .runs = (double)runs / IRB_MAX(samples, 1)};
}

static const irb_cpu_kernel *cheapest(const irb_cpu_kernel *const *kernels, int count,
                                      const irb_workload *work) {
    return count > 1 && kernels[1]->cycles(work) < kernels[0]->cycles(work) ? kernels[1]
                                                                            : kernels[0];
}

/* Finds the kernels that `name` allows and the query permits. */
static irb_status find_kernels(const irb_query *query, const char *name,
                               const irb_cpu_kernel *kernels[2], int *count, irb_error *error) {
    irb_isa isa;
    const char *method;
    IRB_TRY(irb_isa_choose(name, &isa, &method, error));
    if (method && strcmp(method, "runs") != 0 && strcmp(method, "direct") != 0)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "unknown kernel '%s'; use %s-runs or %s-direct",
                        name, irb_isa_name(isa), irb_isa_name(isa));
    *count = 0;
    for (size_t i = 0; i < IRB_LENGTH(all_kernels); i++) {
        const irb_cpu_kernel *kernel = all_kernels[i];
        if (kernel->isa != isa || (method && strcmp(method, kernel->method) != 0)) continue;
#ifdef __x86_64__
        if (kernel == &irb_avx512_direct && !irb_isa_has_avx512_popcount()) {
            if (method)
                return IRB_FAIL(error, IRB_ERROR_DEVICE, "%s needs a CPU with VPOPCNTDQ", name);
            kernel = &irb_avx2_direct;
        }
#endif
        if (kernel->scratch_bytes(query)) kernels[(*count)++] = kernel;
    }
    if (*count == 0)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "%s takes at most %d shifts each way", name,
                        IRB_RUNS_MAX_SHIFTS);
    return IRB_OK;
}

static void run_tile(const cpu_matcher *cpu, irb_cpu_task *task, const irb_tile *tile) {
    irb_query query = *cpu->query;
    if (tile->columns) query.b = *tile->columns;
    irb_workload work = workload_of(&query, tile);
    task->query = &query;
    task->tile = tile;
    cheapest(cpu->kernels, cpu->kernel_count, &work)->run(task);
}

static irb_status score_tile(irb_matcher *base, int worker, const irb_tile *tile,
                             const irb_sink *sink, irb_error *error) {
    (void)error;
    cpu_matcher *cpu = (cpu_matcher *)base;
    cpu->tasks[worker]->sink = sink;
    run_tile(cpu, cpu->tasks[worker], tile);
    irb_task_flush(cpu->tasks[worker]);
    return IRB_OK;
}

static void count_tile(irb_matcher *base, int worker, const irb_tile *tile, int32_t *differing,
                       int32_t *valid) {
    cpu_matcher *cpu = (cpu_matcher *)base;
    irb_cpu_task *task = cpu->tasks[worker];
    task->sink = NULL;
    task->differing = differing;
    task->valid = valid;
    run_tile(cpu, task, tile);
}

static irb_status begin_query(irb_matcher *base, const irb_query *query, irb_error *error) {
    (void)error;
    ((cpu_matcher *)base)->query = query;
    return IRB_OK;
}

static void close_matcher(irb_processor *processor) {
    cpu_matcher *cpu = (cpu_matcher *)processor;
    for (int i = 0; i < processor->workers && cpu->tasks[i]; i++) {
        free(cpu->tasks[i]->scratch);
        free(cpu->tasks[i]);
    }
    free(cpu);
}

/* The workload of the query's fullest tile, which stands for the run. */
static irb_workload typical_workload(const irb_query *query) {
    irb_tile tile = {.a_end = IRB_MIN(query->a.count, IRB_TILE_HEIGHT),
                     .b_end = IRB_MIN(query->b.count, IRB_TILE_WIDTH)};
    return workload_of(query, &tile);
}

static bool make_tasks(cpu_matcher *cpu) {
    size_t scratch_bytes = 0;
    for (int i = 0; i < cpu->kernel_count; i++)
        scratch_bytes = IRB_MAX(scratch_bytes, cpu->kernels[i]->scratch_bytes(cpu->query));
    for (int i = 0; i < cpu->base.processor.workers; i++) {
        irb_cpu_task *task = cpu->tasks[i] = irb_alloc_lines(1, sizeof *task);
        if (!task) return false;
        *task = (irb_cpu_task){.scratch = irb_alloc_lines(scratch_bytes, 1)};
        if (!task->scratch) return false;
    }
    return true;
}

irb_status irb_cpu_open_matcher(const irb_query *query, const irb_placement *where,
                                irb_matcher **matcher, irb_error *error) {
    const irb_cpu_kernel *kernels[2] = {0};
    int count;
    IRB_TRY(find_kernels(query, where->kernel, kernels, &count, error));
    cpu_matcher *cpu = calloc(1, sizeof *cpu + where->threads * sizeof(irb_cpu_task *));
    if (!cpu) return IRB_OUT_OF_MEMORY(error);

    irb_workload work = typical_workload(query);
    const irb_cpu_kernel *usual = cheapest(kernels, count, &work);
    irb_processor processor = {.close = close_matcher,
                               .workers = where->threads,
                               .speed = cycles_per_second * work.height * work.width /
                                        usual->cycles(&work),
                               .trusted = true,
                               .device = "cpu"};
    snprintf(processor.kernel, sizeof processor.kernel, "%s-%s", irb_isa_name(usual->isa),
             usual->method);
    *cpu = (cpu_matcher){
        {processor, begin_query, score_tile, count_tile}, query, {kernels[0], kernels[1]}, count};
    if (!make_tasks(cpu)) {
        close_matcher(&cpu->base.processor);
        return IRB_OUT_OF_MEMORY(error);
    }
    *matcher = &cpu->base;
    return IRB_OK;
}
