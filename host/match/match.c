/* irb_match: from a request to its tally, and from the tally to a result. */
#include <omp.h>
#include <stdlib.h>

#include "base/error.h"
#include "device/device.h"
#include "match/result.h"
#include "match/tallying.h"

static bool describe_run(irb_match_result *result) {
    const irb_outline *outline = result->outline;
    result->settings = outline->settings;
    result->templates = outline->templates;
    result->probes = outline->probes;
    result->left_out = outline->left_out;
    result->labelled = outline->labelled;
    result->eyes = outline->eyes;
    result->comparator_count = outline->comparator_count;
    for (int c = 0; c < result->comparator_count; c++)
        result->evaluations[c].comparator = irb_comparator_name(outline->comparator[c]);

    size_t count = irb_outline_entries(outline);
    if (!(result->roster = calloc(count + 1, sizeof *result->roster))) return false;
    for (size_t i = 0; i < count; i++) {
        const irb_entry *entry = &outline->entries[i];
        result->roster[i] =
            (irb_template){.name = outline->text + entry->name,
                           .label = outline->labelled ? outline->text + entry->label : NULL,
                           .index = entry->index,
                           .is_probe = i >= outline->templates,
                           .valid_bits = entry->valid_bits};
    }
    return true;
}

irb_status irb_result_create(irb_outline *outline, irb_tally *tally, irb_match_result **result,
                             irb_error *error) {
    irb_match_result *made = *result = calloc(1, sizeof *made);
    if (!made) {
        irb_outline_free(outline);
        irb_tally_free(tally);
        return IRB_OUT_OF_MEMORY(error);
    }
    made->outline = outline;
    made->tally = tally;
    if (describe_run(made) && irb_result_evaluate(made) && irb_result_resample(made) &&
        irb_result_audit(made) && irb_result_identify(made))
        return IRB_OK;
    irb_match_result_free(made);
    *result = NULL;
    return IRB_OUT_OF_MEMORY(error);
}

irb_status irb_match(const irb_gallery *gallery, const irb_gallery *probes,
                     const irb_match_options *options, const irb_run_options *run,
                     irb_match_result **result, irb_error *error) {
    double start = omp_get_wtime();
    irb_match_options defaults = irb_match_defaults();
    run = irb_run_or_default(run);
    *result = NULL;

    irb_tallying t;
    irb_status status =
        irb_tallying_open(&t, gallery, probes, options ? options : &defaults, run, error);
    if (status == IRB_OK)
        status = irb_tallying_run(&t, &(uint64_t){0}, t.tiles, &run->observer, error);
    irb_run_info info = t.crew.info;
    if (status == IRB_OK) status = irb_tallying_finish(&t, result, error);
    irb_tallying_close(&t);
    info.seconds = omp_get_wtime() - start;
    if (*result) (*result)->run = info;
    return status;
}

void irb_match_result_free(irb_match_result *result) {
    if (!result) return;
    for (int c = 0; c < result->comparator_count; c++) free(result->evaluations[c].at_threshold);
    free(result->audit.identical);
    free(result->audit.closest_impostors);
    free(result->audit.worst_genuine);
    free(result->audit.culprits);
    free(result->identification.searches);
    free(result->identification.cmc);
    free(result->identification.at_fpir);
    free(result->roster);
    free(result->candidates);
    free(result->twins);
    irb_tally_free(result->tally);
    irb_outline_free(result->outline);
    free(result);
}
