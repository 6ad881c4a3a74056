/* Streams of random bits. Valid as C11 and as OpenCL C 1.2. The includer defines irb_bits: 32
 * unsigned bits, or a vector of them with a stream in each lane.
 *
 * The generator is Doty-Humphrey's SFC32, which needs only additions and shifts and has no weak
 * bits. Its state is keyed by Philox, so it needs no warming up. */
#ifndef IRB_RULES_RANDOM_H
#define IRB_RULES_RANDOM_H

#include "rules/types.h"

typedef struct irb_stream {
    irb_bits a, b, c;
} irb_stream;

IRB_RULE irb_bits bits_rotate(irb_bits bits, unsigned left) {
#ifdef __OPENCL_C_VERSION__
    return rotate(bits, left); /* Oclgrind cannot run what LLVM makes of the line below */
#else
    return bits << left | bits >> (32 - left);
#endif
}

/* `step` counts the stream's draws, which rules out short cycles. The caller keeps it, because all
 * the streams of a sweep can share one. */
IRB_RULE irb_bits stream_next(irb_stream *stream, irb_bits step) {
    irb_bits result = stream->a + step + stream->b;
    stream->a = stream->b ^ stream->b >> 9;
    stream->b = stream->c + (stream->c << 3);
    stream->c = bits_rotate(stream->c, 21) + result;
    return result;
}

#endif
