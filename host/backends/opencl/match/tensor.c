/* The host's side of kernels/tensor.cl. */
#include <stdio.h>

#include "backends/opencl/match/scorer.h"
#include "base/util.h"

extern const char irb_tensor_cl[];

enum {
    ROW_ITEMS = IRB_CL_ROW_WARPS * IRB_CL_WARP,
    COLUMN_BYTES = IRB_CL_SLAB / 8,
    STAND_IN_TURNS = 64, /* for a column of probes */
};

/* Later cards accept the instruction, but run it as a call of a hundred others. */
bool irb_cl_has_tensor_cores(const irb_cl *cl) {
    return cl->capability >= 80 && cl->capability <= 90;
}

/* A lane has no registers for the counts of a second half. */
bool irb_cl_tensor_fits(const irb_query *query) {
    return query->rules.narrow && !query->rules.halves &&
           query->rules.shifts <= IRB_CL_TENSOR_SHIFTS;
}

static size_t probe_columns(const irb_cl_layout *layout) {
    return IRB_CL_STRIP + 2 * (size_t)layout->shifts;
}

static void size_up(irb_cl_program *p) {
    bool native = irb_cl_has_tensor_cores(p->cl);
    size_t slabs = p->layout.slabs;
    snprintf(p->options, sizeof p->options, "-DTENSOR_CORES=%d", native);
    p->specialised = native;
    p->slice_items = IRB_CL_SLICE * slabs * (IRB_CL_SLAB / 32);
    p->slice_bytes = IRB_CL_SLICE * slabs * IRB_CL_PLANES * IRB_CL_STRIP * COLUMN_BYTES;
    p->probe_bytes = slabs * IRB_CL_PLANES * probe_columns(&p->layout) * COLUMN_BYTES;
    p->round_turns = native ? 1
                            : (slabs * IRB_CL_PLANES * STAND_IN_TURNS + 4 * (size_t)IRB_CL_PASSES) *
                                  probe_columns(&p->layout);
}

static irb_status arrange_probes(irb_cl_scorer *s, const irb_cl_batch *batch, irb_error *error) {
    const irb_cl_layout *layout = &s->program->layout;
    size_t probes = irb_round_up(batch->a_count, IRB_CL_WARP_PROBES);
    IRB_TRY(irb_cl_reserve(&s->queue, &s->probes, probes * s->program->probe_bytes, error));
    irb_cl_argument arguments[] = {IRB_CL_VALUE(*layout), IRB_CL_VALUE(*batch),
                                   IRB_CL_BUFFER(s->a->templates), IRB_CL_BUFFER(s->probes.buffer)};
    size_t parts = irb_divide_up(probe_columns(layout), IRB_CL_STRIP);
    return irb_cl_launch(&s->queue, s->kernels[IRB_CL_PREPARE_A], arguments, IRB_LENGTH(arguments),
                         probes * layout->slabs * parts * (IRB_CL_SLAB / 32), 0, error);
}

static irb_status launch(irb_cl_scorer *s, irb_cl_batch batch, irb_error *error) {
    size_t limit = s->kernels[IRB_CL_SCORE].most_items;
    if (limit < ROW_ITEMS)
        return IRB_FAIL(error, IRB_ERROR_DEVICE,
                        "the tensor kernel needs work-groups of %d, and it allows %zu", ROW_ITEMS,
                        limit);
    IRB_TRY(arrange_probes(s, &batch, error));
    size_t rows = IRB_MIN(IRB_MIN(s->program->tuning.sizes[IRB_CL_SCORE_ITEMS], limit) / ROW_ITEMS,
                          irb_divide_up(batch.a_count, IRB_CL_WARP_PROBES));
    irb_cl_workgroup workgroup = {.items = rows * ROW_ITEMS,
                                  .probes = rows * IRB_CL_WARP_PROBES,
                                  .templates = (size_t)IRB_CL_ROW_WARPS * IRB_CL_WARP_TEMPLATES};
    const cl_mem own[] = {s->probes.buffer, s->b->prepared};
    return irb_cl_launch_scoring(s, batch, workgroup, own, IRB_LENGTH(own), error);
}

const irb_cl_method irb_cl_tensor = {
    .name = "tensor",
    .source = irb_tensor_cl,
    .kernels = {"arrange_templates", "arrange_probes", NULL, "score_pairs", "lower_cutoffs",
                "sift_pairs"},
    .choices = {[IRB_CL_SCORE_ITEMS] = {384, 128, 256},
                [IRB_CL_WINDOW_BYTES] = {48 << 10, 4 << 10, 16 << 10},
                [IRB_CL_BATCH_UNITS] = {524288, 32768, 131072}},
    .size_up = size_up,
    .launch = launch,
};
