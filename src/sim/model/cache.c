/* Keeps predictions in the folder that a sweep names, by a hash of all that they depend on. */
#include "sim/model/estimates.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct entry {
    prediction kept;
    uint64_t checksum;
} entry;

/* Addresses differ between runs, so a pointer counts as its allocation's place among the arguments,
 * its size, and the offset in it. */
static uint64_t hash_arguments(const sim_launch *launch, uint64_t hash)
{
    const lki_launch *request = launch->common.request;
    lk_device *device = launch->common.device;
    stream_table streams = {0};
    for (size_t at = 0; at < request->argument_bytes; at += sizeof(char *)) {
        const char *word = NULL;
        size_t left = request->argument_bytes - at;
        memcpy((void *)&word, (const char *)request->arguments + at,
               left < sizeof word ? left : sizeof word);
        hash = lki_mix(hash, (uint64_t)lki_stream_of(&streams, launch, word));
        pthread_mutex_lock(&device->memory_lock);
        const lki_allocation *found = lki_allocation_at(&device->allocations, word);
        hash = found ? lki_mix(lki_mix(hash, found->bytes), (uint64_t)(word - found->address))
                     : lki_mix(hash, (uintptr_t)word);
        pthread_mutex_unlock(&device->memory_lock);
    }
    return hash;
}

static uint64_t key_of(const gpu_part *part, const sim_launch *launch)
{
    const lki_launch *request = launch->common.request;
    const code_object *object = launch->program->object;
    const uint64_t facts[] = {MODEL_VERSION, /* a hash of its source, from CMake */
                              lki_hash_bytes(&part->timing, sizeof part->timing),
                              lki_hash_text(part->arch->name),
                              (uint64_t)part->compute_units,
                              (uint64_t)part->chiplets,
                              (uint64_t)part->megahertz,
                              lki_hash_bytes(object->file, object->file_bytes),
                              lki_hash_text(launch->kernel->name),
                              lki_hash_bytes(&request->grid, sizeof request->grid),
                              lki_hash_bytes(launch->host.block, sizeof launch->host.block),
                              request->shared_bytes};
    return hash_arguments(launch, lki_hash_bytes(facts, sizeof facts));
}

static uint64_t checksum_of(const entry *which, uint64_t key)
{
    return lki_mix(key, lki_hash_bytes(&which->kept, sizeof which->kept));
}

static bool recall(const char *path, uint64_t key, prediction *made)
{
    entry found;
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool is_whole =
        fread(&found, sizeof found, 1, file) == 1 && found.checksum == checksum_of(&found, key);
    fclose(file);
    if (is_whole)
        *made = found.kept;
    return is_whole;
}

/* An entry that is only partly written fails its checksum, and is made again. */
static void keep(const char *path, uint64_t key, const prediction *made)
{
    entry kept;
    memset(&kept, 0, sizeof kept);
    kept.kept = *made;
    kept.checksum = checksum_of(&kept, key);
    FILE *file = fopen(path, "we");
    if (file) {
        fwrite(&kept, sizeof kept, 1, file);
        fclose(file);
    }
}

lk_status lki_predict_or_recall(const gpu_part *part, sim_launch *launch, prediction *made,
                                unit_profile *profile)
{
    const char *folder = getenv("LKI_MODEL_CACHE");
    if (!folder || !*folder)
        return lki_predict(part, launch, made, profile);
    char path[PATH_MAX];
    uint64_t key = key_of(part, launch);
    snprintf(path, sizeof path, "%s/%016" PRIx64, folder, key);
    if (recall(path, key, made))
        return LK_OK;
    TRY(lki_predict(part, launch, made, profile));
    if (!made->has_read_data) /* The key says nothing of what the tensors hold. */
        keep(path, key, made);
    return LK_OK;
}
