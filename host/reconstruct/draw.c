#include "reconstruct/draw.h"

#include <Random123/philox.h>
#include <string.h>

irb_stream irb_ising_stream(const irb_ising_plan *plan, uint64_t item, int plane, uint32_t stream) {
    uint64_t seed = plan->settings.seed;
    philox4x32_key_t key = {{(uint32_t)seed, (uint32_t)(seed >> 32)}};
    philox4x32_ctr_t counter = {
        {irb_ising_template(plan, item), item % plan->settings.repeats, plane, stream}};
    philox4x32_ctr_t state = philox4x32(counter, key);
    return (irb_stream){state.v[0], state.v[1], state.v[2]};
}

/* A larger fraction draws the same positions and then more, so runs at two fractions differ by
 * the added seeds and not by luck. */
static void draw_positions(const irb_ising_plan *plan, uint64_t item, uint8_t *drawn) {
    irb_shape shape = plan->settings.shape;
    irb_random_state random = {.stream = irb_ising_stream(plan, item, 0, IRB_STREAM_POSITIONS)};
    memset(drawn, 0, plan->plane_bytes);
    for (int left = plan->settings.seed_bits / shape.planes; left > 0;) {
        uint32_t site = irb_random_below(&random, plan->sites), angle = site % shape.angles;
        uint8_t *row = drawn + site / shape.angles * plan->gallery->row_bytes;
        left -= !irb_row_bit(row, angle);
        irb_row_set(row, angle, true);
    }
    for (int plane = 1; plane < shape.planes; plane++)
        memcpy(drawn + plane * plan->plane_bytes, drawn, plan->plane_bytes);
}

static void draw_noise(const irb_ising_plan *plan, uint64_t item, int plane, uint8_t *rows) {
    irb_shape shape = plan->settings.shape;
    size_t row_bytes = plan->gallery->row_bytes;
    irb_random_state random = {.stream = irb_ising_stream(plan, item, plane, IRB_STREAM_START)};
    for (size_t i = 0; i < plan->plane_bytes; i++) rows[i] = irb_random_next(&random);
    for (int ring = 1; ring <= shape.rings; ring++)
        rows[ring * row_bytes - 1] &= 0xff << (-shape.angles & 7);
}

void irb_ising_draw(const irb_ising_plan *plan, const irb_ising_batch *batch, size_t index) {
    uint64_t item = batch->first + index;
    size_t bytes = batch->item_bytes, original = irb_ising_template(plan, item);
    uint8_t *seeds = batch->seeds + index * bytes, *start = batch->starts + index * bytes;
    if (plan->seed_mask)
        memcpy(seeds, plan->seed_mask, bytes);
    else
        draw_positions(plan, item, seeds);
    for (int plane = 0; plane < plan->settings.shape.planes; plane++)
        draw_noise(plan, item, plane, start + plane * plan->plane_bytes);

    const uint8_t *code = irb_gallery_code(plan->gallery, original);
    const uint8_t *mask = irb_gallery_mask(plan->gallery, original);
    for (size_t i = 0; i < bytes; i++) {
        seeds[i] &= mask[i];
        start[i] = (code[i] & seeds[i]) | (start[i] & ~seeds[i]);
    }
}
