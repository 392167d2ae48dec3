#define NAME scan_bf16
#define ELEMENT lk_bf16
#include "scan.h"
