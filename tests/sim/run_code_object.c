/* run_code_object DEVICE FILE KERNEL THREADS LDS_BYTES X Y Z [ARGUMENT...]
 *
 * An argument is i:INTEGER or f:REAL, of 32 bits; null; or @PATH, a buffer that starts as the
 * file's bytes and is written back. With ?PATH it has the file's size, but starts unset. */
#include <lanekit/lanekit.h>
#include <lanekit/target/variant.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_ARGUMENT = 9, MAX_ARGUMENTS = 128, MAX_FILE_BYTES = 64 << 20 };

/* The simulator takes a code object from the program's own segments, as kernels embed theirs. */
static unsigned char code[MAX_FILE_BYTES];
static char contents[MAX_FILE_BYTES];

static void check(lk_status status)
{
    if (status != LK_OK) {
        fprintf(stderr, "run_code_object: %s\n", lk_last_error());
        exit(status == LK_ERROR_KERNEL ? 1 : 2);
    }
}

static FILE *open_file(const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);
    if (!file) {
        perror(path);
        exit(2);
    }
    return file;
}

static size_t read_file(const char *path, void *to)
{
    FILE *file = open_file(path, "rb");
    size_t bytes = fread(to, 1, MAX_FILE_BYTES, file);
    fclose(file);
    return bytes;
}

typedef struct argument_list {
    char bytes[8 * MAX_ARGUMENTS];
    size_t used;
    void *buffers[MAX_ARGUMENTS];
    size_t sizes[MAX_ARGUMENTS];
} argument_list;

static void append(argument_list *list, const void *value, size_t bytes)
{
    list->used = (list->used + bytes - 1) / bytes * bytes;
    memcpy(list->bytes + list->used, value, bytes);
    list->used += bytes;
}

static void add_argument(lk_device *device, argument_list *list, int index, const char *word)
{
    if (*word == 'i') {
        append(list, &(int32_t){(int32_t)strtol(word + 2, NULL, 0)}, 4);
        return;
    }
    if (*word == 'f') {
        append(list, &(float){strtof(word + 2, NULL)}, 4);
        return;
    }
    if (*word == '@' || *word == '?') {
        list->sizes[index] = read_file(word + 1, contents);
        check(lk_malloc(device, list->sizes[index], LK_ALIGN_DEFAULT, &list->buffers[index]));
    }
    if (*word == '@')
        check(lk_upload(lk_default_stream(device), list->buffers[index], contents,
                        list->sizes[index]));
    append(list, (const void *)&list->buffers[index], sizeof(void *));
}

static int64_t number(const char *word)
{
    return strtoll(word, NULL, 0);
}

int main(int argc, char **argv)
{
    if (argc < FIRST_ARGUMENT || argc > FIRST_ARGUMENT + MAX_ARGUMENTS)
        return 2;
    static lk_device *device;
    check(lk_device_open(argv[1], &device));
    read_file(argv[2], code);
    static argument_list list;
    char **words = argv + FIRST_ARGUMENT;
    for (int i = 0; words[i]; i++)
        add_argument(device, &list, i, words[i]);

    const lki_fact facts[] = {LKI_FACT(THREADS, number(argv[4]))
                                  LKI_FACT(ARGUMENT_BYTES, list.used){0}};
    const lki_description description = {.facts = facts, .site = argv[2]};
    const lki_build builds[] = {{lk_device_describe(device)->arch, &description, .code = code},
                                {0}};
    const lk_kernel kernel = {argv[3], LKI_KERNEL_FORMAT, builds};
    lk_stream *stream = lk_default_stream(device);
    check(lk_launch_shared(stream, &kernel,
                           lk_grid_3d(number(argv[6]), number(argv[7]), number(argv[8])),
                           (size_t)number(argv[5]), list.bytes, list.used));
    for (int i = 0; words[i]; i++)
        if (list.buffers[i]) {
            check(lk_download(stream, contents, list.buffers[i], list.sizes[i]));
            FILE *file = open_file(words[i] + 1, "wb");
            fwrite(contents, 1, list.sizes[i], file);
            fclose(file);
        }
    lk_device_close(device);
    return 0;
}
