#include "reconstruct/batch.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/util.h"

irb_status irb_ising_batch_init(irb_ising_batch *batch, const irb_ising_plan *plan, size_t capacity,
                                irb_error *error) {
    size_t bytes = plan->gallery->template_bytes, bits = irb_shape_bits(plan->settings.shape);
    *batch = (irb_ising_batch){
        .capacity = capacity,
        .item_bytes = bytes,
        .seeds = irb_alloc_lines(capacity, bytes),
        .starts = irb_alloc_lines(capacity, bytes),
        .codes = irb_alloc_lines(capacity, bytes),
        .probability = plan->marginals ? irb_alloc_lines(capacity, bits * sizeof(float)) : NULL};
    if (batch->seeds && batch->starts && batch->codes && (batch->probability || !plan->marginals))
        return IRB_OK;
    return IRB_OUT_OF_MEMORY(error);
}

void irb_ising_batch_clear(irb_ising_batch *batch) {
    free(batch->seeds);
    free(batch->starts);
    free(batch->codes);
    free(batch->probability);
}

void irb_ising_batch_aim(irb_ising_batch *batch, const irb_ising_plan *plan, uint64_t first) {
    uint64_t items = irb_ising_plan_items(plan);
    batch->first = IRB_MIN(first, items);
    batch->count = IRB_MIN(batch->capacity, items - batch->first);
}

/* The bits set in `mask` at which a and b differ. */
static uint64_t count_differing(const uint8_t *a, const uint8_t *b, const uint8_t *mask,
                                size_t bytes) {
    uint64_t count = 0;
    for (size_t i = 0; i < bytes; i += sizeof(uint64_t)) {
        uint64_t words[3] = {0};
        size_t length = IRB_MIN(bytes - i, sizeof(uint64_t));
        memcpy(&words[0], a + i, length);
        memcpy(&words[1], b + i, length);
        memcpy(&words[2], mask + i, length);
        count += __builtin_popcountll((words[0] ^ words[1]) & words[2]);
    }
    return count;
}

double irb_ising_distance(const irb_gallery *gallery, size_t original, const uint8_t *bits) {
    const uint8_t *code = irb_gallery_code(gallery, original),
                  *mask = irb_gallery_mask(gallery, original);
    double valid = irb_bit_rows_ones(mask, gallery->template_bytes);
    return valid ? count_differing(code, bits, mask, gallery->template_bytes) / valid : NAN;
}

static uint64_t count_proposals(const irb_ising_plan *plan, const uint8_t *seeds) {
    const irb_ising_settings *settings = &plan->settings;
    uint64_t proposals = 0;
    for (int plane = 0; plane < settings->shape.planes; plane++, seeds += plan->plane_bytes) {
        uint64_t free_sites = plan->sites - irb_bit_rows_ones(seeds, plan->plane_bytes);
        if (settings->method == IRB_ISING_RANDOM_SITE && free_sites > 0)
            proposals += (uint64_t)settings->snapshots * settings->interval;
        else
            proposals += free_sites * settings->sweeps;
    }
    return proposals;
}

static void count_distance(uint64_t *bins, uint64_t differing, uint64_t valid) {
    size_t step = valid ? irb_divide_up(differing * IRB_GRID, valid) : IRB_NO_STEP;
#pragma omp atomic
    bins[step]++;
}

void irb_ising_tally_batch(const irb_ising_plan *plan, const irb_ising_batch *batch, int threads,
                           irb_ising_tally *tally) {
    size_t bytes = batch->item_bytes;
    uint64_t proposals = 0;
#pragma omp parallel for num_threads(threads) reduction(+ : proposals)
    for (size_t i = 0; i < batch->count; i++) {
        size_t original = irb_ising_template(plan, batch->first + i);
        const uint8_t *code = irb_gallery_code(plan->gallery, original);
        const uint8_t *mask = irb_gallery_mask(plan->gallery, original);
        const uint8_t *start = batch->starts + i * bytes, *result = batch->codes + i * bytes;
        uint64_t valid = irb_bit_rows_ones(mask, bytes);
        proposals += count_proposals(plan, batch->seeds + i * bytes);
        count_distance(tally->initial, count_differing(code, start, mask, bytes), valid);
        count_distance(tally->reconstructed, count_differing(code, result, mask, bytes), valid);
    }
    tally->proposals += proposals;
}
