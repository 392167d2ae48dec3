#define NAME add_rmsnorm_f16
#define ELEMENT lk_f16
#include "add_rmsnorm.h"
