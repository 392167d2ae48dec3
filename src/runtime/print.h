/* Turns the records of LK_PRINTF into text. */
#ifndef RUNTIME_PRINT_H
#define RUNTIME_PRINT_H

#include <lanekit/target/print_log.h>

#include <stdio.h>

/* Stops at a record that is damaged, as a kernel's wild write can leave one. */
void lki_print_records(FILE *to, const uint64_t *words, size_t bytes);
/* Prints a format and its arguments as HIP's printf sends them, with the strings among the values.
 */
void lki_print_message(FILE *to, const uint64_t *words, size_t count);
/* Prints a kernel's log to standard output, and says on standard error what did not fit in it. */
void lki_print_log_of(const char *kernel, const lki_log *log);

#endif
