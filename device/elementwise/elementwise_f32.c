#define NAME elementwise_f32
#define ELEMENT float
#include "elementwise.h"
