#define NAME copy_f32
#define ELEMENT float
#include "copy.h"
