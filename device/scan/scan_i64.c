#define NAME scan_i64
#define ELEMENT uint64_t
#define NUMBER ELEMENT
#define TOTAL ELEMENT
#include "scan.h"
