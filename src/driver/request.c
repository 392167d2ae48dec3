#include "driver/request.h"

#include "runtime/error.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char driver_usage[] =
    "usage: lanekit compile FILE.c -o FILE.o [OPTION...] [-- C COMPILERS' OPTION...]\n"
    "\nBuilds a file of kernels into one object, to link with your program and lanekit.\n\n"
    "  --targets LIST   by default $LANEKIT_TARGETS, else all\n"
    "  --images LIST    of code, fast and checked; by default all three\n"
    "  -D, -U, -I       as for any C compiler\n"
    "  -MF FILE         the dependency file; by default FILE.d, beside the object\n"
    "  --debug          do not optimise the emulator's fast image\n"
    "  --code-object-version N    by default each target's own\n"
    "  --code-folder DIR          also leave each code object in DIR/BUILD/FILE.hsaco\n"
    "\nCC and OBJCOPY name the host's tools. LANEKIT_CLANG, LANEKIT_HIPCC and LANEKIT_NVCC\n"
    "name the GPUs' compilers, or are OFF.\n"
    "\nexit status: 0 success, 1 the file does not compile, 2 bad usage or input\n";

static lk_status read_images(const char *text, unsigned *images)
{
    static const char *const names[] = {"code", "fast", "checked"};
    words typed = {0};
    lki_split_words(&typed, text, " \t,;");
    size_t known = 0;
    *images = 0;
    for (size_t i = 0; i < typed.count; i++)
        for (unsigned image = 0; image < 3; image++)
            if (strcasecmp(typed.at[i], names[image]) == 0) {
                *images |= 1U << image;
                known++;
            }
    bool is_good = known > 0 && known == typed.count;
    lki_free_words(&typed);
    return is_good ? LK_OK
                   : INVALID("--images: '%s' is not a list of code, fast and checked", text);
}

/* The value of an option at that place, in any of the usual three forms, or NULL for another. */
static const char *value_at(char ***place, const char *option)
{
    const char *word = **place;
    size_t length = strlen(option);
    bool is_long = option[1] == '-';
    if (strncmp(word, option, length) != 0 || (is_long && word[length] && word[length] != '='))
        return NULL;
    if (word[length])
        return word + length + is_long;
    return (*place)[1] ? *++*place : "";
}

static lk_status read_option(char ***place, request *asked, const char **images,
                             const char **version)
{
    compile_job *job = &asked->job;
    const struct {
        const char *name, **value;
        words *list;
        bool *flag;
    } options[] = {
        {"-o", .value = &asked->output},
        {"-MF", .value = &asked->dependency_file},
        {"--targets", .value = &asked->targets},
        {"--images", .value = images},
        {"--code-object-version", .value = version},
        {"--code-folder", .value = &job->code_folder},
        {"-D", .list = &job->flags},
        {"-U", .list = &job->flags},
        {"-I", .list = &job->flags},
        {"--debug", .flag = &job->is_debug},
        {"--help", .flag = &asked->wants_help},
        {"-h", .flag = &asked->wants_help},
        /* The rest are for lanekit's CMake files alone. */
        {"--step", .value = &asked->step},
        {"--stem", .value = &job->stem},
        {"--first", .value = &asked->first},
        {"--compiled", .value = &asked->compiled},
        {"--headers", .value = &job->headers},
        {"--clang", .value = &job->clang},
        {"--linker", .value = &job->linker},
        {"--hipcc", .value = &job->hipcc},
        {"--nvcc", .value = &job->nvcc},
        {"--objcopy", .value = &job->objcopy},
        {"--cc", .list = &job->host_compiler},
        {"--lines-only", .flag = &job->has_lines_only},
        {"--shipped", .flag = &job->is_shipped},
    };
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        const char *name = options[i].name, *value;
        if (options[i].flag && strcmp(**place, name) == 0) {
            *options[i].flag = true;
            return LK_OK;
        }
        if (options[i].flag || !(value = value_at(place, name)))
            continue;
        if (!*value)
            return INVALID("%s needs a value", name);
        if (options[i].value)
            *options[i].value = value;
        else
            lki_add_word(options[i].list, "%s%s", name[1] == '-' ? "" : name, value);
        return LK_OK;
    }
    return INVALID("unknown option '%s'; those for the C compilers go after --", **place);
}

lk_status read_request(int count, char **arguments, request *asked)
{
    compile_job *job = &asked->job;
    const char *images = "code,fast,checked", *version = "0";
    for (char **at = arguments; at < arguments + count; at++) {
        if (strcmp(*at, "--") == 0) {
            lki_add_words(&job->options, (const char *const *)at + 1);
            break;
        }
        if (**at == '-')
            TRY(read_option(&at, asked, &images, &version));
        else if (job->source)
            return INVALID("it takes one file at a time, and has '%s' and '%s'", job->source, *at);
        else
            job->source = *at;
    }
    if (asked->wants_help)
        return LK_OK;
    if (!job->source || !(asked->output || asked->step))
        return INVALID(
            "name a kernel file and its object, as in: lanekit compile rope.c -o rope.o");
    if (strlen(version) != 1 || !strchr("0123456789", *version))
        return INVALID("--code-object-version: '%s' is not a version, such as 5", version);
    job->code_object_version = *version - '0';
    return read_images(images, &job->images);
}
