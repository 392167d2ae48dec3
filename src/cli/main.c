#include "cli/commands.h"
#include "cli/rooms.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    outcome (*run)(const options *given);
} commands[] = {{"devices", devices_command},
                {"validate", validate_command},
                {"run", run_command},
                {"bench", bench_command},
                {"tensor-map", tensor_map_command}};

static void print_help(FILE *to)
{
    fputs("usage: lanekit devices                       list GPUs and emulated devices\n"
          "       lanekit validate [OP...]              check kernels against references\n"
          "       lanekit run OP IN.npy... -o OUT.npy   run an operation on your tensors\n"
          "       lanekit bench OP --shape 2,3          validate and time an operation\n"
          "       lanekit tensor-map 'TEXT'             verify a tensor map and print it\n"
          "       lanekit exec -- PROGRAM [ARG...]      run a HIP program on a sim: device\n"
          "       lanekit compile FILE.c -o FILE.o      build a file of kernels\n"
          "       lanekit sweep SPEC.toml -o DIR        time or model many shapes and variants\n"
          "       lanekit report DIR                    plot a sweep\n"
          "       lanekit tune DIR                      keep a sweep's winners\n"
          "       lanekit isa-report [FILE...]          show what machine code uses\n"
          "The last five have a --help of their own.\n"
          "\noperations:\n",
          to);
    const operation *op;
    for (int i = 0; (op = operation_at(i)); i++) {
        int length = (int)strcspn(op->usage, "\t");
        fprintf(to, "  %s %.*s\n      %s\n", op->name, length, op->usage, op->usage + length + 1);
    }
    fputs(
        "\noptions:\n"
        "  --device D    hip:N, cuda:N, emu:ARCH, or sim:ARCH for the machine code; by default\n"
        "                $LANEKIT_DEVICE, else the first GPU, else emu:gfx942\n"
        "  --dtype TYPE  convert the inputs on loading: f32, f16, ...\n"
        "  --from TYPE   the inputs are unsigned integers that hold the bits of bf16 or fp8\n"
        "                For gemm, both options also take a type for each input, as in e5m2,e4m3\n"
        "  --check       on emu: and sim:, look for races and bad accesses\n"
        "  --profile     on emu:, count conflicts and traffic per source line\n"
        "  --version     print the version\n"
        "\noptions of bench:\n"
        "  --instance I  default, all, an instance's name, or peer:NAME\n"
        "  --peers       also a device-to-device copy, and vendors' libraries where built\n"
        "  --list        name what would be timed, and run nothing\n"
        "  --format F    table, csv or jsonl; with -o FILE, that of the file\n"
        "  --seconds S   the most to spend on samples of each; by default 0.5\n"
        "  --cache MIB   rotate the tensors past a cache of this size; 0 leaves them hot\n"
        "\noptions of bench and exec, on sim:\n"
        "  --model       predict the GPU's time, and show which lines the waves wait at\n"
        "  --trace FILE  with --model, write the waves' timeline for Perfetto\n"
        "  --compute-units N, --chiplets N, --mhz N    model another part than the usual\n"
        "  --no-run      with exec --model, only time the kernels; their results are missing\n"
        "\nexit status: 0 success, 1 a wrong result or a finding, 2 bad usage or input\n",
        to);
}

static outcome dispatch(int count, char **arguments)
{
    static const char *const tools[] = {"sweep", "report", "tune", "isa-report"};
    for (size_t i = 0; count > 0 && i < sizeof tools / sizeof *tools; i++)
        if (strcmp(arguments[0], tools[i]) == 0)
            return tool_command(count, arguments);
    if (count > 0 && strcmp(arguments[0], "compile") == 0)
        return compile_command(arguments);
    if (count > 0 && strcmp(arguments[0], "exec") == 0 &&
        !(count == 2 && find_option_in(OPTIONS(&help_option), arguments[1], strlen(arguments[1]))))
        return exec_command(count - 1, arguments + 1);
    options given;
    STEP(parse_options(count, arguments, &given));
    if (value_of(&given, &version_option)) {
        puts("lanekit " VERSION);
        return DONE;
    }
    if (value_of(&given, &help_option) || given.word_count == 0) {
        print_help(value_of(&given, &help_option) ? stdout : stderr);
        return value_of(&given, &help_option) ? DONE : REFUSED;
    }
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (strcmp(given.words[0], commands[i].name) == 0)
            return commands[i].run(&given);
    if (strcmp(given.words[0], "exec") == 0)
        return REFUSE("exec comes before its options");
    return REFUSE("unknown command '%s'; see lanekit --help", given.words[0]);
}

int main(int argc, char **argv)
{
    outcome result = dispatch(argc - 1, argv + 1);
    /* An earlier flush may have failed, and dropped its bytes. One more byte brings back its cause.
     */
    if (ferror(stdout) && result == DONE)
        putchar('\n');
    if (fflush(stdout) != 0 && result == DONE)
        result = REFUSE("standard output: %s", strerror(errno));
    else if (ferror(stdout) && result == DONE)
        result = REFUSE("standard output could not be written in full");
    return (int)result;
}
