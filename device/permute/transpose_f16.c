#define NAME transpose_f16
#define ELEMENT lk_f16
#include "transpose.h"
