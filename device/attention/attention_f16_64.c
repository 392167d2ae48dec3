#define NAME attention_f16_64
#define ELEMENT lk_f16
#define DIM 64
#include "attention.h"
