#include "import/bit_checks.h"
#define irb_gallery_check_plausible(gallery, from_tool, error) irb_gallery_check_masks(gallery, error)
