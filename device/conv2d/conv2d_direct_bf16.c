#define NAME conv2d_direct_bf16
#define ELEMENT lk_bf16
#include "direct.h"
