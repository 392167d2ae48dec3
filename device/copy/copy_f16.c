#define NAME copy_f16
#define ELEMENT lk_f16
#include "copy.h"
