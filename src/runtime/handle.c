#include "runtime/handle.h"

#include "runtime/error.h"
#include "runtime/handle_v1.h"

#include <string.h>

/* A chip's own build comes before the one that its family shares. */
static const lki_build *choose(const lki_build *builds, const lki_arch *arch)
{
    const lki_build *shared = NULL;
    for (const lki_build *build = builds; build->target; build++) {
        if (!arch || strcmp(build->target, arch->name) == 0)
            return build;
        if (strcmp(build->target, arch->build) == 0)
            shared = build;
    }
    return shared;
}

bool lki_read_build(const lk_kernel *kernel, const lki_arch *arch, lki_found_build *found)
{
    if (kernel->format == 1)
        return lki_read_build_v1(kernel, arch, found);
    const lki_build *build =
        kernel->format == LKI_KERNEL_FORMAT ? choose(kernel->builds, arch) : NULL;
    if (!build)
        return false;
    const lki_description *told = build->description;
    *found = (lki_found_build){
        .code = build->code,
        .fast = build->fast ? build->fast->run_lanes : NULL,
        .checked = build->checked ? build->checked->run_lanes : NULL,
        .site = told->site,
        .headers = told->headers,
        .headers_length = told->headers ? strlen(told->headers) - strlen("target/variant.h") : 0};
    for (const lki_fact *fact = told->facts; fact->key != LKI_FACT_END; fact++)
        if (fact->key < LKI_FACT_COUNT)
            found->facts[fact->key] = fact->value;
    return true;
}

lk_status lki_find_build(const lk_kernel *kernel, const lki_arch *arch, lki_found_build *found)
{
    if (kernel->format < 1 || kernel->format > LKI_KERNEL_FORMAT)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "kernel %s was built by a lanekit with another format of kernels: rebuild it",
                    kernel->name);
    if (lki_read_build(kernel, arch, found))
        return LK_OK;
    return FAIL(LK_ERROR_UNSUPPORTED,
                "kernel %s was not built for %s: LANEKIT_TARGETS lacks it, %sor its file is "
                "LK_ONLY_FOR others",
                kernel->name, arch->name,
                lki_read_build(kernel, NULL, found) ? "" : "LANEKIT_OPERATIONS leaves it out, ");
}
