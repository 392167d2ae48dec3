#define NAME softmax_f16
#define ELEMENT lk_f16
#include "softmax.h"
