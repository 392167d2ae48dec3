#include "ops/gemm/tuning.h"

#include "ops/gemm/tuning_file.h"
#include "runtime/backend.h"
#include "runtime/error.h"

#include <lanekit/tuning.h>

#include <stdlib.h>

/* Guards every device's table, which is NULL until a file or the lack of one is settled. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

lk_status lk_tuning_load(lk_device *device, const char *path)
{
    REQUIRE(device);
    lki_tuning *table;
    TRY(lki_read_tuning(path, device, &table));
    pthread_mutex_lock(&lock);
    free(device->tuning);
    device->tuning = table;
    pthread_mutex_unlock(&lock);
    return LK_OK;
}

static lk_status look_up(lk_device *device, const lk_gemm_problem *problem, const char **name)
{
    lki_tuning *table = device->tuning;
    if (!table) {
        const char *path = getenv("LANEKIT_TUNING");
        if (!path || !*path)
            return LK_OK;
        lk_status status = lki_read_tuning(path, device, &table);
        if (status != LK_OK)
            return FAIL(status, "LANEKIT_TUNING: %s", lk_last_error());
        device->tuning = table;
    }
    lki_tuning_key key = lki_tuning_key_of(problem);
    const lki_tuning_entry *entry =
        bsearch(&key, table->entries, table->count, sizeof *entry, lki_order_tuning_keys);
    *name = entry ? entry->instance : NULL;
    return LK_OK;
}

lk_status lki_tuned_gemm(lk_device *device, const lk_gemm_problem *problem, const char **instance)
{
    const char *name = NULL;
    pthread_mutex_lock(&lock);
    lk_status status = look_up(device, problem, &name);
    pthread_mutex_unlock(&lock);
    *instance = name ? lki_gemm_instance_named(problem, name) : NULL;
    return status;
}
