#include "eyes/filters.h"

#include <math.h>
#include <string.h>

enum { ANGLES = IRB_TEXTURE_ANGLES, HALF_TURN = ANGLES / 2 };

/* Masek, "Recognition of human iris patterns for biometric identification", 2003. */

static const double bandwidth = 0.5; /* sigma / f */

void irb_log_gabor_design(irb_log_gabor *filter, double wavelength) {
    double gain[HALF_TURN + 1], cosine[ANGLES];
    for (int i = 0; i < ANGLES; i++) cosine[i] = cos(2 * M_PI * i / ANGLES);
    for (int cycles = 1; cycles <= HALF_TURN; cycles++) {
        double z = log(cycles * wavelength / ANGLES) / log(bandwidth);
        gain[cycles] = exp(-z * z / 2) / ANGLES;
    }
    for (int lag = 0; lag <= HALF_TURN; lag++) {
        double real = 0, imaginary = 0;
        for (int cycles = 1; cycles <= HALF_TURN; cycles++) {
            real += gain[cycles] * cosine[cycles * lag % ANGLES];
            imaginary += gain[cycles] * cosine[(cycles * lag + 3 * ANGLES / 4) % ANGLES];
        }
        /* Lags are applied in pairs, ahead and behind, and these two are their own partners. */
        double share = lag == 0 || lag == HALF_TURN ? 0.5 : 1;
        filter->real[lag] = share * real;
        filter->imaginary[lag] = share * imaginary;
    }
}

void irb_log_gabor_signs(const irb_log_gabor *filter, const float *signal, irb_signal_bits bits) {
    float turns[3][ANGLES], real[ANGLES] = {0}, imaginary[ANGLES] = {0};
    for (int turn = 0; turn < 3; turn++) memcpy(turns[turn], signal, sizeof turns[turn]);
    const float *middle = (const float *)turns + ANGLES;
    for (int lag = 0; lag <= HALF_TURN; lag++)
        for (int i = 0; i < ANGLES; i++) {
            real[i] += filter->real[lag] * (middle[i - lag] + middle[i + lag]);
            imaginary[i] += filter->imaginary[lag] * (middle[i - lag] - middle[i + lag]);
        }
    for (int i = 0; i < ANGLES; i++) {
        bits[0][i] = real[i] > 0;
        bits[1][i] = imaginary[i] > 0;
    }
}

/* Ma, Tan, Wang and Zhang, "Efficient iris recognition by characterizing key local variations",
 * 2004. The scales and threshold are chosen to make runs about as long as those of USIT's `qsw`. */

enum { FINER_LEVEL = 3 };               /* scales 2^3 and 2^4 */
static const float least_swing = 0.75f; /* between marked extrema, in mean absolute responses */

static float around(const float *signal, int angle) {
    return signal[angle & (ANGLES - 1)];
}

/* One step of Mallat and Zhong's transform: the quadratic spline's filters, `gap` angles a tap. */
static void wavelet_step(float *smooth, int gap, float *detail) {
    float next[ANGLES];
    for (int i = 0, at = -gap / 2; i < ANGLES; i++, at++) {
        float before = around(smooth, at), after = around(smooth, at + gap);
        detail[i] = after - before;
        next[i] =
            (3 * (before + after) + around(smooth, at - gap) + around(smooth, at + 2 * gap)) / 8;
    }
    memcpy(smooth, next, sizeof next);
}

static float mean_size(const float *detail, const uint8_t *valid) {
    double sum = 0, count = 0;
    for (int i = 0; i < ANGLES; i++) {
        sum += valid[i] * fabsf(detail[i]);
        count += valid[i];
    }
    return count ? sum / count : 0;
}

/* An extremum is marked once the signal has come back from it by more than `swing`, so maxima and
 * minima alternate. The walk starts at the highest point, which is marked wherever it lies: any
 * fixed start would make the bits depend on the tilt. */
static void flip_at_extrema(const float *detail, float swing, uint8_t *bits) {
    int start = 0;
    for (int i = 1; i < ANGLES; i++)
        if (detail[i] > detail[start]) start = i;

    bool rising = false;
    int written = start, extreme = start;
    for (int i = start + 1; i <= start + ANGLES; i++) {
        float beyond = (around(detail, i) - around(detail, extreme)) * (rising ? 1 : -1);
        if (beyond < -swing) {
            while (written < extreme) bits[written++ % ANGLES] = rising;
            rising = !rising;
        }
        if (beyond > 0 || beyond < -swing) extreme = i;
    }
    while (written < start + ANGLES) bits[written++ % ANGLES] = rising;
}

void irb_wavelet_extrema(const float *signal, const uint8_t *valid, irb_signal_bits bits) {
    float smooth[ANGLES], detail[ANGLES];
    memcpy(smooth, signal, sizeof smooth);
    for (int level = 1; level <= FINER_LEVEL + 1; level++) {
        wavelet_step(smooth, 1 << (level - 1), detail);
        if (level >= FINER_LEVEL)
            flip_at_extrema(detail, least_swing * mean_size(detail, valid),
                            bits[level - FINER_LEVEL]);
    }
}
