/* Seeded Ising reconstruction and its studies. */
#ifndef IRISBATCH_ISING_H
#define IRISBATCH_ISING_H

#include "gallery.h"

#endif
