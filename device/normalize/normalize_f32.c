#define NAME normalize_f32
#define ELEMENT float
#include "normalize.h"
