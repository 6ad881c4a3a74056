#include "match/old_names.h"
#include "stats/result.h"
