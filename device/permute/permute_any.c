#define NAME permute_any
#include "permute.h"
