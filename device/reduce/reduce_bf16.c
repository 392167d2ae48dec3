#define NAME reduce_bf16
#define ELEMENT lk_bf16
#include "reduce.h"
