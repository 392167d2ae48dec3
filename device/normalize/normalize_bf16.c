#define NAME normalize_bf16
#define ELEMENT lk_bf16
#include "normalize.h"
