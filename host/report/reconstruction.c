#include "report/reconstruction.h"

#include <inttypes.h>
#include <string.h>

#include "base/parallel.h"
#include "import/gallery_file.h"
#include "import/output_kind.h"

/* A zip file is written one array after another, so these wait on disk until the last batch. */
enum { CODES, SEEDS, PROBABILITY, SPOOLS };

struct irb_ising_writer {
    const irb_ising_job *job;
    irb_outputs outputs;
    irb_new_folders folders;
    bool *pictured; /* for each template; NULL to draw all */
    FILE *spools[SPOOLS];
    const irb_ising_batch *batch; /* the one in hand */
};

static irb_status choose_pictured(irb_ising_writer *writer, irb_error *error) {
    const irb_outputs *outputs = &writer->outputs;
    const irb_gallery *gallery = writer->job->plan.gallery;
    if (!outputs->pictures)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "--picture-of needs --pictures");
    writer->pictured = g_new0(bool, gallery->count);
    for (size_t chosen = 0; chosen < outputs->pictured_count; chosen++) {
        irb_name_buffer buffer;
        bool found = false;
        for (size_t i = 0; i < gallery->count; i++)
            if (g_str_equal(irb_gallery_name(gallery, i, &buffer), outputs->pictured[chosen]))
                found = writer->pictured[i] = true;
        if (!found)
            return IRB_FAIL(error, IRB_ERROR_USAGE,
                            "--picture-of: no template is named '%s'; the first is '%s'",
                            outputs->pictured[chosen], irb_gallery_name(gallery, 0, &buffer));
    }
    return IRB_OK;
}

irb_status irb_ising_writer_create(const irb_ising_job *job, const irb_outputs *outputs,
                                   irb_ising_writer **made, irb_error *error) {
    irb_ising_writer *writer = *made = g_new0(irb_ising_writer, 1);
    writer->job = job;
    if (outputs) writer->outputs = *outputs;
    const irb_outputs *to = &writer->outputs;
    uint64_t items = irb_ising_plan_items(&job->plan);
    if (to->gallery && items > IRB_MAX_TEMPLATES)
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "%" PRIu64 " reconstructions are past a gallery's limit of %d; "
                        "use fewer --repeats",
                        items, IRB_MAX_TEMPLATES);
    if (to->pictured_count) IRB_TRY(choose_pictured(writer, error));
    if (to->pictures)
        IRB_TRY(irb_new_folders_add(&writer->folders, to->pictures, IRB_PRIVATE, error));
    if (!to->gallery) return IRB_OK;
    IRB_TRY(irb_output_check_kind(to->gallery, IRB_OUTPUT_GALLERY, error));
    for (int i = 0; i < (job->plan.marginals ? SPOOLS : PROBABILITY); i++)
        IRB_TRY(irb_output_spool(to->gallery, &writer->spools[i], error));
    return IRB_OK;
}

void irb_ising_writer_free(irb_ising_writer *writer) {
    if (!writer) return;
    for (int i = 0; i < SPOOLS; i++)
        if (writer->spools[i]) fclose(writer->spools[i]);
    irb_new_folders_clear(&writer->folders);
    g_free(writer->pictured);
    g_free(writer);
}

static irb_status draw(void *context, size_t index, int thread, irb_error *error) {
    (void)thread;
    const irb_ising_writer *writer = context;
    const irb_ising_plan *plan = &writer->job->plan;
    size_t original = irb_ising_template(plan, writer->batch->first + index);
    if (writer->pictured && !writer->pictured[original]) return IRB_OK;
    return irb_picture_save(plan, writer->batch, index, writer->outputs.pictures, error);
}

