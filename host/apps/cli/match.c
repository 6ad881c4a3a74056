/* irisbatch match: all pairs, or a shard of them. */
#include "apps/cli/matching.h"
#include "apps/cli/report.h"

static irb_request request;

static struct {
    const char *model, *pairs, *pyeer;
    bool skip_unknown;
} given;

static irb_status read_shard(const char *word, irb_error *error) {
    g_auto(GStrv) numbers = g_strsplit(word, "/", 2);
    guint64 shard, shards;
    if (g_strv_length(numbers) != 2 ||
        !g_ascii_string_to_unsigned(numbers[0], 10, 0, INT32_MAX, &shard, NULL) ||
        !g_ascii_string_to_unsigned(numbers[1], 10, 1, INT32_MAX, &shards, NULL))
        return CLI_MISUSE(error, "--shard is '%s'; write it as I/N, such as 3/8", word);
    request.part.shard = (int)shard;
    request.part.shards = (int)shards;
    return IRB_OK;
}

static const cli_option scoring[] = {
    {"model", "FILE.json", "From 'irisbatch train' (default: trained on the spot if needed)",
     .text = &given.model},
    {0},
};

static const cli_option pairing[] = {
    {"pairs", "FILE.csv", "Compare only the pairs named in this table", .text = &given.pairs},
    {"skip-unknown", NULL, "Leave out listed pairs whose templates are missing",
     .flag = &given.skip_unknown, .needs = "pairs"},
    {"where", "CONDITION",
     "Use only templates that meet it, as sensor=A or usable>0.7 (repeatable)",
     .texts = &request.where, .length = &request.where_count},
    {0},
};

static const cli_option figures[] = {
    {"threshold", "T", "Count the errors at this distance (repeatable)",
     .numbers = &cli_matching.thresholds, .length = &cli_matching.threshold_count},
    {"fmr", "F", "Give the FNMR at this FMR (repeatable; default: 0.01, 0.001 and on)",
     .numbers = &cli_matching.fmrs, .length = &cli_matching.fmr_count},
    {"by", "COLUMN",
     "Give the rates for each of its values, or ranges as in age:30,50 (repeatable)",
     .texts = &cli_matching.by, .length = &cli_matching.by_count},
    {"reject-by", "COLUMN", "Give the FNMR as the templates lowest in this column are dropped",
     .text = &cli_matching.reject_by},
    {"fpir", "F", "With --top, the FNIR at this FPIR (repeatable; default: 0.1, 0.01 and 0.001)",
     .numbers = &cli_matching.fpirs, .length = &cli_matching.fpir_count, .needs = "top"},
    {0},
};

static const cli_option score_files[] = {
    {"scores", "FILE.csv", "Write every pair's score", .text = &request.scores},
    {"matrix", "FILE.npy", "Write the scores as a matrix", .text = &request.matrix},
    {"candidates", "FILE.csv", "Write the candidates of --top", .text = &request.candidates,
     .needs = "top"},
    {"matches", "FILE.csv", "Write the pairs at or under the first --threshold",
     .text = &request.matches, .needs = "threshold"},
    {"clusters", "FILE.csv", "Write the groups of templates that those pairs connect",
     .text = &request.clusters, .needs = "threshold"},
    {"pyeer", "NAME", "Write the scores for PyEER, to NAME_genuine.txt and NAME_impostor.txt",
     .text = &given.pyeer},
    {"bob", "FILE.txt", "Write the scores for bob.measure", .text = &request.bob},
    {0},
};

static const cli_option long_runs[] = {
    {"checkpoint", "FILE.npz", "Save progress here, and resume from it",
     .text = &request.part.checkpoint},
    {"checkpoint-every", "SECONDS", "Time between checkpoints (default: 60)",
     .number = &request.part.checkpoint_seconds, .nonzero = true, .needs = "checkpoint"},
    {"shard", "I/N", "Score only share I of N, counting from 1, and write it to --out",
     .read = read_shard},
    {"out", "FILE.npz", "Write the tally, for 'irisbatch merge'", .text = &request.part.out,
     .letter = 'o'},
    {"keep-matches", NULL, "Keep in it what 'merge' needs for --matches and --clusters",
     .flag = &cli_matching.keep_matches, .needs = "threshold"},
    {0},
};

static const cli_section sections[] = {
    CLI_INPUT_SECTION,
    {"Which pairs", cli_settings[IRB_PAIR_OPTIONS]},
    {"Which pairs", pairing},
    {"Scoring", cli_settings[IRB_SHIFT_OPTIONS]},
    {"Scoring", cli_comparator_options},
    {"Scoring", cli_settings[IRB_SCORE_OPTIONS]},
    {"Scoring", scoring},
    {"Training on the spot", cli_training_options},
    {"Figures", figures},
    {"Figures", cli_settings[IRB_FINDING_OPTIONS]},
    {"Figures", cli_settings[IRB_INTERVAL_OPTIONS]},
    {"Output", cli_report_options},
    {"Output", cli_table_options},
    {"Output", score_files},
    {"Long runs", long_runs},
    CLI_DEVICE_SECTION,
    CLI_JSON_SECTION,
    CLI_LAST_SECTION,
};

