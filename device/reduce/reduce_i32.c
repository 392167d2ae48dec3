#define NAME reduce_i32
#define ELEMENT int32_t
#include "integers.h"
