/* Results for people and scripts: text, JSON and HTML. */
#ifndef IRISBATCH_REPORT_H
#define IRISBATCH_REPORT_H

#include "gallery.h"

#endif
