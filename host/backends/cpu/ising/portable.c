#include "backends/cpu/vector/portable.h"

#include "backends/cpu/ising/sweep.h"

const irb_sweeper irb_sweeper_portable = {LANES, sweep};
