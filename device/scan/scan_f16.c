#define NAME scan_f16
#define ELEMENT lk_f16
#include "scan.h"
