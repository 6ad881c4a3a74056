/* The host's side of kernels/runs.cl, which any device can run. */
#include <stdio.h>

#include "backends/opencl/match/scorer.h"
#include "base/util.h"

extern const char irb_runs_cl[];

enum { LIST_ITEMS = 128 }; /* that list one probe's runs together */

static bool is_large(const irb_cl_layout *layout) {
    return layout->list_runs > IRB_CL_PASS_RUNS || layout->shifts > IRB_CL_RUNS_SHIFTS;
}

static size_t item_probes(const irb_cl_layout *layout) {
    return is_large(layout) ? 1 : IRB_CL_RUNS_PROBES;
}

static void size_up(irb_cl_program *p) {
    const irb_cl_layout *layout = &p->layout;
    size_t shifts = 2 * (size_t)layout->shifts + 1, copies = layout->copies;
    bool large = is_large(layout), gpu = p->cl->about.is_gpu, nvidia = p->cl->capability > 0;
    /* NVIDIA's popcount runs at a quarter of the full rate, and PoCL's is slow too. */
    snprintf(p->options, sizeof p->options,
             "-DLARGE=%d -DSLOW_POPCOUNT=%d -DBYTE_OFFSETS=%d -DCOPIES=%d", large, nvidia || !gpu,
             !nvidia, layout->copies);
    p->specialised = gpu && !large;
    p->slice_items = shifts > 1 ? copies * layout->positions * (IRB_CL_SLICE / 32) : 0;
    p->slice_bytes = copies * IRB_CL_PLANES * layout->positions * sizeof(cl_uint4);
    p->probe_bytes = (size_t)IRB_CL_LISTS * layout->list_runs * sizeof(cl_uint2);
    p->unit_bytes =
        copies * IRB_CL_LISTS * shifts * IRB_CL_SLICE * (large ? sizeof(cl_int) : sizeof(cl_short));
    p->round_turns = copies * layout->chunks + item_probes(layout) * IRB_CL_PASSES * shifts;
}

static irb_status list_runs(irb_cl_scorer *s, const irb_cl_batch *batch, irb_error *error) {
    irb_cl_kernel kernel = s->kernels[IRB_CL_PREPARE_A];
    size_t probes = batch->a_count, together = IRB_MIN(LIST_ITEMS, kernel.most_items);
    IRB_TRY(irb_cl_reserve(&s->queue, &s->probes, probes * s->program->probe_bytes, error));
    IRB_TRY(
        irb_cl_reserve(&s->queue, &s->run_counts, probes * IRB_CL_LISTS * sizeof(cl_uint), error));
    irb_cl_argument arguments[] = {IRB_CL_VALUE(s->program->layout), IRB_CL_VALUE(batch->a_begin),
                                   IRB_CL_BUFFER(s->a->templates), IRB_CL_BUFFER(s->probes.buffer),
                                   IRB_CL_BUFFER(s->run_counts.buffer)};
    return irb_cl_launch(&s->queue, kernel, arguments, IRB_LENGTH(arguments), probes * together,
                         together, error);
}

static irb_status count_changes(irb_cl_scorer *s, const irb_cl_batch *batch, cl_int first_run,
                                irb_error *error) {
    const irb_cl_program *p = s->program;
    irb_cl_kernel kernel = s->kernels[IRB_CL_COUNT];
    irb_cl_argument arguments[] = {
        IRB_CL_VALUE(p->layout),         IRB_CL_VALUE(*batch),
        IRB_CL_VALUE(first_run),         IRB_CL_BUFFER(s->b->prepared),
        IRB_CL_BUFFER(s->probes.buffer), IRB_CL_BUFFER(s->run_counts.buffer),
        IRB_CL_BUFFER(s->changes.buffer)};
    size_t items = irb_cl_units(batch) * p->layout.copies * IRB_CL_LISTS * 2 * p->layout.shifts;
    return irb_cl_launch(&s->queue, kernel, arguments, IRB_LENGTH(arguments), items,
                         IRB_MIN(p->tuning.sizes[IRB_CL_COUNT_ITEMS], kernel.most_items), error);
}

static irb_status launch(irb_cl_scorer *s, irb_cl_batch batch, irb_error *error) {
    const irb_cl_program *p = s->program;
    IRB_TRY(irb_cl_reserve(&s->queue, &s->changes, irb_cl_units(&batch) * p->unit_bytes, error));
    if (p->layout.shifts > 0) {
        IRB_TRY(list_runs(s, &batch, error));
        for (int run = 0; run < p->layout.list_runs; run += IRB_CL_PASS_RUNS)
            IRB_TRY(count_changes(s, &batch, run, error));
    }
    size_t items =
        IRB_MIN(p->tuning.sizes[IRB_CL_SCORE_ITEMS], s->kernels[IRB_CL_SCORE].most_items);
    const cl_mem own[] = {s->a->templates, s->b->templates, s->changes.buffer};
    return irb_cl_launch_scoring(s, batch,
                                 (irb_cl_workgroup){items, item_probes(&p->layout), items}, own,
                                 IRB_LENGTH(own), error);
}

const irb_cl_method irb_cl_runs = {
    .name = "runs",
    .source = irb_runs_cl,
    .kernels = {"slice_templates", "list_runs", "count_changes", "score_pairs", "lower_cutoffs",
                "sift_pairs"},
    .choices = {[IRB_CL_COUNT_ITEMS] = {128, 64, 256},
                [IRB_CL_SCORE_ITEMS] = {256, 128, 512},
                [IRB_CL_WINDOW_BYTES] = {16 << 10, 1 << 10, 48 << 10},
                [IRB_CL_BATCH_UNITS] = {16384, 4096, 65536}},
    .size_up = size_up,
    .launch = launch,
};
