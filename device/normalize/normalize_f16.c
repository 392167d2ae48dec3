#define NAME normalize_f16
#define ELEMENT lk_f16
#include "normalize.h"
