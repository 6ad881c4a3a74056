/* From one circular signal to two rows of bits. Every angle is computed by the same operations in
 * the same order, which an FFT would not do, so turning a signal turns its bits exactly. */
#ifndef IRB_EYES_FILTERS_H
#define IRB_EYES_FILTERS_H

#include "eyes/texture.h"

typedef uint8_t irb_signal_bits[2][IRB_TEXTURE_ANGLES];

/* A log-Gabor filter's impulse response at lags from 0. Its real part is even, and its imaginary
 * part odd. */
typedef struct irb_log_gabor {
    float real[IRB_TEXTURE_ANGLES / 2 + 1], imaginary[IRB_TEXTURE_ANGLES / 2 + 1];
} irb_log_gabor;

void irb_log_gabor_design(irb_log_gabor *filter, double wavelength);

/* Whether the response's real and imaginary parts are positive. */
void irb_log_gabor_signs(const irb_log_gabor *filter, const float *signal, irb_signal_bits bits);

/* At each of two scales of a dyadic wavelet transform, 1 from each marked minimum up to the next
 * marked maximum. `valid` says which angles set the threshold for marking. */
void irb_wavelet_extrema(const float *signal, const uint8_t *valid, irb_signal_bits bits);

#endif
