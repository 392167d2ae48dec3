#include "ops/gemm/tuning.h"

#include "ops/gemm/tuning_file.h"
#include "runtime/backend.h"
#include "runtime/error.h"

#include <lanekit/tuning.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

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

/* Sizes count by their ratios. An entry says little of a shape that is over four times as large or
 * as small along some axis. Of two that are as near, the earlier line wins. */
static const lki_tuning_entry *find_nearest(const lki_tuning *table, lki_tuning_key key)
{
    const float most_octaves = 2.0001F;
    const lki_tuning_entry *nearest = NULL;
    float least = INFINITY, wanted[4];
    lki_octaves_of(key, wanted);
    for (const lki_tuning_entry *each = table->entries; each < table->entries + table->count;
         each++) {
        float distance =
            memcmp(&each->key, &key, offsetof(lki_tuning_key, batch)) == 0 ? 0 : INFINITY;
        for (int i = 0; i < 4; i++) {
            float apart = fabsf(each->octaves[i] - wanted[i]);
            distance += apart <= most_octaves ? apart * apart : INFINITY;
        }
        if (distance < least || (nearest && distance == least && each->line < nearest->line)) {
            least = distance;
            nearest = each;
        }
    }
    return nearest;
}

static lk_status look_up(lk_device *device, const lk_gemm_problem *problem, tuned_gemm *found)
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
    if (!entry && table->serves_neighbours) {
        if (lki_order_tuning_keys(&key, &table->asked) != 0)
            table->nearest = find_nearest(table, key);
        table->asked = key;
        entry = table->nearest;
    }
    if (entry)
        *found = (tuned_gemm){entry->instance, entry->split_k};
    return LK_OK;
}

lk_status lki_tuned_gemm(lk_device *device, const lk_gemm_problem *problem, tuned_gemm *found)
{
    *found = (tuned_gemm){0};
    pthread_mutex_lock(&lock);
    lk_status status = look_up(device, problem, found);
    pthread_mutex_unlock(&lock);
    if (found->instance && !lki_gemm_instance_named(problem, found->instance))
        *found = (tuned_gemm){0};
    return status;
}
