#define NAME reduce_i64
#define ELEMENT int64_t
#include "integers.h"
