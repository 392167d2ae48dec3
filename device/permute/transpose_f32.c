#define NAME transpose_f32
#define ELEMENT float
#include "transpose.h"
