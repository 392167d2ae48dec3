#define NAME reduce_i32
#define ELEMENT uint32_t
#define NUMBER ELEMENT
#define TOTAL ELEMENT
#define ORDERED int32_t
#include "reduce.h"
