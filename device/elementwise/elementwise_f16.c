#define NAME elementwise_f16
#define ELEMENT lk_f16
#include "elementwise.h"
