#include <math.h>
#include <string.h>

#include "base/util.h"
#include "shard/part.h"

static bool within(int64_t value, int64_t least, int64_t most) {
    return value >= least && value <= most;
}

static bool is_text(const char *text, size_t room) {
    return memchr(text, '\0', room) && g_utf8_validate(text, -1, NULL);
}

static bool info_sound(const irb_part_info *info) {
    const irb_run_info *run = &info->run;
    return within(info->shards, 1, IRB_MAX_SHARDS) && within(info->shard, 1, info->shards) &&
           info->pairs <= info->all_pairs && is_text(run->device, sizeof run->device) &&
           is_text(run->kernel, sizeof run->kernel) && run->threads >= 0 && run->seconds >= 0 &&
           isfinite(run->seconds);
}

bool irb_part_numbers_sound(const irb_part *part) {
    const irb_outline *outline = part->outline;
    const irb_match_settings *settings = &outline->settings;
    if (!within(outline->comparator_count, 1, IRB_COMPARATORS)) return false;
    for (int c = 0; c < outline->comparator_count; c++)
        if (!within(outline->comparator[c], 0, IRB_COMPARATORS - 1) ||
            !within(outline->gate_cell[c], 0, IRB_LAST_CELL + 1))
            return false;
    return info_sound(&part->info) && part->first <= part->next && part->next <= part->end &&
           irb_gallery_check_size(settings->shape, outline->templates, NULL) == IRB_OK &&
           outline->probes <= IRB_MAX_TEMPLATES &&
           part->info.all_pairs <= outline->templates * irb_outline_entries(outline) &&
           within(settings->shifts, 0, settings->shape.angles / 2) &&
           within(settings->rotation, IRB_ROTATE_RINGS, IRB_ROTATE_WHOLE) &&
           within(settings->top, 0, (int64_t)outline->templates) && outline->fpir_count > 0;
}

/* Twins form chains that only lead onwards, each with its own first entry. */
static bool entry_sound(const irb_outline *outline, int64_t i) {
    const irb_entry *entry = &outline->entries[i];
    int64_t next = entry->next_twin, last = (int64_t)irb_outline_entries(outline) - 1;
    return entry->name < outline->text_bytes && entry->label < outline->text_bytes &&
           g_utf8_validate(outline->text + entry->name, -1, NULL) &&
           g_utf8_validate(outline->text + entry->label, -1, NULL) &&
           within(entry->group, 0, IRB_GROUPS - 1) &&
           (next == -1 ||
            (within(next, i + 1, last) && outline->entries[next].first_twin == entry->first_twin));
}

bool irb_part_outline_sound(const irb_outline *outline) {
    for (size_t i = 0; i < irb_outline_entries(outline); i++)
        if (!entry_sound(outline, (int64_t)i)) return false;
    irb_match_options options = {.thresholds = outline->thresholds,
                                 .threshold_count = outline->threshold_count,
                                 .top = 1,
                                 .fpirs = outline->fpirs,
                                 .fpir_count = outline->fpir_count,
                                 .audit_length = outline->settings.audit_length,
                                 .resamples = outline->settings.resamples};
    return irb_match_check(&options, NULL) == IRB_OK;
}

static bool merit_sound(int32_t merit) {
    return within(merit, 0, irb_closeness(0, false));
}

static bool kept_sound(const irb_outline *outline, const irb_kept *list, size_t length) {
    size_t a_count = outline->probes ? outline->probes : outline->templates;
    int shifts = outline->settings.shifts;
    for (const irb_kept *kept = list; kept < list + length; kept++)
        if (!merit_sound(kept->merit) || (size_t)kept->a >= a_count ||
            (size_t)kept->b >= outline->templates || !within(kept->shift, -shifts, shifts) ||
            !within(kept->differing, 0, kept->valid) || (kept->merit && !kept->valid))
            return false;
    return true;
}

/* UINT64_MAX if it is that or more. */
static uint64_t sum_of(const uint64_t *counts, size_t length) {
    uint64_t sum = 0;
    for (size_t i = 0; i < length; i++)
        if (__builtin_add_overflow(sum, counts[i], &sum)) return UINT64_MAX;
    return sum;
}

/* Every histogram of a class counts the same pairs. */
static bool counts_sound(const irb_tally *tally, uint64_t most) {
    for (int kind = 0; kind < IRB_CLASSES; kind++) {
        uint64_t pairs = sum_of(tally->counts + irb_tally_bins_at(tally, kind, 0), IRB_BINS);
        if (pairs > most) return false;
        most -= pairs;
        for (int i = 1; i <= tally->comparators; i++)
            if (sum_of(tally->counts + irb_tally_bins_at(tally, kind, i), IRB_BINS) != pairs)
                return false;
    }
    return true;
}

bool irb_part_tally_sound(const irb_part *part) {
    const irb_tally *tally = part->tally;
    for (size_t i = 0; i < tally->searches; i++)
        if (!merit_sound(tally->nearest[i])) return false;
    return counts_sound(tally, part->info.pairs) &&
           kept_sound(part->outline, tally->closest, tally->audit_length) &&
           kept_sound(part->outline, tally->worst, tally->audit_length) &&
           kept_sound(part->outline, tally->candidates, tally->searches * tally->top);
}
