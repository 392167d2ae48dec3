#define NAME attention_bf16_64
#define ELEMENT lk_bf16
#define DIM 64
#include "attention.h"
