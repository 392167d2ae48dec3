#define NAME softmax_bf16
#define ELEMENT lk_bf16
#include "softmax.h"
