#define NAME elementwise_bf16
#define ELEMENT lk_bf16
#include "elementwise.h"
