#include "backends/opencl/match/matcher.h"

#include "base/util.h"

enum {
    WARP = 32,
    MOST_LOCAL_BYTES = 48 << 10, /* more would leave a GPU's multiprocessor with few groups */
    DRIVER_LOCAL_BYTES = 256,    /* some keep a kernel's arguments there */
    PORTIONS = 16,
    MOST_PORTION_BYTES = 512 << 20,
};

static irb_cl_layout lay_out(const irb_plan *plan) {
    int bits = irb_shape_bits(plan->shape), shifts = plan->rules.shifts;
    int ring_bits = plan->rotation == IRB_ROTATE_WHOLE ? bits : plan->shape.angles;
    return (irb_cl_layout){.bits = bits,
                           .ring_bits = ring_bits,
                           .shifts = shifts,
                           .chunks = (int)irb_divide_up(bits, IRB_CL_CHUNK_BITS),
                           .positions = bits / ring_bits * (ring_bits + 2 * shifts),
                           .list_runs = (int)irb_round_up(bits, IRB_CL_RUN_BLOCK)};
}

size_t irb_cl_matcher_profile_limit(const irb_cl_matcher *matcher) {
    size_t room = IRB_MIN(matcher->cl.local_limit, MOST_LOCAL_BYTES), profiles = 1;
    while (2 * profiles * matcher->profile_bytes + DRIVER_LOCAL_BYTES <= room) profiles *= 2;
    return profiles;
}

static irb_status size_up(irb_cl_matcher *m, irb_error *error) {
    size_t counts = (size_t)IRB_CL_LISTS * (2 * m->layout.shifts + 1);
    m->profile_bytes = counts * sizeof(cl_int);
    m->large = m->layout.list_runs > IRB_CL_PASS_RUNS || irb_cl_matcher_profile_limit(m) < WARP;
    if (m->large) m->profile_bytes = sizeof(cl_int); /* unused, but an argument cannot be empty */
    m->unit_bytes = counts * IRB_CL_SLICE * (m->large ? sizeof(cl_int) : sizeof(cl_short));
    m->portion = IRB_MIN(m->cl.about.memory / PORTIONS, MOST_PORTION_BYTES);
    m->portion = IRB_MIN(m->portion, m->cl.buffer_limit);

    m->sizes[IRB_CL_COUNT_GROUP] = m->sizes[IRB_CL_SCORE_GROUP] = 128;
    /* A driver on the CPU has few cores to fill, and its buffers come out of the host's memory. */
    m->sizes[IRB_CL_BATCH_UNITS] = m->cl.about.is_gpu ? 16384 : 1024;

    size_t least = IRB_MAX(m->unit_bytes, irb_cl_plane_bytes(&m->layout));
    if (least > m->cl.buffer_limit)
        return IRB_FAIL(error, IRB_ERROR_DEVICE,
                        "%d bits at %d shifts each way need a buffer of %zu MiB, and its largest "
                        "has %zu MiB; use --device cpu",
                        m->layout.bits, m->layout.shifts, irb_divide_up(least, 1 << 20),
                        m->cl.buffer_limit >> 20);
    return IRB_OK;
}

irb_status irb_cl_matcher_open(const irb_plan *plan, int index, irb_cl_matcher *matcher,
                               irb_error *error) {
    *matcher = (irb_cl_matcher){.layout = lay_out(plan)};
    IRB_TRY(irb_cl_open(index, &matcher->cl, error));
    IRB_TRY(size_up(matcher, error));
    IRB_TRY(irb_cl_build(&matcher->cl, irb_match_cl, matcher->large ? "-DLARGE=1" : "-DLARGE=0",
                         &matcher->program, error));
    return irb_cl_buffer(&matcher->cl, plan->table_length * sizeof *plan->tables, plan->tables,
                         &matcher->tables, error);
}

void irb_cl_matcher_close(irb_cl_matcher *matcher) {
    irb_cl_release_buffer(matcher->tables);
    irb_cl_release_program(matcher->program);
    irb_cl_close(&matcher->cl);
}

irb_status irb_cl_matcher_entry(const irb_cl_matcher *matcher, const char *name,
                                irb_cl_entry *entry, irb_error *error) {
    IRB_TRY(irb_cl_kernel(matcher->program, name, &entry->kernel, error));
    return irb_cl_group_limit(&matcher->cl, entry->kernel, &entry->group_limit, error);
}
