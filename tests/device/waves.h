#include "arguments.h"

/* Each kernel writes rows of one result per thread. */
enum { THREADS = 256, ROWS = 24 };
