#include "backends/cpu/vector/neon.h"

#include "backends/cpu/ising/sweep.h"

const irb_sweeper irb_sweeper_neon = {LANES, sweep};
