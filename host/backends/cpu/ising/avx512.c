#include "backends/cpu/vector/avx512.h"

#include "backends/cpu/ising/sweep.h"

const irb_sweeper irb_sweeper_avx512 = {LANES, sweep};
