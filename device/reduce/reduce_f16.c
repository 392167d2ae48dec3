#define NAME reduce_f16
#define ELEMENT lk_f16
#include "reduce.h"
