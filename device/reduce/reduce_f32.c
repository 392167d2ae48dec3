#define NAME reduce_f32
#define ELEMENT float
#include "reduce.h"
