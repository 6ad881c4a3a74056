/* irisbatch merge: the result of a run from its shards' parts. */
#include "apps/cli/report.h"

static const char *candidates, *matches, *clusters;

static const cli_option own[] = {
    {"candidates", "FILE.csv", "Write the candidates of --top", .text = &candidates},
    {"matches", "FILE.csv", "Write the matching pairs of --keep-matches", .text = &matches},
    {"clusters", "FILE.csv", "Write the groups of templates that they connect", .text = &clusters},
    {0},
};

static irb_status run(cli *invocation, irb_error *error) {
    const char *const *parts = (const char *const *)invocation->arguments;
    size_t count = invocation->argument_count;
    g_autoptr(irb_outputs) folders = NULL;
    const irb_output_path files[] = {
        {candidates, IRB_OUTPUT_CSV}, {clusters, IRB_OUTPUT_CSV}, {matches, IRB_OUTPUT_CSV}};
    CLI_TRY(
        cli_report_prepare(invocation, files, G_N_ELEMENTS(files), parts, count, &folders, error));

    invocation->work_unit = "parts";
    g_autoptr(irb_match_result) result = NULL;
    CLI_TRY(irb_merge(parts, count, &invocation->run.observer, &result, error));
    if (candidates && !result->settings.top)
        return CLI_MISUSE(error,
                          "--candidates is for identification, and the shards ran without --top");
    if ((matches || clusters) && !result->settings.keep_matches)
        return CLI_MISUSE(error, "%s needs shards that ran with --threshold and --keep-matches",
                          matches ? "--matches" : "--clusters");
    irb_status status = candidates ? irb_write_candidates(candidates, result, error) : IRB_OK;
    if (clusters && status == IRB_OK) status = irb_write_clusters(clusters, result, error);
    if (matches && status == IRB_OK) status = irb_write_matches(matches, result, error);
    return cli_finish_match(invocation, result, NULL, status, error);
}

const cli_command cli_merge = {
    .name = "merge",
    .usage = "PART.npz...",
    .summary = "Give the result of a run from the parts that its shards wrote",
    .examples = "Examples:\n"
                "  irisbatch match gallery.npz --shard 1/2 --out part-1.npz\n"
                "  irisbatch match gallery.npz --shard 2/2 --out part-2.npz\n"
                "  irisbatch merge part-*.npz --json\n",
    .least_arguments = 1,
    .most_arguments = INT_MAX,
    .sections = (const cli_section[]){{"Output", own},
                                      {"Output", cli_report_options},
                                      {"Output", cli_table_options},
                                      CLI_JSON_SECTION,
                                      CLI_LAST_SECTION},
    .run = run,
};