/* What the request points to. */
typedef struct {
    uint32_t *pairs;
    char *pyeer_genuine, *pyeer_impostor;
    irb_gallery *gallery, *probes;
    irb_model *model;
} holdings;

static void holdings_clear(holdings *held) {
    g_free(held->pairs);
    g_free(held->pyeer_genuine);
    g_free(held->pyeer_impostor);
    irb_gallery_free(held->gallery);
    irb_gallery_free(held->probes);
    irb_model_free(held->model);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(holdings, holdings_clear)

static irb_status read_options(const cli *invocation, holdings *held, irb_error *error) {
    request.options = cli_matching;
    request.training = cli_training;
    request.run = invocation->run;
    request.team = invocation->team->ranks;
    if (given.pyeer) {
        request.pyeer_genuine = held->pyeer_genuine =
            g_strconcat(given.pyeer, "_genuine.txt", NULL);
        request.pyeer_impostor = held->pyeer_impostor =
            g_strconcat(given.pyeer, "_impostor.txt", NULL);
    }
    if (request.part.shards > 1 && (cli_report.page || cli_report.plots || cli_report.table))
        return CLI_MISUSE(error,
                          "%s needs all pairs, and a shard has some; give it to 'irisbatch merge'",
                          cli_report.page    ? "--report"
                          : cli_report.plots ? "--plots"
                                             : "--table");
    if (given.model) CLI_TRY(irb_model_load(given.model, &held->model, error));
    request.options.model = held->model;
    return irb_request_check(&request, error);
}

static irb_status load_inputs(const cli *invocation, holdings *held, irb_error *error) {
    CLI_TRY(irb_gallery_load_both(invocation->arguments[0], invocation->arguments[1],
                                  &invocation->load, &held->gallery, &held->probes, error));
    if (given.pairs)
        CLI_TRY(irb_pairs_load(given.pairs, held->gallery, held->probes, given.skip_unknown,
                               &invocation->run.observer, &held->pairs, &request.options.pair_count,
                               error));
    bool labelled = irb_gallery_text(held->gallery, IRB_LABEL, 0) &&
                    (!held->probes || irb_gallery_text(held->probes, IRB_LABEL, 0));
    if (cli_report.table && !labelled)
        return CLI_FAIL(error, IRB_ERROR_INPUT,
                        "--table holds error rates, which need labels; give --labels, "
                        "--eye-pattern or --naming");
    request.gallery = held->gallery;
    request.probes = held->probes;
    request.options.pairs = held->pairs;
    return IRB_OK;
}

static irb_status run(cli *invocation, irb_error *error) {
    g_auto(holdings) held = {0};
    g_autoptr(irb_outputs) folders = NULL;
    CLI_TRY(read_options(invocation, &held, error));
    irb_output_path outputs[IRB_REQUEST_OUTPUTS];
    irb_request_outputs(&request, outputs);
    const char *inputs[] = {invocation->arguments[0], invocation->arguments[1], given.model,
                            given.pairs};
    if (invocation->team->leads)
        CLI_TRY(cli_report_prepare(invocation, outputs, G_N_ELEMENTS(outputs), inputs,
                                   G_N_ELEMENTS(inputs), &folders, error));
    CLI_TRY(load_inputs(invocation, &held, error));

    invocation->work_unit = "pairs";
    g_autoptr(irb_match_result) result = NULL;
    g_autoptr(irb_model) trained = NULL;
    irb_part_info info;
    irb_status status = irb_request_run(&request, &info, &result, &trained, error);
    if (result)
        return cli_finish_match(invocation, result, trained ? trained : held.model, status, error);
    if (status != IRB_OK || !invocation->team->leads) return status;
    return cli_print((invocation->json ? irb_part_json : irb_part_text)(&info), error);
}

irb_status cli_finish_match(const cli *invocation, const irb_match_result *result,
                            const irb_model *model, irb_status status, irb_error *error) {
    if (status == IRB_CANCELLED) return status;
    irb_error later;
    irb_status shown = cli_show_match(invocation, result, model, status == IRB_OK ? error : &later);
    return status == IRB_OK ? shown : status;
}

const cli_command cli_match = {
    .name = "match",
    .usage = "GALLERY [PROBES]",
    .summary = "Compare all pairs in a gallery, or probes with a gallery, and give error rates",
    .examples =
        "Examples:\n"
        "  irisbatch match gallery.npz --threshold 0.32 --json\n"
        "  irisbatch match templates --naming casia-interval --scores scores.csv\n"
        "  irisbatch match gallery.npz probes.npz --matrix distances.npy\n"
        "  irisbatch match gallery.npz probes.npz --top 10 --candidates candidates.csv\n"
        "  irisbatch match gallery.npz --where 'usable>0.7' --by sensor --report report.html\n"
        "  irisbatch match gallery.npz --threshold 0.3 --clusters clusters.csv\n"
        "  irisbatch match gallery.npz --pairs protocol.csv --pyeer scores\n"
        "  irisbatch match gallery.npz --comparator minhd --comparator minhd+gaussfit\n"
        "  irisbatch match gallery.npz --shard 3/8 --out part-3.npz --checkpoint saved-3.npz\n",
    .least_arguments = 1,
    .most_arguments = 2,
    .sections = sections,
    .set_defaults = cli_matching_defaults,
    .run = run,
};
