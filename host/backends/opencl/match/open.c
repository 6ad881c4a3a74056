/* A device as the engine sees it, and the choice of its method. */
#include <stdio.h>
#include <string.h>

#include "backends/backends.h"
#include "backends/opencl/match/pipeline.h"

typedef struct device_matcher {
    irb_matcher base;
    irb_cl cl;
    irb_cl_pipeline *pipeline;
} device_matcher;

irb_status irb_cl_pipeline_create(const irb_cl *cl, const irb_cl_method *method,
                                  const irb_query *query, irb_cl_pipeline **pipeline,
                                  irb_error *error) {
    irb_cl_pipeline *p = *pipeline = calloc(1, sizeof *p);
    if (!p) return IRB_OUT_OF_MEMORY(error);
    IRB_TRY(irb_cl_program_open(cl, method, query, &p->program, error));
    for (int i = 0; i < IRB_CL_WORKERS; i++)
        IRB_TRY(irb_cl_scorer_open(&p->program, &p->scorers[i], error));
    return irb_cl_panels_open(&p->program, query, &p->panels, error);
}

void irb_cl_pipeline_free(irb_cl_pipeline *pipeline) {
    if (!pipeline) return;
    for (int i = 0; i < IRB_CL_WORKERS; i++) irb_cl_scorer_close(&pipeline->scorers[i]);
    irb_cl_panels_close(&pipeline->panels);
    irb_cl_program_close(&pipeline->program);
    free(pipeline);
}

/* Gives the matcher a tuned and tested pipeline of this method, unless it has a faster one. */
static irb_status try_method(device_matcher *m, const irb_cl_method *method, const irb_query *query,
                             irb_error *error) {
    irb_cl_pipeline *made;
    irb_status status = irb_cl_pipeline_create(&m->cl, method, query, &made, error);
    if (status == IRB_OK) status = irb_cl_tune_if_worthwhile(made, error);
    if (status == IRB_OK) status = irb_cl_self_test(made, error);
    bool better = status == IRB_OK &&
                  (!m->pipeline || made->program.tuning.rate > m->pipeline->program.tuning.rate);
    irb_cl_pipeline_free(better ? m->pipeline : made);
    if (better) m->pipeline = made;
    return status;
}

static irb_status choose_method(device_matcher *m, const irb_query *query,
                                const irb_placement *where, irb_error *error) {
    bool forced = where->kernel && strcmp(where->kernel, irb_cl_tensor.name) == 0;
    bool fits = irb_cl_tensor_fits(query);
    if (forced && fits) return try_method(m, &irb_cl_tensor, query, error);
    if (forced)
        irb_note(where->observer,
                 "%s takes the runs kernel: tensor is for templates of under 32768 bits and up to "
                 "%d shifts each way, and not for --comparator open-iris",
                 m->cl.label, IRB_CL_TENSOR_SHIFTS);
    if (!where->kernel && fits && irb_cl_has_tensor_cores(&m->cl)) {
        irb_error cause;
        if (try_method(m, &irb_cl_tensor, query, &cause) == IRB_OK) {
            /* Where tensor cores have been timed, the run method gets its chance to beat them. */
            double to_beat = m->pipeline->program.tuning.rate,
                   known = irb_cl_cached_tuning(&m->cl, &irb_cl_runs, query).rate;
            if (to_beat > 0 && (known == 0 || known > to_beat))
                try_method(m, &irb_cl_runs, query, NULL);
            return IRB_OK;
        }
        irb_note(where->observer, "%s takes the slower runs kernel, as tensor failed: %s",
                 m->cl.label, cause.message);
    }
    return try_method(m, &irb_cl_runs, query, error);
}

static irb_status begin(irb_matcher *base, const irb_query *query, irb_error *error) {
    return irb_cl_panels_begin(&((device_matcher *)base)->pipeline->panels, query, error);
}

static irb_status score(irb_matcher *base, int worker, const irb_tile *tile, const irb_sink *sink,
                        irb_error *error) {
    irb_cl_pipeline *pipeline = ((device_matcher *)base)->pipeline;
    irb_status status =
        irb_cl_score(&pipeline->scorers[worker], &pipeline->panels, tile, sink, error);
    if (status != IRB_OK && status != IRB_SPLIT)
        irb_error_prefix(error, "%s", base->processor.device);
    return status;
}

static void close_matcher(irb_processor *processor) {
    device_matcher *m = (device_matcher *)processor;
    irb_cl_pipeline_free(m->pipeline);
    irb_cl_close(&m->cl);
    free(m);
}

irb_status irb_opencl_open_matcher(const irb_query *query, const irb_placement *where,
                                   irb_matcher **matcher, irb_error *error) {
    device_matcher *m = calloc(1, sizeof *m);
    if (!m) return IRB_OUT_OF_MEMORY(error);
    irb_status status = irb_cl_open(where->device, &m->cl, error);
    if (status == IRB_OK) status = choose_method(m, query, where, error);
    if (status != IRB_OK) {
        irb_error_prefix(error, "%s", m->cl.label);
        close_matcher(&m->base.processor);
        return status;
    }
    m->base = (irb_matcher){
        .processor = {.close = close_matcher, .workers = IRB_CL_WORKERS, .seconds = 0.1},
        .begin = begin,
        .score = score};
    irb_processor *processor = &m->base.processor;
    snprintf(processor->device, sizeof processor->device, "%s", m->cl.label);
    snprintf(processor->kernel, sizeof processor->kernel, "%s", m->pipeline->program.method->name);
    *matcher = &m->base;
    return IRB_OK;
}
