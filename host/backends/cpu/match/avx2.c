#include "backends/cpu/vector/avx2.h"

#include "backends/cpu/match/direct.h"
#include "backends/cpu/match/runs.h"

const irb_cpu_kernel irb_avx2_direct = {IRB_AVX2, "direct", direct_scratch_bytes, direct_cycles,
                                        direct_run};
const irb_cpu_kernel irb_avx2_runs = {IRB_AVX2, "runs", runs_scratch_bytes, runs_cycles, runs_run};
