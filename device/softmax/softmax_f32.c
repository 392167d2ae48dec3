#define NAME softmax_f32
#define ELEMENT float
#include "softmax.h"
