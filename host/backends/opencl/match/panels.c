#include "backends/opencl/match/panels.h"

#include <string.h>

#include "base/util.h"
#include "match/backend.h"

enum {
    CHUNK_BYTES = IRB_CL_CHUNK_BITS / 8,
    SLICER_GROUP = 128,
    MOST_PLANE_BYTES = 128 << 20, /* keeps the slicer's launch short */
};

static size_t template_bytes(const irb_cl_layout *layout) {
    return (size_t)layout->chunks * 2 * CHUNK_BYTES;
}

irb_status irb_cl_panels_open(const irb_cl_matcher *matcher, const irb_plan *plan,
                              irb_cl_panels *panels, irb_error *error) {
    size_t slice_bytes = irb_cl_plane_bytes(&matcher->layout) +
                         IRB_CL_SLICE * (template_bytes(&matcher->layout) + sizeof(irb_tags));
    size_t slices = IRB_TILE_WIDTH / IRB_CL_SLICE;
    while (slices > 1 && slices * slice_bytes > IRB_MIN(matcher->portion, MOST_PLANE_BYTES))
        slices /= 2;
    size_t width = slices * IRB_CL_SLICE, b_count = irb_divide_up(plan->b.count, width);
    /* The other half of the memory is for the workers, the driver and a display. */
    size_t room = matcher->cl.about.memory / 2 / (slices * slice_bytes);
    *panels = (irb_cl_panels){.matcher = matcher,
                              .plan = plan,
                              .width = width,
                              .b_count = b_count,
                              .count = b_count +
                                       (plan->triangle ? 0 : irb_divide_up(plan->a.count, width)),
                              .room = IRB_MAX(room, 2 * (size_t)IRB_DEVICE_WORKERS),
                              .lock = PTHREAD_MUTEX_INITIALIZER};
    panels->panel = calloc(panels->count + 1, sizeof *panels->panel);
    if (!panels->panel) return IRB_OUT_OF_MEMORY(error);
    return irb_cl_matcher_entry(matcher, "slice_templates", &panels->slicer, error);
}

static void unload(irb_cl_panel *panel) {
    irb_cl_release_buffer(panel->templates);
    irb_cl_release_buffer(panel->tags);
    irb_cl_release_buffer(panel->planes);
    *panel = (irb_cl_panel){0};
}

void irb_cl_panels_close(irb_cl_panels *panels) {
    for (size_t i = 0; panels->panel && i < panels->count; i++) unload(&panels->panel[i]);
    free(panels->panel);
    irb_cl_release_kernel(panels->slicer.kernel);
}

/* Joins the rows of a code or mask, without their spare bits, in the order in which they turn.
 * `joined` has room for the template's chunks and one byte more. */
static void join_rows(const irb_plan *plan, const uint8_t *rows, uint8_t *joined, size_t room) {
    size_t angles = plan->shape.angles, row_bytes = irb_divide_up(angles, 8);
    memset(joined, 0, room);
    for (int i = 0, row = 0; i < irb_shape_rows(plan->shape); i++) {
        const uint8_t *from = rows + row * row_bytes;
        uint8_t *to = joined + i * angles / 8;
        int lag = i * angles % 8;
        if (lag == 0) memcpy(to, from, row_bytes);
        for (size_t byte = 0; lag != 0 && byte < row_bytes; byte++) {
            to[byte] |= from[byte] >> lag;
            to[byte + 1] = (uint8_t)(from[byte] << (8 - lag));
        }
        row = plan->rotation == IRB_ROTATE_WHOLE ? irb_plan_next_row(plan, row, 1) : row + 1;
    }
}

/* Lays out members [first, first + count) as first_chunk of match.cl reads them. */
static uint8_t *pack(const irb_cl_panels *panels, const irb_set *set, size_t first, size_t count) {
    const irb_cl_layout *layout = &panels->matcher->layout;
    size_t chunks = layout->chunks, room = chunks * CHUNK_BYTES + 1;
    uint8_t *joined = malloc(2 * room);
    uint8_t *packed =
        joined ? calloc(irb_round_up(count, IRB_CL_SLICE), template_bytes(layout)) : NULL;
    for (size_t i = 0; packed && i < count; i++) {
        join_rows(panels->plan, irb_set_code(set, first + i), joined, room);
        join_rows(panels->plan, irb_set_mask(set, first + i), joined + room, room);
        for (size_t chunk = 0; chunk < chunks; chunk++) {
            size_t place = (i / IRB_CL_SLICE * chunks + chunk) * IRB_CL_SLICE + i % IRB_CL_SLICE;
            uint8_t *to = packed + place * 2 * CHUNK_BYTES;
            memcpy(to, joined + chunk * CHUNK_BYTES, CHUNK_BYTES);
            memcpy(to + CHUNK_BYTES, joined + room + chunk * CHUNK_BYTES, CHUNK_BYTES);
        }
    }
    free(joined);
    return packed;
}

