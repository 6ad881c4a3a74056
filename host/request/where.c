#include "request/where.h"

#include "base/error.h"
#include "gallery/gallery.h"

/* The templates that stay, by their ascending indices. */
typedef struct {
    size_t *indices, count;
} kept;

static void kept_clear(kept *k) {
    free(k->indices);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kept, kept_clear)

static irb_status select_from(const irb_request *r, const irb_gallery *all, const char *what,
                              kept *k, irb_gallery **selected, irb_error *error) {
    if (!(k->indices = calloc(all->count, sizeof *k->indices))) return IRB_OUT_OF_MEMORY(error);
    irb_status status =
        irb_gallery_meeting(all, r->where, r->where_count, k->indices, &k->count, error);
    if (status != IRB_OK && all == r->probes) irb_error_prefix(error, "the probes");
    IRB_TRY(status);
    irb_note(&r->run.observer, "--where keeps %zu of the %zu %s", k->count, all->count, what);
    return irb_gallery_select(all, k->indices, k->count, selected, error);
}

static int ascending(const void *left, const void *right) {
    size_t x = *(const size_t *)left, y = *(const size_t *)right;
    return (x > y) - (x < y);
}

static bool renumber(const kept *k, size_t index, uint32_t *place) {
    const size_t *found = bsearch(&index, k->indices, k->count, sizeof index, ascending);
    if (found) *place = found - k->indices;
    return found;
}

static irb_status select_pairs(irb_request *r, const kept *a, const kept *b, uint32_t **pairs,
                               irb_error *error) {
    if (!(*pairs = calloc(r->options.pair_count + 1, 2 * sizeof **pairs)))
        return IRB_OUT_OF_MEMORY(error);
    size_t count = 0, a_count = (r->probes ? r->probes : r->gallery)->count;
    for (size_t i = 0; i < r->options.pair_count; i++) {
        const uint32_t *pair = r->options.pairs + 2 * i;
        if (pair[0] >= a_count || pair[1] >= r->gallery->count)
            return IRB_FAIL(error, IRB_ERROR_USAGE, "pair %zu has an index past the last template",
                            i);
        count += renumber(a, pair[0], *pairs + 2 * count) &&
                 renumber(b, pair[1], *pairs + 2 * count + 1);
    }
    r->options.pairs = *pairs;
    r->options.pair_count = count;
    return count ? IRB_OK : IRB_FAIL(error, IRB_ERROR_INPUT, "--where leaves no listed pair");
}

irb_status irb_request_select(irb_request *r, irb_selection *s, irb_error *error) {
    if (!r->where_count) return IRB_OK;
    g_auto(kept) a = {0}, b = {0};
    IRB_TRY(select_from(r, r->gallery, "templates", &b, &s->gallery, error));
    if (r->probes) IRB_TRY(select_from(r, r->probes, "probes", &a, &s->probes, error));
    if (r->options.pairs) IRB_TRY(select_pairs(r, r->probes ? &a : &b, &b, &s->pairs, error));
    r->gallery = s->gallery;
    r->probes = s->probes;
    return IRB_OK;
}

void irb_selection_clear(irb_selection *s) {
    irb_gallery_free(s->gallery);
    irb_gallery_free(s->probes);
    free(s->pairs);
}
