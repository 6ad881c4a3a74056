#include "import/import.h"
#define irb_foreign_mask_of irb_import_mask_of
