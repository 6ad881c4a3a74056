/* The encoders. Each averages bands of rows into circular signals, one a ring, and filters them. */
#include "eyes/encode.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/util.h"
#include "device/device.h"
#include "eyes/filters.h"
#include "gallery/gallery.h"

enum {
    ANGLES = IRB_TEXTURE_ANGLES,
    MAX_BITS = 2 * 10 * ANGLES,
    BATCH_PER_THREAD = 64, /* textures between reports of progress */
};

struct irb_encoder {
    const char *name;
    irb_shape shape;
    int band_rows;     /* bands start at the pupil; the outer rows are mostly eyelid */
    double wavelength; /* of the log-Gabor filter, or 0 for the wavelet's extrema */
};

static const irb_encoder encoders[] = {
    {"masek", {2, 10, 512}, 5, 24},
    {"ma", {2, 10, 512}, 5, 0},
    {"ising", {2, 8, 128}, 7, 38},
};

const char *irb_encoder_name(int index) {
    return index >= 0 && (size_t)index < IRB_LENGTH(encoders) ? encoders[index].name : NULL;
}

irb_status irb_encoder_find(const char *name, const irb_encoder **encoder, irb_error *error) {
    for (*encoder = encoders; name && *encoder < encoders + IRB_LENGTH(encoders); ++*encoder)
        if (strcmp(name, (*encoder)->name) == 0) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_USAGE, "unknown encoder '%s'; use masek, ma or ising",
                    name ? name : "");
}

irb_shape irb_encoder_shape(const irb_encoder *encoder) {
    return encoder->shape;
}

/* An angle is valid where most of the band's rows are. A band without any detail is masked whole,
 * or two blank images would be a perfect match. */
static void average_band(const irb_texture *texture, int first, int rows, float *signal,
                         uint8_t *valid) {
    uint8_t valid_rows[ANGLES] = {0};
    memset(signal, 0, ANGLES * sizeof *signal);
    for (int row = first; row < first + rows; row++)
        for (int i = 0; i < ANGLES; i++) {
            signal[i] += texture->contrast[row][i] / rows;
            valid_rows[i] += texture->valid[row][i];
        }
    bool detailed = false;
    for (int i = 0; i < ANGLES; i++) detailed |= signal[i] != 0;
    for (int i = 0; i < ANGLES; i++) valid[i] = detailed && 2 * valid_rows[i] > rows;
}

typedef struct job {
    const irb_encoder *encoder;
    irb_log_gabor filter;
    irb_texture_source *source;
    const void *context;
    irb_gallery *gallery;
} job;

static void encode_texture(const job *work, const irb_texture *texture, size_t index) {
    const irb_encoder *encoder = work->encoder;
    irb_shape shape = encoder->shape;
    int stride = ANGLES / shape.angles;
    uint8_t code[MAX_BITS], mask[MAX_BITS];
    for (int ring = 0; ring < shape.rings; ring++) {
        float signal[ANGLES];
        uint8_t valid[ANGLES];
        irb_signal_bits bits;
        average_band(texture, ring * encoder->band_rows, encoder->band_rows, signal, valid);
        if (encoder->wavelength)
            irb_log_gabor_signs(&work->filter, signal, bits);
        else
            irb_wavelet_extrema(signal, valid, bits);

        for (int plane = 0; plane < shape.planes; plane++)
            for (int i = 0, at = (plane * shape.rings + ring) * shape.angles; i < shape.angles;
                 i++) {
                code[at + i] = bits[plane][i * stride];
                mask[at + i] = valid[i * stride];
            }
    }
    irb_gallery_set_bits(work->gallery, index, code, mask);
}

static irb_status encode_one(const job *work, size_t index, irb_error *error) {
    irb_texture *texture = malloc(sizeof *texture); /* too large for a thread's stack */
    if (!texture) return IRB_OUT_OF_MEMORY(error);
    irb_status status = work->source(work->context, index, texture, error);
    if (status == IRB_OK) encode_texture(work, texture, index);
    free(texture);
    return status;
}

static irb_status encode_batch(const job *work, size_t first, size_t end, int threads,
                               irb_error *error) {
    irb_status status = IRB_OK;
    size_t first_failure = end;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (size_t i = first; i < end; i++) {
        irb_error why;
        irb_status outcome = encode_one(work, i, &why);
        if (outcome == IRB_OK) continue;
#pragma omp critical(irb_encode_failure)
        if (i < first_failure) {
            first_failure = i;
            status = IRB_FAIL(error, outcome, "%s", why.message);
        }
    }
    return status;
}

irb_status irb_encode_all(const irb_encoder *encoder, irb_texture_source *source,
                          const void *context, const irb_run_options *run, irb_gallery *gallery,
                          irb_error *error) {
    job work = {.encoder = encoder, .source = source, .context = context, .gallery = gallery};
    if (encoder->wavelength) irb_log_gabor_design(&work.filter, encoder->wavelength);
    char origin[64];
    snprintf(origin, sizeof origin, "encoder %s", encoder->name);
    IRB_TRY(irb_gallery_set_origin(gallery, origin, error));
    int threads = irb_thread_count(run);
    for (size_t first = 0, end; first < gallery->count; first = end) {
        end = IRB_MIN(first + (size_t)threads * BATCH_PER_THREAD, gallery->count);
        IRB_TRY(encode_batch(&work, first, end, threads, error));
        IRB_TRY(irb_progress(&run->observer, end, gallery->count, error));
    }
    return IRB_OK;
}

static irb_status texture_in_memory(const void *context, size_t index, irb_texture *texture,
                                    irb_error *error) {
    const irb_textures *all = context;
    size_t start = index * all->height * all->width;
    return irb_texture_prepare(all->pixels + start, all->masks ? all->masks + start : NULL,
                               all->height, all->width, texture, error);
}

irb_status irb_encode(const irb_textures *textures, const char *encoder, const irb_run_options *run,
                      irb_gallery **gallery, irb_error *error) {
    *gallery = NULL;
    const irb_encoder *found;
    IRB_TRY(irb_encoder_find(encoder, &found, error));
    IRB_TRY(irb_gallery_create(found->shape, textures->count, gallery, error));
    irb_status status = irb_encode_all(found, texture_in_memory, textures, irb_run_or_default(run),
                                       *gallery, error);
    if (status != IRB_OK) {
        irb_gallery_free(*gallery);
        *gallery = NULL;
    }
    return status;
}
