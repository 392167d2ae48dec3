#define NAME conv2d_direct_f16
#define ELEMENT lk_f16
#include "direct.h"
