/* Compiled kernels on disk. An entry is one file, which appears whole or not at all. */
#ifndef JIT_CACHE_H
#define JIT_CACHE_H

#include "compile/job.h"

/* What a compilation gives. The texts end with a zero. */
enum { FACTS_TEXT, LAYOUTS_TEXT, MESSAGES_TEXT, TEXTS };
typedef struct cache_entry {
    char *file; /* holds the rest, for the caller to free */
    const char *texts[TEXTS];
    const void *image; /* a code object, or the emulator's shared library */
    size_t image_bytes;
    uint64_t checksum;
} cache_entry;

/* Makes the folder if need be, and gives its absolute path. */
lk_status lki_cache_folder(compile_job *job, const char **folder);
/* A hash of all that affects the result, but for the contents of the files that it reads. */
uint64_t lki_cache_key(compile_job *job, const char *library);

/* False if the entry is missing or damaged, or if one of those files has changed. */
bool lki_recall_entry(const char *path, cache_entry *found);
/* Writes the entry beside the job's other files, with these texts and that file as its image. It
 * moves to `path` unless one of the inputs has changed since the compilation began. */
lk_status lki_store_entry(compile_job *job, const words *inputs, const char *const texts[TEXTS],
                          const char *image, const char *path, cache_entry *made);

/* In headers.c. The library carries its headers, so that they are always its own version's. */
uint64_t lki_hash_of_headers(void);
lk_status lki_unpack_headers(const char *folder);

#endif
