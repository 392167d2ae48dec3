#define NAME scan_f32
#define ELEMENT float
#include "scan.h"
