/* irb_match: from galleries to a tally, and from the tally to a result. */
#include <omp.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "match/comparators.h"
#include "stats/result.h"

struct irb_allocation {
    struct irb_allocation *next;
    max_align_t items[];
};

void *irb_result_alloc(irb_match_result *result, size_t count, size_t size) {
    struct irb_allocation *made = irb_alloc_zeros(1, sizeof *made + count * size);
    if (!made) return NULL;
    made->next = irb_result_of(result)->allocations;
    irb_result_of(result)->allocations = made;
    return made->items;
}

static bool describe_run(irb_match_result *result) {
    irb_result *whole = irb_result_of(result);
    const irb_manifest *manifest = whole->manifest;
    result->settings = manifest->settings;
    result->templates = manifest->templates;
    result->probes = manifest->probes;
    result->left_out = manifest->left_out;
    result->failed_to_enrol = manifest->failed_to_enrol;
    result->self_pairs = manifest->self_pairs;
    result->labelled = manifest->labelled;
    result->eyes = manifest->eyes;
    result->comparator_count = manifest->comparator_count;
    for (int c = 0; c < result->comparator_count; c++)
        result->evaluations[c].comparator = irb_comparator_name(manifest->comparator[c]);

    size_t count = irb_manifest_entries(manifest);
    if (!(whole->roster = irb_result_alloc(result, count, sizeof *whole->roster))) return false;
    for (size_t i = 0; i < count; i++) {
        const irb_entry *entry = &manifest->entries[i];
        whole->roster[i] =
            (irb_template){.name = manifest->text + entry->name,
                           .label = manifest->labelled ? manifest->text + entry->label : NULL,
                           .index = entry->index,
                           .is_probe = i >= manifest->templates,
                           .valid_bits = entry->valid_bits};
    }
    return true;
}

irb_status irb_result_create(irb_manifest *manifest, irb_tally *tally, irb_match_result **result,
                             irb_error *error) {
    irb_result *whole = calloc(1, sizeof *whole);
    irb_match_result *made = *result = (irb_match_result *)whole;
    if (!whole) {
        irb_manifest_free(manifest);
        irb_tally_free(tally);
        return IRB_OUT_OF_MEMORY(error);
    }
    whole->manifest = manifest;
    whole->tally = tally;
    if (describe_run(made) && irb_result_evaluate(made) && irb_result_resample(made) &&
        irb_result_audit(made) && irb_result_identify(made) && irb_result_break_down(made) &&
        irb_result_cluster(made))
        return IRB_OK;
    irb_match_result_free(made);
    *result = NULL;
    return IRB_OUT_OF_MEMORY(error);
}

irb_status irb_result_finish(irb_match_run *run, irb_match_result **result, irb_error *error) {
    irb_manifest *manifest = run->manifest;
    irb_tally *tally = run->tally;
    run->manifest = NULL;
    run->tally = NULL;
    irb_match_run_close(run); /* the result needs its memory */
    return irb_result_create(manifest, tally, result, error);
}

irb_status irb_match(const irb_gallery *gallery, const irb_gallery *probes,
                     const irb_match_options *options, const irb_run_options *run,
                     irb_match_result **result, irb_error *error) {
    double start = omp_get_wtime();
    irb_match_options defaults = irb_match_defaults();
    run = irb_run_or_default(run);
    *result = NULL;

    IRB_AUTO(irb_match_run_close) irb_match_run match = {0};
    IRB_TRY(irb_match_run_open(&match, gallery, probes, options ? options : &defaults, run, error));
    irb_run_info info = match.dispatcher.pool.info;
    irb_range all = {0, irb_tiles_count(&match.tiles)};
    IRB_TRY(irb_match_run_add(&match, &all, (irb_range_source){0}, &run->observer, error));
    IRB_TRY(irb_result_finish(&match, result, error));
    info.seconds = omp_get_wtime() - start;
    (*result)->run = info;
    return IRB_OK;
}

void irb_match_result_free(irb_match_result *result) {
    irb_result *whole = irb_result_of(result);
    if (!result) return;
    for (struct irb_allocation *next, *made = whole->allocations; made; made = next) {
        next = made->next;
        free(made);
    }
    irb_tally_free(whole->tally);
    irb_manifest_free(whole->manifest);
    free(result);
}
