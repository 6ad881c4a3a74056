/* irisbatch: exact all-pairs statistics, comparators and reconstruction for iris codes.
 *
 * The library never prints or exits. A call that can fail returns an irb_status and, unless its
 * `error` argument is NULL, explains the failure there. Objects that are only read may be shared
 * between threads. Every *_free function accepts NULL. */
#ifndef IRISBATCH_H
#define IRISBATCH_H

#include "irisbatch/base.h"
#include "irisbatch/bindings.h"
#include "irisbatch/devices.h"
#include "irisbatch/encode.h"
#include "irisbatch/evaluate.h"
#include "irisbatch/files.h"
#include "irisbatch/gallery.h"
#include "irisbatch/html.h"
#include "irisbatch/index.h"
#include "irisbatch/ising.h"
#include "irisbatch/match.h"
#include "irisbatch/model.h"
#include "irisbatch/outputs.h"
#include "irisbatch/pairs.h"
#include "irisbatch/parts.h"
#include "irisbatch/render.h"
#include "irisbatch/report.h"
#include "irisbatch/request.h"
#include "irisbatch/studies.h"
#include "irisbatch/synth.h"
#include "irisbatch/team.h"

#endif
