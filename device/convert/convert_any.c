#define NAME convert_any
#include "convert.h"
