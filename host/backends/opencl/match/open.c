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

static irb_status fill_pipeline(irb_cl_pipeline *p, const irb_cl *cl, const irb_cl_method *method,
                                const irb_query *query, irb_error *error) {
    IRB_TRY(irb_cl_program_open(cl, method, query, &p->program, error));
    for (int i = 0; i < IRB_CL_WORKERS; i++)
        IRB_TRY(irb_cl_scorer_open(&p->program, &p->scorers[i], error));
    return irb_cl_panels_open(&p->program, query, &p->panels, error);
}

/* Leaves NULL in place of a pipeline that has failed. */
static irb_status keep_if_sound(irb_cl_pipeline **pipeline, irb_status status) {
    if (status == IRB_OK) return IRB_OK;
    irb_cl_pipeline_free(*pipeline);
    *pipeline = NULL;
    return status;
}

irb_status irb_cl_pipeline_create(const irb_cl *cl, const irb_cl_method *method,
                                  const irb_query *query, irb_cl_pipeline **pipeline,
                                  irb_error *error) {
    if (!(*pipeline = calloc(1, sizeof **pipeline))) return IRB_OUT_OF_MEMORY(error);
    return keep_if_sound(pipeline, fill_pipeline(*pipeline, cl, method, query, error));
}

void irb_cl_pipeline_free(irb_cl_pipeline *pipeline) {
    if (!pipeline) return;
    for (int i = 0; i < IRB_CL_WORKERS; i++) irb_cl_scorer_close(&pipeline->scorers[i]);
    irb_cl_panels_close(&pipeline->panels);
    irb_cl_program_close(&pipeline->program);
    free(pipeline);
}

static irb_status create_tested(const irb_cl *cl, const irb_cl_method *method,
                                const irb_query *query, irb_cl_pipeline **pipeline,
                                irb_error *error) {
    IRB_TRY(irb_cl_pipeline_create(cl, method, query, pipeline, error));
    IRB_TRY(keep_if_sound(pipeline, irb_cl_tune_if_worthwhile(*pipeline, error)));
    return keep_if_sound(pipeline, irb_cl_self_test(*pipeline, error));
}

/* Where tensor cores have been timed, the run method gets its chance to beat them. */
static void keep_the_faster(device_matcher *m, const irb_query *query) {
    double to_beat = m->pipeline->rate;
    double known = irb_cl_cached_tuning(&m->cl, &irb_cl_runs, query).rate;
    irb_cl_pipeline *runs;
    if (to_beat == 0 || (known > 0 && known <= to_beat) ||
        create_tested(&m->cl, &irb_cl_runs, query, &runs, NULL) != IRB_OK)
        return;
    bool faster = runs->rate > to_beat;
    irb_cl_pipeline_free(faster ? m->pipeline : runs);
    if (faster) m->pipeline = runs;
}

static irb_status choose_method(device_matcher *m, const irb_query *query,
                                const irb_placement *where, irb_error *error) {
    bool forced = where->kernel && strcmp(where->kernel, irb_cl_tensor.name) == 0;
    bool fits = irb_cl_tensor_fits(query);
    if (forced && fits) return create_tested(&m->cl, &irb_cl_tensor, query, &m->pipeline, error);
    if (forced)
        irb_note(where->observer,
                 "%s takes the runs kernel: tensor is for templates of under 32768 bits and up to "
                 "%d shifts each way, and not for --comparator open-iris",
                 m->cl.label, IRB_CL_TENSOR_SHIFTS);
    if (!where->kernel && fits && irb_cl_has_tensor_cores(&m->cl)) {
        irb_error cause;
        if (create_tested(&m->cl, &irb_cl_tensor, query, &m->pipeline, &cause) == IRB_OK) {
            keep_the_faster(m, query);
            return IRB_OK;
        }
        irb_note(where->observer, "%s takes the slower runs kernel, as tensor failed: %s",
                 m->cl.label, cause.message);
    }
    return create_tested(&m->cl, &irb_cl_runs, query, &m->pipeline, error);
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
