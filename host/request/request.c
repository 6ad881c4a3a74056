#include "irisbatch/request.h"

#include <string.h>

#include "base/error.h"
#include "base/util.h"
#include "irisbatch/report.h"
#include "match/comparators.h"
#include "match/join.h"
#include "request/score_files.h"
#include "request/where.h"
#include "shard/shard.h"
#include "shard/team.h"

irb_request irb_request_defaults(void) {
    return (irb_request){.options = irb_match_defaults(), .training = irb_train_defaults()};
}

void irb_request_outputs(const irb_request *r, irb_output_path outputs[IRB_REQUEST_OUTPUTS]) {
    const irb_output_path all[IRB_REQUEST_OUTPUTS] = {
        {r->scores, IRB_OUTPUT_CSV},
        {r->matrix, IRB_OUTPUT_MATRIX},
        {r->matches, IRB_OUTPUT_CSV},
        {r->bob, IRB_OUTPUT_SCORE_LIST},
        {r->pyeer_genuine, IRB_OUTPUT_SCORE_LIST},
        {r->pyeer_impostor, IRB_OUTPUT_SCORE_LIST},
        {r->candidates, IRB_OUTPUT_CSV},
        {r->clusters, IRB_OUTPUT_CSV},
        {r->part.out, IRB_OUTPUT_PART},
        {r->part.checkpoint, IRB_OUTPUT_CHECKPOINT},
    };
    memcpy(outputs, all, sizeof all);
}

static irb_status check_files(const irb_request *r, irb_error *error) {
    const char *scores = r->scores                       ? "--scores"
                         : r->matrix                     ? "--matrix"
                         : r->bob                        ? "--bob"
                         : r->pyeer_genuine              ? "--pyeer"
                         : r->take_pairs || r->take_rows ? "a stream of scores"
                                                         : NULL;
    if (r->part.shards > 1 && (scores || r->candidates))
        return IRB_FAIL(error, IRB_ERROR_USAGE, "%s needs all pairs, and a shard has some; %s",
                        scores ? scores : "--candidates",
                        scores ? "run the command without --shard"
                               : "give it to 'irisbatch merge'");
    if (r->part.shards > 1 && (r->matches || r->clusters))
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "%s needs all pairs, and a shard has some; give the shards --keep-matches, "
                        "and give it to 'irisbatch merge'",
                        r->matches ? "--matches" : "--clusters");
    if (r->candidates && !r->options.top)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "--candidates is for identification; add --top K");
    if (!r->pyeer_genuine != !r->pyeer_impostor)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "PyEER's scores need both of their files");
    if (r->scores_only &&
        (r->candidates || r->matches || r->clusters || r->part.out || r->part.checkpoint))
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "candidates, matches, clusters, parts and checkpoints need a tally");
    if (r->scores_only && r->options.comparator_count > 1)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "scores are of one comparator, and %zu were given",
                        r->options.comparator_count);
    return IRB_OK;
}

irb_status irb_request_check(const irb_request *r, irb_error *error) {
    irb_match_options options = r->options;
    options.keep_matches |= r->matches || r->clusters;
    IRB_TRY(irb_match_check(&options, error));
    IRB_TRY(irb_part_check(&r->part, error));
    IRB_TRY(check_files(r, error));
    const irb_train_options *training = &r->training;
    if ((training->train_eyes != IRB_DEFAULT || training->baseline != IRB_DEFAULT ||
         training->sigma != IRB_DEFAULT) &&
        (r->options.model || !irb_match_needs_model(&r->options)))
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "--train-eyes, --baseline and --sigma are for training on the spot, which "
                        "happens only for a comparator that needs a model and without --model");
    if (r->options.typical_bits != IRB_DEFAULT &&
        !irb_comparators_need(&r->options, IRB_NEEDS_ROOT_GAIN))
        return IRB_FAIL(error, IRB_ERROR_USAGE, "--typical-bits is for --comparator daugman");
    return IRB_OK;
}

static irb_status train(const irb_request *r, irb_model **trained, irb_error *error) {
    irb_match_options resolved = r->options;
    IRB_TRY(irb_options_resolve(r->gallery, r->probes, &resolved, error));
    irb_train_options training = r->training;
    training.shifts = resolved.shifts;
    training.min_bits = resolved.min_bits;
    training.rotation = resolved.rotation;
    IRB_TRY(irb_train(r->gallery, &training, &r->run, trained, error));
    irb_note(&r->run.observer,
             "no model was given, so one was trained on the first %zu eyes (sigma %.3f, baseline "
             "%.5f)",
             (*trained)->training_eye_count, (*trained)->sigma, (*trained)->baseline);
    return IRB_OK;
}

static irb_status prepare(irb_request *r, irb_selection *selection, irb_model **trained,
                          irb_error *error) {
    IRB_TRY(irb_request_check(r, error));
    irb_output_path outputs[IRB_REQUEST_OUTPUTS];
    irb_request_outputs(r, outputs);
    if (!r->team || !r->team->rank)
        IRB_TRY(irb_outputs_prepare(outputs, IRB_LENGTH(outputs), r->inputs, r->input_count, NULL,
                                    NULL, error));
    IRB_TRY(irb_score_files_check(r, error));
    IRB_TRY(irb_request_select(r, selection, error));
    r->options.keep_matches |= r->matches || r->clusters;
    if (r->options.model || !irb_match_needs_model(&r->options)) return IRB_OK;
    IRB_TRY(train(r, trained, error));
    r->options.model = *trained;
    return IRB_OK;
}

static irb_status tally(const irb_request *r, irb_part_info *info, irb_match_result **result,
                        irb_error *error) {
    if (r->team)
        return irb_team_match(r->team, r->gallery, r->probes, &r->options, &r->run, &r->part, info,
                              result, error);
    return irb_match_part(r->gallery, r->probes, &r->options, &r->run, &r->part, info, result,
                          error);
}

/* Each output is tried, and the first failure, which may be `status`, is the one reported. */
static irb_status write_files(irb_request r, const irb_match_result *result, irb_status status,
                              irb_error *error) {
    bool held = result->clustering.match_count <= result->clustering.most_held;
    const struct {
        const char *path;
        irb_status (*write)(const char *path, const irb_match_result *result, irb_error *error);
    } files[] = {{r.candidates, irb_write_candidates},
                 {r.clusters, irb_write_clusters},
                 {held ? r.matches : NULL, irb_write_matches}};
    irb_error unread;
    for (size_t i = 0; i < IRB_LENGTH(files); i++) {
        if (!files[i].path) continue;
        irb_status written =
            files[i].write(files[i].path, result, status == IRB_OK ? error : &unread);
        if (status == IRB_OK) status = written;
    }
    if (held) r.matches = NULL;
    if (r.matches)
        irb_note(&r.run.observer, "too many pairs match to hold, so --matches takes a second pass");
    irb_status written = irb_score_files_write(&r, status == IRB_OK ? error : &unread);
    return status == IRB_OK ? written : status;
}

irb_status irb_request_run(const irb_request *request, irb_part_info *info,
                           irb_match_result **result, irb_model **trained, irb_error *error) {
    *result = NULL;
    *trained = NULL;
    irb_error unread;
    if (!error) error = &unread;
    irb_request r = *request;
    g_auto(irb_selection) selection = {0};
    irb_status status = prepare(&r, &selection, trained, error);
    IRB_TRY(r.team ? irb_team_agree(r.team, status, error) : status);
    if (r.scores_only) return r.team && r.team->rank ? IRB_OK : irb_score_files_write(&r, error);

    status = tally(&r, info, result, error);
    return *result ? write_files(r, *result, status, error) : status;
}
