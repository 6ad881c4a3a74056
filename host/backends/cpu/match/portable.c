#include "backends/cpu/vector/portable.h"

#include "backends/cpu/match/direct.h"
#include "backends/cpu/match/runs.h"

const irb_cpu_kernel irb_portable_direct = {IRB_PORTABLE, "direct", direct_scratch_bytes,
                                            direct_cycles, direct_run};
const irb_cpu_kernel irb_portable_runs = {IRB_PORTABLE, "runs", runs_scratch_bytes, runs_cycles,
                                          runs_run};
