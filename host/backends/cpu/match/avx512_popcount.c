#include "backends/cpu/vector/avx512.h"

#include "backends/cpu/match/direct.h"

const irb_cpu_kernel irb_avx512_direct = {IRB_AVX512, "direct", direct_scratch_bytes, direct_cycles,
                                          direct_run};
