#define NAME attention_bf16_128
#define ELEMENT lk_bf16
#define DIM 128
#include "attention.h"
