#define NAME scan_i32
#define ELEMENT uint32_t
#define NUMBER ELEMENT
#define TOTAL ELEMENT
#include "scan.h"
