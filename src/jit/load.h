#ifndef JIT_LOAD_H
#define JIT_LOAD_H

#include "jit/cache.h"
#include "runtime/module.h"

/* Makes a module of a compilation's result. `folder` is the cache's. */
lk_status lki_load_entry(lk_device *device, const compile_job *job, const char *folder,
                         const cache_entry *entry, lk_module **module);

#endif
