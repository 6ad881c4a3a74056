#include "backends/opencl/match/panels.h"

#include <string.h>

#include "base/memory.h"
#include "base/util.h"
#include "match/matcher.h"

enum {
    CHUNK_BYTES = IRB_CL_CHUNK_BITS / 8,
    MOST_PANEL_BYTES = 128 << 20, /* keeps the launch that prepares it short */
};

static size_t template_bytes(const irb_cl_layout *layout) {
    return (size_t)layout->copies * layout->chunks * 2 * CHUNK_BYTES;
}

static void unload(irb_cl_panels *panels, irb_cl_panel *panel) {
    panels->room += panel->count > 0;
    irb_cl_release_buffer(panel->templates);
    irb_cl_release_buffer(panel->tags);
    irb_cl_release_buffer(panel->prepared);
    *panel = (irb_cl_panel){0};
}

/* Of the panel that starts at member `first`. */
static size_t templates_in(const irb_cl_panels *panels, const irb_set *set, size_t first) {
    return IRB_MIN(panels->width, set->count - first);
}

irb_status irb_cl_panels_begin(irb_cl_panels *panels, const irb_query *query, irb_error *error) {
    size_t b_count = irb_divide_up(query->b.count, panels->width);
    size_t count = b_count + (query->triangle ? 0 : irb_divide_up(query->a.count, panels->width));
    irb_cl_panel *panel = calloc(count + 1, sizeof *panel);
    if (!panel) return IRB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < panels->count; i++) {
        irb_cl_panel *old = &panels->panel[i];
        if (i < panels->b_count && old->count == templates_in(panels, &query->b, i * panels->width))
            panel[i] = *old;
        else
            unload(panels, old);
    }
    free(panels->panel);
    panels->query = query;
    panels->b_count = b_count;
    panels->count = count;
    panels->panel = panel;
    return IRB_OK;
}

irb_status irb_cl_panels_open(const irb_cl_program *program, const irb_query *query,
                              irb_cl_panels *panels, irb_error *error) {
    size_t slice_bytes =
        program->slice_bytes + IRB_CL_SLICE * (template_bytes(&program->layout) + sizeof(irb_tags));
    size_t slices = IRB_TILE_WIDTH / IRB_CL_SLICE;
    while (slices > 1 && slices * slice_bytes > IRB_MIN(program->portion, MOST_PANEL_BYTES))
        slices /= 2;
    /* The other half of the memory is for the workers, the driver and a display. */
    size_t room = program->cl->about.memory / 2 / (slices * slice_bytes);
    *panels = (irb_cl_panels){.program = program,
                              .width = slices * IRB_CL_SLICE,
                              .room = IRB_MAX(room, 2 * (size_t)IRB_CL_WORKERS),
                              .lock = PTHREAD_MUTEX_INITIALIZER};
    IRB_TRY(irb_cl_panels_begin(panels, query, error));
    const char *name = program->method->kernels[IRB_CL_PREPARE_B];
    return name ? irb_cl_kernel_open(program->cl, program->built, name, &panels->preparer, error)
                : IRB_OK;
}

void irb_cl_panels_close(irb_cl_panels *panels) {
    for (size_t i = 0; i < panels->count; i++) unload(panels, &panels->panel[i]);
    free(panels->panel);
    irb_cl_release_kernel(panels->preparer);
}

/* Joins the rows of a code or mask, without their spare bits, in the order in which they turn.
 * `joined` has room for the template's chunks and one byte more. */
static void join_rows(const irb_query *query, const uint8_t *rows, uint8_t *joined, size_t room) {
    size_t angles = query->shape.angles, row_bytes = irb_divide_up(angles, 8);
    memset(joined, 0, room);
    for (int i = 0, row = 0; i < irb_shape_rows(query->shape); i++) {
        irb_row_append(joined, i * angles, rows + row * row_bytes, row_bytes);
        row = query->rotation == IRB_ROTATE_WHOLE ? irb_query_next_row(query, row, 1) : row + 1;
    }
}

/* Sets the bits of the joined rows that are at high angles. `high` starts as zeros. */
static void mark_high_angles(irb_shape shape, uint8_t *high) {
    for (int bit = 0; bit < irb_shape_bits(shape); bit++)
        high[bit / 8] |= (bit % shape.angles >= shape.angles / 2) << (7 - bit % 8);
}

/* `to` is the place of the first chunk. */
static void store_chunks(const uint8_t *code, const uint8_t *mask, size_t chunks, uint8_t *to) {
    for (size_t chunk = 0; chunk < chunks; chunk++, to += IRB_CL_SLICE * 2 * CHUNK_BYTES) {
        memcpy(to, code + chunk * CHUNK_BYTES, CHUNK_BYTES);
        memcpy(to + CHUNK_BYTES, mask + chunk * CHUNK_BYTES, CHUNK_BYTES);
    }
}

