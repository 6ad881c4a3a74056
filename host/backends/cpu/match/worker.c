/* The CPU back end: picks the cheaper kernel for each tile, and runs it. */
#include <stdio.h>
#include <string.h>

#include "backends/cpu/match/kernel.h"
#include "backends/cpu/match/terms.h"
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
    irb_worker base;
    const irb_cpu_kernel *kernels[2]; /* one of each method at most */
    int kernel_count;
    irb_cpu_task task;
} cpu_worker;

static irb_workload workload_of(const irb_plan *plan, const irb_tile *tile) {
    size_t height = tile->a_end - tile->a_begin, samples = IRB_MIN(height, 4), runs = 0;
    for (size_t i = 0; i < samples; i++)
        runs += irb_count_runs(plan, tile->a_begin + i * height / samples);
    return (irb_workload){.height = height,
                          .width = tile->b_end - tile->b_begin,
                          .bits = plan->b.gallery->template_bytes * 8.0,
                          .shifts = 2 * plan->rules.shifts + 1,
                          .runs = (double)runs / IRB_MAX(samples, 1)};
}

static const irb_cpu_kernel *cheapest(const irb_cpu_kernel *const *kernels, int count,
                                      const irb_workload *work) {
    return count > 1 && kernels[1]->cycles(work) < kernels[0]->cycles(work) ? kernels[1]
                                                                            : kernels[0];
}

/* Finds the kernels that `name` allows and the plan permits. */
static irb_status find_kernels(const irb_plan *plan, const char *name,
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
        if (kernel->scratch_bytes(plan)) kernels[(*count)++] = kernel;
    }
    if (*count == 0)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "%s takes at most %d shifts each way", name,
                        IRB_RUNS_MAX_SHIFTS);
    return IRB_OK;
}

static void run_tile(cpu_worker *worker, const irb_tile *tile) {
    irb_workload work = workload_of(worker->task.plan, tile);
    worker->task.tile = tile;
    cheapest(worker->kernels, worker->kernel_count, &work)->run(&worker->task);
}

static irb_status score_tile(irb_worker *base, const irb_tile *tile, const irb_sink *sink,
                             irb_error *error) {
    (void)error;
    cpu_worker *worker = (cpu_worker *)base;
    worker->task.sink = sink;
    run_tile(worker, tile);
    irb_task_flush(&worker->task);
    return IRB_OK;
}

void irb_cpu_count(irb_worker *base, const irb_tile *tile, int32_t *differing, int32_t *valid) {
    cpu_worker *worker = (cpu_worker *)base;
    worker->task.sink = NULL;
    worker->task.differing = differing;
    worker->task.valid = valid;
    run_tile(worker, tile);
}

static void close_worker(irb_worker *base) {
    cpu_worker *worker = (cpu_worker *)base;
    free(worker->task.scratch);
    free(worker);
}

/* The workload of the plan's fullest tile, which stands for the run. */
static irb_workload typical_workload(const irb_plan *plan) {
    irb_tile tile = {.a_end = IRB_MIN(plan->a.count, IRB_TILE_HEIGHT),
                     .b_end = IRB_MIN(plan->b.count, IRB_TILE_WIDTH)};
    return workload_of(plan, &tile);
}

irb_status irb_cpu_open(const irb_plan *plan, const char *kernel, irb_worker **opened,
                        irb_error *error) {
    const irb_cpu_kernel *kernels[2] = {0};
    int count;
    IRB_TRY(find_kernels(plan, kernel, kernels, &count, error));
    size_t scratch_bytes = 0;
    for (int i = 0; i < count; i++)
        scratch_bytes = IRB_MAX(scratch_bytes, kernels[i]->scratch_bytes(plan));
    cpu_worker *worker = irb_alloc_lines(1, sizeof *worker);
    void *scratch = irb_alloc_lines(scratch_bytes, 1);
    if (!worker || !scratch) {
        free(worker);
        free(scratch);
        return IRB_OUT_OF_MEMORY(error);
    }

    *worker = (cpu_worker){.base = {.score = score_tile, .close = close_worker, .device = "cpu"},
                           .kernels = {kernels[0], kernels[1]},
                           .kernel_count = count,
                           .task = {.plan = plan, .scratch = scratch}};
    irb_workload work = typical_workload(plan);
    const irb_cpu_kernel *usual = cheapest(kernels, count, &work);
    snprintf(worker->base.kernel, sizeof worker->base.kernel, "%s-%s", irb_isa_name(usual->isa),
             usual->method);
    *opened = &worker->base;
    return IRB_OK;
}

double irb_cpu_seconds(const irb_plan *plan) {
    const irb_cpu_kernel *kernels[2];
    int count;
    if (!irb_plan_pairs(plan) || find_kernels(plan, NULL, kernels, &count, NULL) != IRB_OK)
        return 0;
    irb_workload work = typical_workload(plan);
    double per_pair = cheapest(kernels, count, &work)->cycles(&work) / (work.height * work.width);
    return per_pair * irb_plan_pairs(plan) / cycles_per_second;
}
