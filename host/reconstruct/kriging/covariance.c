#include "reconstruct/kriging/covariance.h"

#include <math.h>
#include <string.h>

enum { MOST_REACH = 7, MOST_PASSES = 4, ANGLES_PER_PASS = 32 };

irb_spectral_shape irb_spectral_shape_of(irb_shape shape) {
    /* The transform is quick only for even lengths with small factors. Any other ring is cut open
     * and padded, which loses what its two ends say of each other. */
    int length = shape.angles;
    if (kiss_fftr_next_fast_size_real(length) != length)
        length = kiss_fftr_next_fast_size_real(length + length / 4);
    /* Codes of many rings sample the iris finely, and so are alike over more of them. */
    int reach = IRB_MIN(3 + shape.rings / 8, MOST_REACH);
    return (irb_spectral_shape){.shape = shape,
                                .length = length,
                                .bins = length / 2 + 1,
                                .bank = IRB_MIN(shape.planes, IRB_BANK_PLANES),
                                .reach = IRB_MIN(reach, shape.rings - 1),
                                .width = reach + 1};
}

static size_t fft_bytes(const irb_spectral_shape *spectral) {
    size_t bytes = 0;
    kiss_fftr_alloc(spectral->length, 0, NULL, &bytes);
    return irb_round_up(bytes, IRB_CACHE_LINE);
}

size_t irb_transformer_bytes(const irb_spectral_shape *spectral) {
    size_t spectra = irb_shape_rows(spectral->shape) + 2;
    return 2 * fft_bytes(spectral) +
           irb_round_up(spectra * 2 * spectral->bins * sizeof(float), IRB_CACHE_LINE);
}

irb_transformer irb_transformer_in(const irb_spectral_shape *spectral, void *memory) {
    size_t bytes = fft_bytes(spectral), room[] = {bytes, bytes}, floats = 2 * spectral->bins;
    irb_transformer made = {.spectral = spectral};
    made.forward = kiss_fftr_alloc(spectral->length, 0, memory, &room[0]);
    made.inverse = kiss_fftr_alloc(spectral->length, 1, (char *)memory + bytes, &room[1]);
    made.spectra = (float *)((char *)memory + 2 * bytes);
    made.sum = made.spectra + irb_shape_rows(spectral->shape) * floats;
    made.interleaved = (kiss_fft_cpx *)(made.sum + floats);
    return made;
}

static void transform_rows(const irb_transformer *transformer, const float *values) {
    const irb_spectral_shape *spectral = transformer->spectral;
    int bins = spectral->bins;
    float *spectrum = transformer->spectra;
    for (int row = 0; row < irb_shape_rows(spectral->shape); row++, spectrum += 2 * bins) {
        kiss_fftr(transformer->forward, values + (size_t)row * spectral->length,
                  transformer->interleaved);
        for (int i = 0; i < bins; i++) {
            spectrum[i] = transformer->interleaved[i].r;
            spectrum[bins + i] = transformer->interleaved[i].i;
        }
    }
}

/* The rows that bear on one row: those of its plane's bank, within reach of its ring. */
typedef struct neighbours {
    int first_plane, end_plane, first_ring, end_ring;
} neighbours;

static neighbours neighbours_of(const irb_spectral_shape *spectral, int plane, int ring) {
    int first = plane - plane % spectral->bank;
    return (neighbours){first, IRB_MIN(first + spectral->bank, spectral->shape.planes),
                        IRB_MAX(ring - spectral->reach, 0),
                        IRB_MIN(ring + spectral->reach + 1, spectral->shape.rings)};
}

/* Where a covariance has the spectrum from `plane` to another, `offset` rings further out. */
static size_t spectrum_at(const irb_spectral_shape *spectral, int plane, int other, int offset) {
    size_t pair = (size_t)plane * spectral->bank + other % spectral->bank;
    return (pair * (2 * spectral->reach + 1) + spectral->reach + offset) * 2 * spectral->bins;
}

static const float *row_spectrum(const irb_transformer *transformer, int plane, int ring) {
    const irb_spectral_shape *spectral = transformer->spectral;
    return transformer->spectra +
           ((size_t)plane * spectral->shape.rings + ring) * 2 * spectral->bins;
}

