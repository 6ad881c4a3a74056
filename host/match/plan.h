#include "match/old_names.h"