/* There is always one to go: the room is at least what the workers can hold. */
static void evict_stalest(irb_cl_panels *panels) {
    irb_cl_panel *stalest = NULL;
    for (irb_cl_panel *panel = panels->panel; panel < panels->panel + panels->count; panel++)
        if (panel->templates && !panel->users && (!stalest || panel->last_use < stalest->last_use))
            stalest = panel;
    if (stalest) unload(stalest), panels->room++;
}

static irb_status upload(irb_cl_panels *panels, const irb_set *set, size_t first,
                         irb_cl_panel *panel, irb_error *error) {
    const irb_cl_matcher *m = panels->matcher;
    size_t count = IRB_MIN(panels->width, set->count - first);
    if (panels->room == 0) evict_stalest(panels);
    uint8_t *packed = pack(panels, set, first, count);
    if (!packed) return IRB_OUT_OF_MEMORY(error);
    irb_status status =
        irb_cl_buffer(&m->cl, irb_round_up(count, IRB_CL_SLICE) * template_bytes(&m->layout),
                      packed, &panel->templates, error);
    free(packed);
    if (status == IRB_OK)
        status =
            irb_cl_buffer(&m->cl, count * sizeof(irb_tags), set->tags + first, &panel->tags, error);
    if (status == IRB_OK)
        panels->room--;
    else
        unload(panel);
    return status;
}

static irb_status slice(irb_cl_panels *panels, cl_command_queue queue, size_t first,
                        irb_cl_panel *panel, irb_error *error) {
    const irb_cl_matcher *m = panels->matcher;
    size_t count = IRB_MIN(panels->width, panels->plan->b.count - first);
    cl_uint slices = (cl_uint)irb_divide_up(count, IRB_CL_SLICE);
    cl_mem planes;
    IRB_TRY(irb_cl_buffer(&m->cl, slices * irb_cl_plane_bytes(&m->layout), NULL, &planes, error));
    irb_cl_argument arguments[] = {IRB_CL_VALUE(m->layout), IRB_CL_VALUE(slices),
                                   IRB_CL_BUFFER(panel->templates), IRB_CL_BUFFER(planes)};
    size_t items = (size_t)slices * m->layout.positions * (IRB_CL_SLICE / 32);
    size_t group = IRB_MIN(SLICER_GROUP, panels->slicer.group_limit);
    irb_status status =
        irb_cl_launch(queue, panels->slicer.kernel, arguments, IRB_LENGTH(arguments),
                      irb_divide_up(items, group), group, error);
    if (status == IRB_OK)
        panel->planes = planes;
    else
        irb_cl_release_buffer(planes);
    return status;
}

static irb_status hold(irb_cl_panels *panels, const irb_set *set, size_t member,
                       irb_cl_panel **held, irb_error *error) {
    size_t index = member / panels->width;
    bool own_panels = set == &panels->plan->a && !panels->plan->triangle;
    irb_cl_panel *panel = &panels->panel[index + (own_panels ? panels->b_count : 0)];
    if (!panel->templates) IRB_TRY(upload(panels, set, index * panels->width, panel, error));
    panel->users++;
    panel->last_use = ++panels->clock;
    *held = panel;
    return IRB_OK;
}

irb_status irb_cl_panels_hold(irb_cl_panels *panels, cl_command_queue queue, size_t a, size_t b,
                              irb_cl_panel *held[2], irb_error *error) {
    held[0] = held[1] = NULL;
    pthread_mutex_lock(&panels->lock);
    irb_status status = hold(panels, &panels->plan->b, b, &held[1], error);
    if (status == IRB_OK) status = hold(panels, &panels->plan->a, a, &held[0], error);
    if (status == IRB_OK && !held[1]->planes && panels->matcher->layout.shifts > 0)
        status = slice(panels, queue, b - b % panels->width, held[1], error);
    pthread_mutex_unlock(&panels->lock);
    if (status != IRB_OK) irb_cl_panels_release(panels, held);
    return status;
}

void irb_cl_panels_release(irb_cl_panels *panels, irb_cl_panel *held[2]) {
    pthread_mutex_lock(&panels->lock);
    for (int i = 0; i < 2; i++)
        if (held[i]) held[i]->users--;
    pthread_mutex_unlock(&panels->lock);
}
