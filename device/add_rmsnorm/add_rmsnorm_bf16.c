#define NAME add_rmsnorm_bf16
#define ELEMENT lk_bf16
#include "add_rmsnorm.h"