/* sum += a b, or with a `sign` of -1, a times the conjugate of b. */
static inline void add_product(float *restrict sum, const float *restrict a,
                               const float *restrict b, float sign, int bins) {
    for (int i = 0; i < bins; i++) {
        sum[i] += a[i] * b[i] - sign * (a[bins + i] * b[bins + i]);
        sum[bins + i] += a[bins + i] * b[i] + sign * (a[i] * b[bins + i]);
    }
}

void irb_covariance_add(const irb_transformer *transformer, const float *values, float *sums) {
    const irb_spectral_shape *spectral = transformer->spectral;
    transform_rows(transformer, values);
    for (int plane = 0; plane < spectral->shape.planes; plane++)
        for (int ring = 0; ring < spectral->shape.rings; ring++) {
            neighbours near = neighbours_of(spectral, plane, ring);
            for (int p = near.first_plane; p < near.end_plane; p++)
                for (int r = near.first_ring; r < near.end_ring; r++)
                    add_product(sums + spectrum_at(spectral, plane, p, r - ring),
                                row_spectrum(transformer, plane, ring),
                                row_spectrum(transformer, p, r), -1, spectral->bins);
        }
}

/* Leaves one row of the product in `sum`. */
IRB_ALSO_FOR_AVX2 static void multiply_row(const irb_transformer *transformer,
                                           const float *covariance, int plane, int ring) {
    const irb_spectral_shape *spectral = transformer->spectral;
    neighbours near = neighbours_of(spectral, plane, ring);
    memset(transformer->sum, 0, 2 * spectral->bins * sizeof(float));
    for (int p = near.first_plane; p < near.end_plane; p++)
        for (int r = near.first_ring; r < near.end_ring; r++)
            add_product(transformer->sum, covariance + spectrum_at(spectral, plane, p, r - ring),
                        row_spectrum(transformer, p, r), 1, spectral->bins);
}

void irb_covariance_apply(const irb_transformer *transformer, const float *covariance,
                          float *values) {
    const irb_spectral_shape *spectral = transformer->spectral;
    const float *real = transformer->sum, *imaginary = real + spectral->bins;
    transform_rows(transformer, values);
    for (int plane = 0; plane < spectral->shape.planes; plane++)
        for (int ring = 0; ring < spectral->shape.rings; ring++, values += spectral->length) {
            multiply_row(transformer, covariance, plane, ring);
            for (int i = 0; i < spectral->bins; i++)
                transformer->interleaved[i] = (kiss_fft_cpx){real[i], imaginary[i]};
            kiss_fftri(transformer->inverse, transformer->interleaved, values);
        }
}

/* Averages each bin with its neighbours. Beyond either end the real parts (`mirror` 1) come back
 * as they are, and the imaginary parts (-1) negated. */
static void smooth(float *part, int bins, float mirror) {
    float before = mirror * part[1], past_end = mirror * part[bins - 2];
    for (int i = 0; i < bins; i++) {
        float here = part[i];
        part[i] = (before + 2 * here + (i + 1 < bins ? part[i + 1] : past_end)) / 4;
        before = here;
    }
}

/* Bohman's window, from 1 at 0 to 0 at 1. */
static double taper(double x) {
    return (1 - x) * cos(M_PI * x) + sin(M_PI * x) / M_PI;
}

/* Far offsets hold mostly sampling noise, so they are faded out: along the angles by smoothing the
 * spectra, and across the rings by a taper. Both keep the covariance positive semidefinite, as the
 * solver needs. Dividing each offset by its own number of valid pairs would not. */
void irb_covariance_finish(const irb_spectral_shape *spectral, uint64_t bits, float *sums) {
    int bins = spectral->bins, offsets = 2 * spectral->reach + 1;
    int passes = IRB_MIN(irb_divide_up(spectral->length, ANGLES_PER_PASS), MOST_PASSES);
    /* The inverse transform leaves its results `length` times too large. */
    double scale = (double)spectral->shape.planes / bits / spectral->length;
    for (size_t i = 0; i < irb_covariance_spectra(spectral); i++, sums += 2 * bins) {
        int offset = abs((int)(i % offsets) - spectral->reach);
        float weight = scale * taper((double)offset / spectral->width);
        for (int bin = 0; bin < 2 * bins; bin++) sums[bin] *= weight;
        for (int pass = 0; pass < passes; pass++) {
            smooth(sums, bins, 1);
            smooth(sums + bins, bins, -1);
        }
    }
}
