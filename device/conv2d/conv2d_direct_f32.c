#define NAME conv2d_direct_f32
#define ELEMENT float
#include "direct.h"
