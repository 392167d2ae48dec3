#define NAME reduce_i64
#define ELEMENT uint64_t
#define NUMBER ELEMENT
#define TOTAL ELEMENT
#define ORDERED int64_t
#include "reduce.h"
