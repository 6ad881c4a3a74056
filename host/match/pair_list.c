#include "match/pair_list.h"

#include "base/error.h"
#include "base/util.h"
#include "rules/lanes.h"
#include "rules/profile.h"

static int by_value(const void *left, const void *right) {
    uint32_t x = *(const uint32_t *)left, y = *(const uint32_t *)right;
    return (x > y) - (x < y);
}

static int by_members(const void *left, const void *right) {
    const struct irb_members *x = left, *y = right;
    return x->a != y->a ? by_value(&x->a, &y->a) : by_value(&x->b, &y->b);
}

/* False for a template that the set leaves out. */
static bool find_member(const irb_set *set, uint32_t index, uint32_t *member) {
    *member = index;
    if (!set->index) return true;
    const uint32_t *found = bsearch(&index, set->index, set->count, sizeof index, by_value);
    if (found) *member = found - set->index;
    return found != NULL;
}

static bool is_compared(const irb_plan *plan, struct irb_members pair) {
    irb_tags b = plan->b.tags[pair.b];
    return !(plan->triangle && pair.a == pair.b) &&
           tags_compared(plan->a.tags[pair.a], b.side, b.session);
}

static irb_status gather(irb_pair_list *list, const irb_plan *plan,
                         const irb_match_options *options, irb_error *error) {
    size_t kept = 0;
    for (size_t i = 0; i < options->pair_count; i++) {
        uint32_t a = options->pairs[2 * i], b = options->pairs[2 * i + 1];
        if (a >= plan->a.gallery->count || b >= plan->b.gallery->count)
            return IRB_FAIL(error, IRB_ERROR_USAGE,
                            "pair %zu is (%u, %u); its indices must be below %zu and %zu", i, a, b,
                            plan->a.gallery->count, plan->b.gallery->count);
        bool reversed = plan->triangle && a > b;
        struct irb_members *pair = &list->pairs[kept];
        kept += find_member(&plan->a, reversed ? b : a, &pair->a) &&
                find_member(&plan->b, reversed ? a : b, &pair->b) && is_compared(plan, *pair);
    }
    qsort(list->pairs, kept, sizeof *list->pairs, by_members);
    for (size_t i = 0; i < kept; i++)
        if (!list->count || by_members(&list->pairs[i], &list->pairs[list->count - 1]))
            list->pairs[list->count++] = list->pairs[i];
    return IRB_OK;
}

static bool reserve(irb_set *set, const irb_gallery *gallery, size_t most) {
    *set = (irb_set){.gallery = gallery,
                     .index = calloc(most, sizeof *set->index),
                     .tags = calloc(most, sizeof *set->tags)};
    return set->index && set->tags;
}

static void append(irb_set *set, size_t index, size_t row) {
    set->index[set->count] = index;
    set->tags[set->count++] = (irb_tags){.eye = -1, .side = (int)row, .session = -1};
}

static irb_status lay_out(irb_pair_list *list, const irb_plan *plan, irb_error *error) {
    irb_plan *layout = &list->layout;
    *layout = *plan;
    layout->list = NULL;
    layout->triangle = false;
    bool has_rows = reserve(&layout->a, plan->a.gallery, IRB_MIN(list->count, plan->a.count));
    if (!reserve(&layout->b, plan->b.gallery, list->count) || !has_rows)
        return IRB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < list->count; i++) {
        const struct irb_members *pair = &list->pairs[i];
        if (i == 0 || pair->a != pair[-1].a)
            append(&layout->a, irb_set_index(&plan->a, pair->a), layout->a.count);
        append(&layout->b, irb_set_index(&plan->b, pair->b), layout->a.count - 1);
    }
    return IRB_OK;
}

irb_status irb_list_create(irb_plan *plan, const irb_match_options *options, irb_error *error) {
    if (options->pair_count > IRB_MAX_TEMPLATES)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "the list has %zu pairs; the limit is %d",
                        options->pair_count, IRB_MAX_TEMPLATES);
    irb_pair_list *list = plan->list = calloc(1, sizeof *list);
    if (!list || !(list->pairs = calloc(options->pair_count + 1, sizeof *list->pairs)))
        return IRB_OUT_OF_MEMORY(error);
    IRB_TRY(gather(list, plan, options, error));
    if (!list->count)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "none of the %zu listed pairs is left to compare; a pair must be of two "
                        "templates that --same-side, --cross-session and the model's training "
                        "eyes do not rule out",
                        options->pair_count);
    return lay_out(list, plan, error);
}

void irb_list_free(irb_pair_list *list) {
    if (!list) return;
    free(list->layout.a.index);
    free(list->layout.a.tags);
    free(list->layout.b.index);
    free(list->layout.b.tags);
    free(list->pairs);
    free(list);
}

size_t irb_list_place(const irb_pair_list *list, const irb_scored_pair *pair) {
    struct irb_members key = {pair->a, pair->b};
    const struct irb_members *found =
        bsearch(&key, list->pairs, list->count, sizeof key, by_members);
    return found - list->pairs;
}

static irb_tile tile_over(const irb_pair_list *list, uint64_t first, uint64_t end) {
    const irb_tags *columns = list->layout.b.tags;
    size_t b_begin = first * IRB_LIST_TILE, b_end = IRB_MIN(end * IRB_LIST_TILE, list->count);
    return (irb_tile){.a_begin = columns[b_begin].side,
                      .a_end = columns[b_end - 1].side + 1,
                      .b_begin = b_begin,
                      .b_end = b_end,
                      .gate = {IRB_GATE_ALL}};
}

uint64_t irb_list_take(const irb_pair_list *list, uint64_t first, uint64_t end, uint64_t appetite,
                       irb_tile *tile) {
    /* A back end counts bits for the whole rectangle, so each further row is waste, which only a
     * worker with an appetite prefers to another call. */
    *tile = tile_over(list, first, first + 1);
    uint64_t taken = 1, few_rows = IRB_MAX(2, tile->a_end - tile->a_begin);
    for (; first + taken < end && taken < IRB_TILE_WIDTH / IRB_LIST_TILE; taken++) {
        irb_tile wider = tile_over(list, first, first + taken + 1);
        uint64_t rows = wider.a_end - wider.a_begin;
        if (rows > few_rows && rows * (wider.b_end - wider.b_begin) > appetite) break;
        *tile = wider;
    }
    return taken;
}
