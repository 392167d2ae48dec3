#include "emu/models/product.h"

#include <pthread.h>

static const lk_type formats[] = {LK_E4M3, LK_E5M2, LK_E4M3FNUZ, LK_E5M2FNUZ};
enum { FORMATS = sizeof formats / sizeof *formats };
static float values[FORMATS][256];

static void table_values(void)
{
    for (int format = 0; format < FORMATS; format++)
        for (uint32_t bits = 0; bits < 256; bits++)
            values[format][bits] = lki_soft_decode(formats[format], bits);
}

const float *lki_fp8_values(lk_type type)
{
    static pthread_once_t tabled = PTHREAD_ONCE_INIT;
    pthread_once(&tabled, table_values);
    int format = 0;
    while (format < FORMATS - 1 && formats[format] != type)
        format++;
    return values[format];
}
