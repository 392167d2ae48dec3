#define NAME normalize_f16_mixed
#define ELEMENT lk_f16
#define WEIGHT float
#include "normalize.h"
