#include "compile/handle.h"

#include "runtime/error.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool lki_next_fact(const char **listing, listed_fact *found)
{
    static const char kernel[] = "// LKI_KERNEL(", fact[] = "// LKI_FACT(";
    for (const char *at = *listing; (at = strstr(at, "// LKI_")); at++) {
        const char *comma = strchr(at, ',');
        *found = (listed_fact){0};
        if (comma && strncmp(at, kernel, strlen(kernel)) == 0)
            snprintf(found->kernel, sizeof found->kernel, "%.*s",
                     (int)(comma - at - (int)strlen(kernel)), at + strlen(kernel));
        else if (comma && strncmp(at, fact, strlen(fact)) == 0)
            found->key = (int)strtol(at + strlen(fact), NULL, 0);
        else
            continue;
        found->value = (int)strtol(comma + 1, NULL, 0);
        *listing = comma;
        return true;
    }
    return false;
}

/* `escape` is one backslash for a C string, and two for the assembler's string inside one. */
static void put_path(FILE *to, const char *path, const char *escape)
{
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        if (isalnum(*at) || strchr("/._- ", *at))
            fputc(*at, to);
        else
            fprintf(to, "%s%03o", escape, *at);
}

typedef struct c_name {
    char text[32];
} c_name;

static c_name c_name_of(kernel_build build)
{
    c_name name;
    snprintf(name.text, sizeof name.text, "%s", build.name);
    for (char *dash; (dash = strchr(name.text, '-'));)
        *dash = '_';
    return name;
}

static void put_row(FILE *to, const compile_job *job, kernel_build build)
{
    const char *described = job->images & CHECKED_IMAGE ? "checked" : "fast";
    if (job->images & HOST_IMAGES)
        fprintf(to, " {\"%s\", &LKI_SYMBOL(name, _%s_%s).description", build.name, described,
                build.emulated);
    else if (has_code(job, build))
        fprintf(to, " {\"%s\", &lki_##name##_on_%s", build.name, c_name_of(build).text);
    else
        return;
    if (has_code(job, build))
        fprintf(to, ", .code = lki_code_%s", c_name_of(build).text);
    if (job->images & FAST_IMAGE)
        fprintf(to, ", .fast = &LKI_SYMBOL(name, _fast_%s)", build.emulated);
    if (job->images & CHECKED_IMAGE)
        fprintf(to, ", .checked = &LKI_SYMBOL(name, _checked_%s)", build.emulated);
    fputs("},", to);
}

static bool is_host_image(const compile_step *step)
{
    return step->kind == FAST_STEP || step->kind == CHECKED_STEP;
}

static lk_status write_header(compile_job *job, const step_list *steps)
{
    draft out;
    const compile_step *end = steps->at + steps->count;
    TRY(lki_open_draft(&out));
    fputs("#include <lanekit/target/variant.h>\n", out.file);
    for (const compile_step *step = steps->at; step < end; step++)
        if (step->kind == CODE_STEP) {
            fprintf(out.file, "LKI_EMBED(lki_code_%s, \"", c_name_of(step->build).text);
            put_path(out.file, step->made, "\\\\");
            fputs("\");\n", out.file);
        }
    fputs("#define LKI_IMAGES(name)", out.file);
    for (const compile_step *step = steps->at; step < end; step++)
        if (is_host_image(step))
            fprintf(out.file, " extern const lki_host_image LKI_SYMBOL(name, _%s_%s);",
                    step->kind == FAST_STEP ? "fast" : "checked", step->build.emulated);
    fputs("\n#define LKI_BUILDS(name)", out.file);
    for (int i = 0; i < job->build_count; i++)
        put_row(out.file, job, job->builds[i]);
    fputc('\n', out.file);
    return lki_put_draft(&out, lki_add_word(&job->kept, "%s.handle.h", job->stem), LK_OK);
}

static lk_status put_descriptions(FILE *to, const compile_job *job, const compile_step *step,
                                  words *names)
{
    char *listing;
    listed_fact each;
    const char *ending = "";
    TRY(lki_read_file(step->made, &listing, NULL));
    for (const char *at = listing; lki_next_fact(&at, &each);) {
        if (!*each.kernel) {
            fprintf(to, "{%d, %d}, ", each.key, each.value);
            continue;
        }
        fprintf(to, "%sstatic const lki_description lki_%s_on_%s = {.site = \"", ending,
                each.kernel, c_name_of(step->build).text);
        put_path(to, job->source, "\\");
        fprintf(to, ":%d\", .headers = lki_headers, .facts = (const lki_fact[]){", each.value);
        ending = "{0}}};\n";
        if (!lki_has_word(names, each.kernel))
            lki_add_word(names, "%s", each.kernel);
    }
    fputs(ending, to);
    free(listing);
    return names->has_failed ? NO_HOST_MEMORY("a kernel's name") : LK_OK;
}

/* Without host images, no host compiler may read the kernel file itself. */
static lk_status write_source(compile_job *job, const step_list *steps)
{
    draft out;
    words names = {0};
    lk_status status = LK_OK;
    TRY(lki_open_draft(&out));
    for (int i = 0; i < steps->count && status == LK_OK; i++)
        if (steps->at[i].kind == FACTS_STEP)
            status = put_descriptions(out.file, job, &steps->at[i], &names);
    for (size_t i = 0; i < names.count; i++)
        fprintf(out.file, "LKI_DEFINE_HANDLE(%s)\n", names.at[i]);
    lki_free_words(&names);
    return lki_put_draft(&out, lki_add_word(&job->kept, "%s.handle.c", job->stem), status);
}

lk_status lki_make_handle(compile_job *job, const step_list *steps, FILE *messages,
                          compile_step *made)
{
    *made = lki_step_of(job, HANDLE_STEP, job->first);
    TRY(write_header(job, steps));
    if (!(job->images & HOST_IMAGES))
        TRY(write_source(job, steps));
    return lki_run_steps(job, made, 1, messages);
}

void lki_add_objects(const step_list *steps, words *command)
{
    for (int i = 0; i < steps->count; i++)
        if (is_host_image(&steps->at[i]))
            lki_add_word(command, "%s", steps->at[i].made);
}
