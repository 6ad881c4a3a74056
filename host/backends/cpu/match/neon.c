#include "backends/cpu/vector/neon.h"

#include "backends/cpu/match/direct.h"
#include "backends/cpu/match/runs.h"

const irb_cpu_kernel irb_neon_direct = {IRB_NEON, "direct", direct_scratch_bytes, direct_cycles,
                                        direct_run};
const irb_cpu_kernel irb_neon_runs = {IRB_NEON, "runs", runs_scratch_bytes, runs_cycles, runs_run};
