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

bool irb_set_find(const irb_set *set, uint32_t index, uint32_t *member) {
    *member = index;
    if (!set->index) return index < set->count;
    const uint32_t *found = bsearch(&index, set->index, set->count, sizeof index, by_value);
    if (found) *member = found - set->index;
    return found != NULL;
}

static bool is_compared(const irb_query *query, struct irb_members pair) {
    irb_tags b = query->b.tags[pair.b];
    return !irb_query_is_self(query, pair.a, pair.b) &&
           tags_compared(query->a.tags[pair.a], b.side, b.session);
}

/* Whether the list, which is in order so far, has the pair. In one gallery either order will do. */
static bool is_listed(const irb_pair_list *list, const irb_query *query, struct irb_members pair) {
    if (list->count && !by_members(&pair, &list->pairs[list->count - 1])) return true;
    struct irb_members other = {pair.b, pair.a};
    return query->triangle && pair.a > pair.b &&
           bsearch(&other, list->pairs, list->count, sizeof other, by_members);
}

static irb_status gather(irb_pair_list *list, const irb_query *query,
                         const irb_match_options *options, irb_error *error) {
    size_t kept = 0;
    for (size_t i = 0; i < options->pair_count; i++) {
        uint32_t a = options->pairs[2 * i], b = options->pairs[2 * i + 1];
        if (a >= query->a.gallery->count || b >= query->b.gallery->count)
            return IRB_FAIL(error, IRB_ERROR_USAGE,
                            "pair %zu is (%u, %u); its indices must be below %zu and %zu", i, a, b,
                            query->a.gallery->count, query->b.gallery->count);
        /* With halves the order changes the score, so it is kept. */
        bool reversed = query->triangle && a > b && !query->rules.halves;
        struct irb_members *pair = &list->pairs[kept];
        kept += irb_set_find(&query->a, reversed ? b : a, &pair->a) &&
                irb_set_find(&query->b, reversed ? a : b, &pair->b) && is_compared(query, *pair);
    }
    qsort(list->pairs, kept, sizeof *list->pairs, by_members);
    for (size_t i = 0; i < kept; i++)
        if (!is_listed(list, query, list->pairs[i])) list->pairs[list->count++] = list->pairs[i];
    return IRB_OK;
}

static irb_status list_columns(irb_pair_list *list, const irb_set *b, irb_error *error) {
    irb_set *columns = &list->columns;
    *columns = (irb_set){b->gallery, list->count, calloc(list->count, sizeof *columns->index),
                         calloc(list->count, sizeof *columns->tags)};
    if (!columns->index || !columns->tags) return IRB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < list->count; i++) {
        columns->index[i] = irb_set_index(b, list->pairs[i].b);
        columns->tags[i] = b->tags[list->pairs[i].b];
    }
    return IRB_OK;
}

irb_status irb_list_create(irb_query *query, const irb_match_options *options, irb_error *error) {
    if (options->pair_count > IRB_MAX_TEMPLATES)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "the list has %zu pairs; the limit is %d",
                        options->pair_count, IRB_MAX_TEMPLATES);
    irb_pair_list *list = query->list = calloc(1, sizeof *list);
    if (!list || !(list->pairs = calloc(options->pair_count + 1, sizeof *list->pairs)))
        return IRB_OUT_OF_MEMORY(error);
    IRB_TRY(gather(list, query, options, error));
    if (!list->count)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "none of the %zu listed pairs is left to compare; a pair must be of two "
                        "templates that --same-side, --cross-session and the model's training "
                        "eyes do not rule out",
                        options->pair_count);
    return list_columns(list, &query->b, error);
}

void irb_list_free(irb_pair_list *list) {
    if (!list) return;
    free(list->columns.index);
    free(list->columns.tags);
    free(list->pairs);
    free(list);
}

size_t irb_list_place(const irb_pair_list *list, const irb_scored_pair *pair) {
    struct irb_members key = {pair->a, pair->b};
    const struct irb_members *found =
        bsearch(&key, list->pairs, list->count, sizeof key, by_members);
    return found - list->pairs;
}
