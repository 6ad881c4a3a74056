/* Streams of random bits. Valid as C11 and as OpenCL C 1.2. The includer defines irb_bits: 32
 * unsigned bits, or a vector of them with a stream in each lane.
 *
 * The generator is Doty-Humphrey's SFC32, which needs only additions and shifts and has no weak
 * bits. Its whole state is keyed by Philox, so it needs no warming up. */
#ifndef IRB_RULES_RANDOM_H
#define IRB_RULES_RANDOM_H

#include "rules/types.h"

typedef struct irb_stream {
    irb_bits a, b, c, counter;
} irb_stream;

IRB_RULE irb_bits stream_next(irb_stream *stream) {
    irb_bits result = stream->a + stream->counter + stream->b;
    stream->counter += 1;
    stream->a = stream->b ^ stream->b >> 9;
    stream->b = stream->c + (stream->c << 3);
    stream->c = (stream->c << 21 | stream->c >> 11) + result;
    return result;
}

#endif
