#define NAME attention_f16_128
#define ELEMENT lk_f16
#define DIM 128
#include "attention.h"
