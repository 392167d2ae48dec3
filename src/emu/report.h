/* Findings, written to standard error. */
#ifndef EMU_REPORT_H
#define EMU_REPORT_H

#include "emu/emu.h"

/* Who did what, and where: at an address in the kernel's code, or at a site that it named. */
typedef struct emu_place {
    const char *what;
    const void *code;
    const char *site;
    uint64_t block;
    int thread;
} emu_place;

/* The running lane. */
emu_place lki_here(const char *what, const void *code, const char *site);

/* Fails the launch. Prints once per device, kind and pair of source lines. `second` may be NULL. */
__attribute__((format(printf, 5, 6))) void lki_report(emu_launch *launch, const char *kind,
                                                      const emu_place *first,
                                                      const emu_place *second, const char *format,
                                                      ...);
/* Prints a finding about the host's calls, once per device and key. */
__attribute__((format(printf, 4, 5))) void
lki_report_on_host(lk_device *device, const char *kind, uint64_t key, const char *format, ...);
void lki_describe_allocation(const lki_allocation *allocation, ptrdiff_t offset, char *text,
                             size_t capacity);
void lki_report_fault(emu_block *block);
/* Fails and stops the launch. */
void lki_out_of_memory(emu_launch *launch, const char *what);
/* From a lane that cannot go on: stops the launch. The function is not _Noreturn, since before such
 * a call AddressSanitizer would look for the thread's own stack, and complain of the lane's. */
#define lki_abandon() (lki_leave_for_good(), __builtin_unreachable())
void lki_leave_for_good(void);

static inline void lki_block_coordinates(const emu_launch *launch, uint64_t number, int id[3])
{
    uint64_t width = (uint64_t)launch->request->grid.x, height = (uint64_t)launch->request->grid.y;
    LKI_ASSUME(width > 0 && height > 0);
    uint64_t row = number < width ? 0 : number / width;
    id[0] = (int)(number - row * width);
    id[2] = row < height ? 0 : (int)(row / height);
    id[1] = (int)(row - (uint64_t)id[2] * height);
}

#endif
