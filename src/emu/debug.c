/* LK_PRINTF and LK_ASSERT, which take effect at once. */
#include "emu/report.h"
#include "runtime/print.h"

/* Declared for kernels in lanekit/target/debug.h. */
LK_API void lk_emu_print(const char *format, const uint64_t *values)
{
    uint64_t record[LKI_MAX_RECORD_BYTES / 8];
    lki_print_records(stdout, record, (size_t)lki_put_record(record, format, values));
}

LK_API _Noreturn void lk_emu_assertion_failed(const char *site, const char *condition)
{
    emu_place place = lki_here("assertion", NULL, site);
    lki_report(lki_running_block()->launch, "failed assertion", &place, NULL, "%s is false",
               condition);
    lki_abandon();
}
