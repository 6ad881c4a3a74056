/* What the forms of an Ising study share. */
#ifndef IRB_REPORT_ISING_H
#define IRB_REPORT_ISING_H

#include "report/text.h"

/* "1/6" where the fraction is one over a whole number, else "12.5%". */
irb_figure irb_fraction_figure(double fraction);

#endif
