#define NAME normalize_bf16_mixed
#define ELEMENT lk_bf16
#define WEIGHT float
#include "normalize.h"
