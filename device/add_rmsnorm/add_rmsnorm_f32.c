#define NAME add_rmsnorm_f32
#define ELEMENT float
#include "add_rmsnorm.h"
