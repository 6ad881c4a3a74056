#include "backends/cpu/vector/avx512.h"

#include "backends/cpu/match/runs.h"

const irb_cpu_kernel irb_avx512_runs = {IRB_AVX512, "runs", runs_scratch_bytes, runs_cycles,
                                        runs_run};
