/* How the host lays templates out for the matching kernels. */
#ifndef IRB_MATCH_TEMPLATES_H
#define IRB_MATCH_TEMPLATES_H

#include "match/batch.h"

enum { ONE, ZERO, VALID }; /* the planes */

/* Where B's halves are counted apart, a template has a second copy with its lower angles masked. */
#ifndef COPIES
#define COPIES 1
#endif

/* Templates are [slice][copy][chunk][template of the slice], so a template's chunks lie a slice
 * apart. A chunk is 8 bytes of code and then 8 of mask. */
IRB_RULE const __global uint4 *first_chunk(const __global uint4 *templates, irb_cl_layout layout,
                                           uint index) {
    return templates +
           (index / IRB_CL_SLICE * COPIES * layout.chunks * IRB_CL_SLICE + index % IRB_CL_SLICE);
}

IRB_RULE const __global uint4 *first_chunk_of_copy(const __global uint4 *templates,
                                                   irb_cl_layout layout, uint index, uint copy) {
    return first_chunk(templates, layout, index) + copy * layout.chunks * IRB_CL_SLICE;
}

/* The byte of code and the byte of mask that hold a bit. The first bit of a byte is its highest. */
IRB_RULE uint2 bytes_at(const __global uint4 *chunks, uint bit) {
    const __global uchar *byte =
        (const __global uchar *)(chunks + bit / IRB_CL_CHUNK_BITS * IRB_CL_SLICE) + bit / 8 % 8;
    return (uint2)(byte[0], byte[8]);
}

#endif
