#ifndef IRB_IO_SCORES_H
#define IRB_IO_SCORES_H

/* A user's text as a CSV field, for the caller to g_free(). It is quoted where it must be, and what
 * a spreadsheet would run as a formula gets an apostrophe in front. */
char *irb_csv_field(const char *text);

#endif