irb_status irb_ising_writer_add(irb_ising_writer *writer, const irb_ising_batch *batch,
                                irb_error *error) {
    const irb_ising_job *job = writer->job;
    writer->batch = batch;
    const irb_outputs *to = &writer->outputs;
    const struct {
        const void *items;
        size_t item_bytes;
        void *memory;
        FILE *spool;
    } arrays[] = {{batch->codes, batch->item_bytes, to->codes, writer->spools[CODES]},
                  {batch->seeds, batch->item_bytes, to->seeds, writer->spools[SEEDS]},
                  {batch->starts, batch->item_bytes, to->starts, NULL},
                  {batch->probability, irb_shape_bits(job->plan.settings.shape) * sizeof(float),
                   to->probability, writer->spools[PROBABILITY]}};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays) && arrays[i].items; i++) {
        size_t offset = batch->first * arrays[i].item_bytes,
               size = batch->count * arrays[i].item_bytes;
        if (arrays[i].memory) memcpy((char *)arrays[i].memory + offset, arrays[i].items, size);
        FILE *spool = arrays[i].spool;
        if (spool && (fwrite(arrays[i].items, 1, size, spool) != size || fflush(spool) != 0))
            return IRB_WRITE_FAILED(error, to->gallery);
    }
    if (!to->pictures) return IRB_OK;
    return irb_parallel_for(batch->count, job->threads, draw, writer, &job->observer, error);
}

/* Each reconstruction carries its original's mask. */
static irb_status fill_masks(void *context, uint64_t offset, void *bytes, size_t size,
                             irb_error *error) {
    (void)error;
    const irb_ising_plan *plan = context;
    size_t item_bytes = plan->gallery->template_bytes;
    for (size_t done = 0, length; done < size; done += length, offset += length) {
        size_t original = irb_ising_template(plan, offset / item_bytes), from = offset % item_bytes;
        length = MIN(item_bytes - from, size - done);
        memcpy((uint8_t *)bytes + done, irb_gallery_mask(plan->gallery, original) + from, length);
    }
    return IRB_OK;
}

irb_status irb_ising_gallery(const irb_gallery *originals, int repeats, const uint8_t *codes,
                             irb_gallery **gallery, irb_error *error) {
    size_t count = originals->count * repeats, bytes = originals->template_bytes;
    IRB_TRY(irb_gallery_check_size(originals->shape, count, error));
    g_autofree size_t *indices = g_try_malloc_n(count, sizeof *indices);
    if (!indices) return IRB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < count; i++) indices[i] = i / repeats;
    IRB_TRY(irb_gallery_select(originals, indices, count, gallery, error));

    g_autoptr(GString) name = g_string_new(NULL);
    irb_status status = IRB_OK;
    for (size_t i = 0; i < count && status == IRB_OK; i++) {
        memcpy(irb_gallery_code(*gallery, i), codes + i * bytes, bytes);
        status = irb_gallery_set_text(*gallery, IRB_NAME, i,
                                      irb_repeat_name(originals, repeats, i, name), error);
    }
    if (status != IRB_OK) g_clear_pointer(gallery, irb_gallery_free);
    return status;
}

irb_status irb_ising_writer_finish(irb_ising_writer *writer, irb_error *error) {
    const irb_ising_plan *plan = &writer->job->plan;
    uint64_t items = irb_ising_plan_items(plan);
    if (!writer->outputs.gallery) return IRB_OK;

    irb_shape shape = plan->settings.shape;
    irb_packed_gallery packed = {
        .originals = plan->gallery,
        .repeats = plan->settings.repeats,
        .codes = {.spool = writer->spools[CODES]},
        .masks = {.fill = fill_masks, .context = (void *)plan},
        .extras = {{"seeds", irb_packed_type(shape, items), {.spool = writer->spools[SEEDS]}}}};
    if (plan->marginals)
        packed.extras[1] = (irb_npz_entry){
            "probability",
            IRB_NPY_TYPE('f', sizeof(float), items, shape.planes, shape.rings, shape.angles),
            {.spool = writer->spools[PROBABILITY]}};
    return irb_packed_gallery_save(&packed, writer->outputs.gallery, error);
}
