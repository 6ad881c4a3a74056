#include "backends/cpu/vector/avx2.h"

#include "backends/cpu/ising/sweep.h"

const irb_sweeper irb_sweeper_avx2 = {LANES, sweep};
