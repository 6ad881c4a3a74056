#include "cpu/vector/portable.h"

#include "cpu/match/direct.h"
#include "cpu/match/runs.h"

const irb_cpu_kernel irb_portable_direct = {IRB_PORTABLE, "direct", direct_scratch_bytes,
                                            direct_cycles, direct_run};
const irb_cpu_kernel irb_portable_runs = {IRB_PORTABLE, "runs", runs_scratch_bytes, runs_cycles,
                                          runs_run};