/* Lays out members [first, first + count) as first_chunk of templates.h reads them. */
static uint8_t *pack(const irb_cl_panels *panels, const irb_set *set, size_t first, size_t count) {
    const irb_cl_layout *layout = &panels->program->layout;
    size_t chunks = layout->chunks, room = chunks * CHUNK_BYTES + 1;
    IRB_AUTOFREE uint8_t *code = irb_alloc_zeros(3, room);
    if (!code) return NULL;
    uint8_t *mask = code + room, *high = mask + room;
    if (layout->copies > 1) mark_high_angles(panels->query->shape, high);
    uint8_t *packed = calloc(irb_round_up(count, IRB_CL_SLICE), template_bytes(layout));
    for (size_t i = 0; packed && i < count; i++) {
        join_rows(panels->query, irb_set_code(set, first + i), code, room);
        join_rows(panels->query, irb_set_mask(set, first + i), mask, room);
        for (int copy = 0; copy < layout->copies; copy++) {
            for (size_t byte = 0; copy > 0 && byte < room; byte++) mask[byte] &= high[byte];
            size_t slice_copy = i / IRB_CL_SLICE * layout->copies + copy;
            size_t place = slice_copy * chunks * IRB_CL_SLICE + i % IRB_CL_SLICE;
            store_chunks(code, mask, chunks, packed + place * 2 * CHUNK_BYTES);
        }
    }
    return packed;
}

/* There is always one to go: the room is at least what the workers can hold. */
static void evict_stalest(irb_cl_panels *panels) {
    irb_cl_panel *stalest = NULL;
    for (irb_cl_panel *panel = panels->panel; panel < panels->panel + panels->count; panel++)
        if (panel->templates && !panel->users && (!stalest || panel->last_use < stalest->last_use))
            stalest = panel;
    if (stalest) unload(panels, stalest);
}

static irb_status upload(irb_cl_panels *panels, const irb_set *set, size_t first,
                         irb_cl_panel *panel, irb_error *error) {
    const irb_cl_program *p = panels->program;
    size_t count = templates_in(panels, set, first);
    if (panels->room == 0) evict_stalest(panels);
    uint8_t *packed = pack(panels, set, first, count);
    if (!packed) return IRB_OUT_OF_MEMORY(error);
    panel->count = count;
    panels->room--;
    irb_status status =
        irb_cl_buffer(p->cl, irb_round_up(count, IRB_CL_SLICE) * template_bytes(&p->layout), packed,
                      &panel->templates, error);
    free(packed);
    if (status == IRB_OK)
        status =
            irb_cl_buffer(p->cl, count * sizeof(irb_tags), set->tags + first, &panel->tags, error);
    if (status != IRB_OK) unload(panels, panel);
    return status;
}

/* This waits, since the other worker's queue may be the next to use the panel. */
static irb_status prepare(irb_cl_panels *panels, irb_cl_queue *queue, irb_cl_panel *panel,
                          irb_error *error) {
    const irb_cl_program *p = panels->program;
    cl_uint slices = (cl_uint)irb_divide_up(panel->count, IRB_CL_SLICE);
    cl_mem prepared;
    IRB_TRY(irb_cl_buffer(p->cl, slices * p->slice_bytes, NULL, &prepared, error));
    irb_cl_argument arguments[] = {IRB_CL_VALUE(p->layout), IRB_CL_VALUE(slices),
                                   IRB_CL_BUFFER(panel->templates), IRB_CL_BUFFER(prepared)};
    irb_status status = irb_cl_launch(queue, panels->preparer, arguments, IRB_LENGTH(arguments),
                                      slices * p->slice_items, 0, error);
    if (status == IRB_OK) status = irb_cl_wait(queue, error);
    if (status == IRB_OK)
        panel->prepared = prepared;
    else
        irb_cl_release_buffer(prepared);
    return status;
}

static irb_status hold(irb_cl_panels *panels, const irb_set *set, size_t member,
                       irb_cl_panel **held, irb_error *error) {
    size_t index = member / panels->width;
    bool own_panels = set == &panels->query->a && !panels->query->triangle;
    irb_cl_panel *panel = &panels->panel[index + (own_panels ? panels->b_count : 0)];
    if (!panel->templates) IRB_TRY(upload(panels, set, index * panels->width, panel, error));
    panel->users++;
    panel->last_use = ++panels->clock;
    *held = panel;
    return IRB_OK;
}

irb_status irb_cl_panels_hold(irb_cl_panels *panels, irb_cl_queue *queue, size_t a, size_t b,
                              irb_cl_panel **a_panel, irb_cl_panel **b_panel, irb_error *error) {
    *a_panel = *b_panel = NULL;
    pthread_mutex_lock(&panels->lock);
    irb_status status = hold(panels, &panels->query->b, b, b_panel, error);
    if (status == IRB_OK) status = hold(panels, &panels->query->a, a, a_panel, error);
    if (status == IRB_OK && !(*b_panel)->prepared && panels->program->slice_items)
        status = prepare(panels, queue, *b_panel, error);
    pthread_mutex_unlock(&panels->lock);
    if (status != IRB_OK) irb_cl_panels_release(panels, *a_panel, *b_panel);
    return status;
}

void irb_cl_panels_release(irb_cl_panels *panels, irb_cl_panel *a_panel, irb_cl_panel *b_panel) {
    pthread_mutex_lock(&panels->lock);
    if (a_panel) a_panel->users--;
    if (b_panel) b_panel->users--;
    pthread_mutex_unlock(&panels->lock);
}
