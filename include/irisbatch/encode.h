/* Iris codes from normalised textures. */
#ifndef IRISBATCH_ENCODE_H
#define IRISBATCH_ENCODE_H

#include "gallery.h"

#endif
