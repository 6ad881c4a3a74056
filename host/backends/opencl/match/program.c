#include "backends/opencl/match/program.h"

#include <stdio.h>
#include <string.h>

#include "base/util.h"
#include "match/comparators.h"

enum { PORTIONS = 16, MOST_PORTION_BYTES = 512 << 20 };

static irb_cl_layout lay_out(const irb_query *query) {
    int bits = irb_shape_bits(query->shape), shifts = query->rules.shifts;
    int ring_bits = query->rotation == IRB_ROTATE_WHOLE ? bits : query->shape.angles;
    size_t strips = bits / ring_bits * irb_divide_up(ring_bits, IRB_CL_STRIP);
    return (irb_cl_layout){.bits = bits,
                           .ring_bits = ring_bits,
                           .shifts = shifts,
                           .copies = query->rules.halves ? 2 : 1,
                           .chunks = (int)irb_round_up(irb_divide_up(bits, IRB_CL_CHUNK_BITS), 2),
                           .positions = bits / ring_bits * (ring_bits + 2 * shifts),
                           .list_runs = (int)irb_round_up(bits, IRB_CL_RUN_BLOCK),
                           .slabs = (int)irb_divide_up(strips, IRB_CL_SLAB)};
}

static irb_status size_up(irb_cl_program *p, irb_error *error) {
    const irb_cl *cl = p->cl;
    p->method->size_up(p);
    size_t used = strlen(p->options);
    if (p->specialised)
        snprintf(p->options + used, sizeof p->options - used,
                 " -DIRB_FIXED_SHIFTS=%d -DFIXED_COMPARATORS=%u", p->layout.shifts,
                 irb_comparator_bits(&p->rules));
    p->portion =
        IRB_MIN(IRB_MIN(cl->about.memory / PORTIONS, MOST_PORTION_BYTES), cl->buffer_limit);
    for (int size = 0; size < IRB_CL_SIZES; size++)
        p->tuning.sizes[size] = p->method->choices[size][0];
    /* A driver on the CPU has few cores to fill, and its buffers come out of the host's memory. */
    if (!cl->about.is_gpu) p->tuning.sizes[IRB_CL_BATCH_UNITS] = 1024;

    size_t least = IRB_MAX(p->unit_bytes, p->slice_bytes);
    if (least > cl->buffer_limit)
        return IRB_FAIL(error, IRB_ERROR_DEVICE,
                        "%d bits at %d shifts each way need a buffer of %zu MiB, and its largest "
                        "has %zu MiB; use --device cpu",
                        p->layout.bits, p->layout.shifts, irb_divide_up(least, 1 << 20),
                        (size_t)(cl->buffer_limit >> 20));
    return IRB_OK;
}

irb_status irb_cl_program_open(const irb_cl *cl, const irb_cl_method *method,
                               const irb_query *query, irb_cl_program *program, irb_error *error) {
    *program = (irb_cl_program){
        .cl = cl, .method = method, .layout = lay_out(query), .rules = query->rules};
    IRB_TRY(size_up(program, error));
    IRB_TRY(irb_cl_build(cl, method->source, program->options, &program->built, error));
    return irb_cl_buffer(cl, query->table_length * sizeof *query->tables, query->tables,
                         &program->tables, error);
}

void irb_cl_program_close(irb_cl_program *program) {
    irb_cl_release_buffer(program->tables);
    irb_cl_release_program(program->built);
}
