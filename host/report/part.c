/* What a shard says in place of a result. */
#include "irisbatch/parts.h"
#include "report/json.h"
#include "report/text.h"

char *irb_part_text(const irb_part_info *info) {
    GString *out = g_string_new(NULL);
    g_string_append_printf(
        out, "Shard %d/%d: %s of %s pairs, in %s s on %s (%s).\n", info->shard, info->shards,
        irb_count_figure(info->pairs).text, irb_count_figure(info->all_pairs).text,
        irb_decimal_figure(info->run.seconds, 3).text, info->run.device, info->run.kernel);
    g_string_append_printf(out, "'irisbatch merge' gives the result from all %d parts.",
                           info->shards);
    return irb_text_finish(out);
}

char *irb_part_json(const irb_part_info *info) {
    return irb_json_finish(json_pack("{si si sI sI so}", "shard", info->shard, "shards",
                                     info->shards, "shard_pairs", (json_int_t)info->pairs,
                                     "all_pairs", (json_int_t)info->all_pairs, "run",
                                     irb_json_run(&info->run)));
}
