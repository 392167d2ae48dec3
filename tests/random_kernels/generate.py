"""Writes random, correct kernels from the public API. A thread keeps four words, a long, a float and a
double, and each statement stirs something into them."""

import random

BYTES = {
    "uint8_t": 1,
    "int8_t": 1,
    "lk_e4m3": 1,
    "int16_t": 2,
    "lk_f16": 2,
    "lk_bf16": 2,
    "uint32_t": 4,
    "float": 4,
    "int64_t": 8,
    "double": 8,
}
INTEGERS = [f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)]
SMALL_FLOATS = ["lk_f16", "lk_bf16", "lk_e4m3", "lk_e5m2", "lk_e4m3fnuz", "lk_e5m2fnuz"]
LDS_BYTES_OF_A_THREAD = 192


class Kernel:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.threads = self.pick(1, 7, 64, 64, 100, 128, 192, 256)
        self.names = 0

    def pick(self, *choices):
        return self.random.choice(choices)

    def between(self, least, most):
        return self.random.randint(least, most)

    def name(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def word(self):
        return f"x{self.between(0, 3)}"

    def uniform(self):
        return f"(args.uniform[{self.between(0, 3)}] + block * {self.between(0, 9)}U >> {self.between(0, 9)})"

    def any_word(self):
        return self.pick(self.word, self.word, self.uniform, lambda: f"{self.between(0, 99)}U")()

    def number(self, least, most):
        """An int in that range, which is constant, uniform or divergent."""
        return f"((int)({self.any_word()} % {most - least + 1}U) + {least})"

    def condition(self):
        return self.pick(
            f"{self.any_word()} % {self.between(2, 5)}U == 0",
            f"{self.word()} < {self.any_word()}",
            f"(int){self.word()} > (int){self.uniform()}",
            f"t < {self.between(0, self.threads)}",
            f"f {self.pick('<', '>=', '!=')} (float)d",
        )

    def integer(self, depth=2):
        """An expression of some integer type."""
        kind = self.pick(*INTEGERS)
        if depth == 0:
            return f"({kind}){self.pick(self.any_word(), self.any_word(), 'w', f'{self.random.getrandbits(32)}U')}"
        a, b = (f"({kind})({self.integer(depth - 1)})" for _ in range(2))
        wide = "uint64_t" if "64" in kind else "uint32_t"
        shift = f"({b} & {63 if '64' in kind else 31})"
        formula = self.pick(
            f"({wide}){a} {self.pick(*'+-*&|^')} ({wide}){b}",
            f"({wide}){a} * ({wide}){b} + ({wide}){self.word()}",
            f"({wide}){a} << {shift}",
            f"{a} >> {shift}",
            f"{a} {self.pick('/', '%')} ({kind})(({b} & ({kind})0x3FFFFFFFFFFF3F3F) | 1)",
            f"{self.pick('lk_min', 'lk_max')}({a}, {b})",
            f"{a} {self.pick('<', '<=', '==', '!=')} {b}",
            f"{self.condition()} ? {a} : {b}",
            f"~({wide}){a} & ({wide}){b}",
            f"__builtin_{self.pick('popcountll', 'clzll', 'ctzll')}((uint64_t){a} | 256)",
            f"__builtin_bswap32((uint32_t){a})",
            f"(uint64_t)(uint32_t){a} * (uint32_t){b} >> 32",
        )
        return f"({kind})({formula})"

    def real(self, kind, depth=2):
        if depth == 0:
            return f"({kind})" + self.pick(
                "f",
                "d",
                f"any_float({self.any_word()})",
                "any_double(w)",
                f"({self.integer(0)})",
                f"({self.between(-64, 64)} / 16.0)",
            )
        a, b, c = (self.real(kind, depth - 1) for _ in range(3))
        suffix = "f" if kind == "float" else ""
        convert = self.pick("LK_CONVERT", "LK_CONVERT_SATURATING")
        formula = self.pick(
            f"{a} {self.pick(*'+-*/')} {b}",
            f"-{a} {self.pick(*'+*/')} lk_abs({b})",
            f"__builtin_fma{suffix}({a}, {b}, {c})",
            f"{self.pick('lk_min', 'lk_max')}({a}, {b})",
            f"__builtin_{self.pick('floor', 'ceil', 'trunc', 'rint', 'sqrt')}{suffix}({a})",
            f"{a} < {b} ? {c} : {a}",
            f"lk_to_f32({convert}({self.pick(*SMALL_FLOATS)}, (float){a}))",
        )
        return f"({kind})({formula})"

    def arithmetic(self, _):
        x = self.word()
        return self.pick(
            f"{x} = mix({x}, (uint64_t){self.integer()});",
            f"w = w * 0x9E3779B97F4A7C15U + (uint64_t){self.integer()};",
            f"f = {self.real('float')}; {x} = mix({x}, bits_of_real(f)); f = f == f ? f : 1;",
            f"d = {self.real('double')}; {x} = mix({x}, bits_of_real(d)); d = d == d ? d : 1;",
            f"{x} += (uint32_t)whole_part({self.real('float', 1)});",
        )

    def access(self, _):
        """A load and a store in one space, at offsets and with counts that may pass its ends."""
        kind = self.pick(*BYTES)
        size, x = BYTES[kind], self.word()
        space = self.pick("global", "global", "constant", "shared", "local", "pointer")
        form = self.pick("", "_if", "_first", "_first", "_fast", "_fast_if")
        width = self.between(1, min(64 // size, 16))
        if "fast" in form:
            width = 1 << width.bit_length() - 1
        length = self.between(width, 20 if space == "local" else 128 // size)
        skew = 0 if "fast" in form else self.between(0, 3)
        source = f"(const {kind} *)args.in + {skew}"
        text = f"LK_STATIC_BUFFER({kind}, {width}) r, s; SCRAMBLE(s, {self.word()});"

        def place(inside):
            if "fast" in form:
                return f"{width} * {self.number(0, length // width - 1)}"
            return self.number(0, length - width) if inside else self.number(-width - 1, length + 1)

        def rest(scalar="0"):
            flag = f", {self.condition()}" if form.endswith("_if") else ""
            count = f", {self.number(-1, width + 1)}" if form == "_first" else ""
            return (f", {scalar}" if "fast" in form else ""), flag + count

        def load(buffer, inside=False):
            if space == "local" and self.pick(True, False):
                buffer = f"lk_with_invalid({buffer}, LK_AT(s, 0))"
            return f"lk_load{form}(&r, {buffer}, {place(inside)}{''.join(rest())}); ABSORB({x}, r);"

        def store(buffer, at, scalar="0"):
            first, second = rest(scalar)
            return f"lk_store{form}({buffer}, {at}{first}, &s{second});"

        if space == "pointer":
            count = self.number(-1, width + 1)
            text += (
                f"lk_load_from(&r, {source} + {self.number(0, length)}, {count}); ABSORB({x}, r);"
            )
            text += f"lk_store_to(({kind} *)region + {self.number(0, length)}, &s, {self.number(0, width)});"
        elif space == "local":
            text += f"LK_STATIC_BUFFER({kind}, {length}) held; SCRAMBLE(held, {self.word()});"
            text += store("lk_bind_local(&held)", place(False)) + load("lk_bind_local(&held)")
            text += f"ABSORB({x}, held);"
        elif space == "shared":
            own = (
                f"lk_bind_shared(({kind} *)(lds + t * {LDS_BYTES_OF_A_THREAD}) + {skew}, {length})"
            )
            text += store(own, place(True)) + load(own, inside=True)
        else:
            invalid = f"LK_CONVERT({kind}, {self.pick(0, 0, 3)})"
            text += load(f"lk_with_invalid(lk_bind_{space}({source}, {length}), {invalid})")
            # The last thread's region ends the buffer, somewhere within its first 128 bytes.
            pitch = 256 // size
            end = (self.threads - 1) * pitch + (pitch if "fast" in form else length)
            out = f"lk_bind_global(({kind} *)block_regions + {skew}, {end})"
            scalar = f"{width} * (int)({self.uniform()} % 2)"
            text += store(
                out, f"t * {pitch} + {place(True)} + {0 if 'fast' in form else 2}", scalar
            )
        return f"{{ {text} }}"

    def exchange(self, group):
        """`group` has the lanes that are here, or is None where that is not known."""
        if group is None:
            return self.arithmetic(group)
        kind, x = self.pick(*INTEGERS), self.word()
        value = f"({kind}){self.pick(self.word(), 'w')}"
        operator, identity = self.pick(("wrapping_add", 0), ("exclusive_or", 0), ("lk_max", 0))
        if group != "LK_WAVE":
            lanes = group
            group = f"lk_masked({lanes})"
            choices = [f"lk_shuffle({group}, {value}, lowest_lane({lanes}))"]
        else:
            choices = [f"lk_broadcast({value}, {self.uniform()} % 32)", f"lk_uniform({value})"]
            group = self.pick(group, group, f"lk_segment({1 << self.between(0, 5)})")
            shuffle = self.pick("", "_up", "_down", "_xor")
            choices.append(f"lk_shuffle{shuffle}({group}, {value}, {self.number(0, 40)})")
        if operator == "lk_max" and kind.startswith("int"):
            identity = f"LK_LOWEST({kind})"
        choices += [
            f"lk_ballot({group}, {self.condition()})",
            f"lk_{self.pick('any', 'all')}({group}, {self.condition()})",
            f"lk_reduce({group}, {operator}, {value})",
            f"lk_scan{self.pick('', '_exclusive')}({group}, {operator}, ({kind}){identity}, {value})",
            f"bits_of_real(lk_reduce({group}, {self.pick('lk_add', 'lk_min')}, (float)(int16_t){x}))",
        ]
        return f"{x} = mix({x}, (uint64_t){self.pick(*choices)});"

    def block_collective(self, group):
        if group != "LK_WAVE":
            return self.exchange(group)
        x, kind = self.word(), self.pick("uint32_t", "uint64_t", "uint16_t")
        neighbour = f"(t + {self.between(1, 70)}) % {self.threads} * {LDS_BYTES_OF_A_THREAD // 4}"
        scan = f"lk_block_scan{self.pick('', '_exclusive')}"
        return self.pick(
            f"{x} = mix({x}, lk_block_reduce(&scratch, wrapping_add, ({kind}){self.word()}));",
            f"{{ {kind} all; {x} += {scan}(&scratch, wrapping_add, ({kind})0, ({kind})w, &all); w += all; }}",
            f"lk_barrier(); {x} += lk_get(lk_bind_shared((uint32_t *)lds, sizeof_lds / 4), {neighbour}); lk_barrier();",
        )

    def atomic(self, _):
        """Each cell has one operation, so that the order does not matter."""
        index, (operation, kind) = self.random.choice(
            list(
                enumerate(
                    (op, kind)
                    for op in ("add", "min", "max")
                    for kind in INTEGERS[2:4] + INTEGERS[6:]
                )
            )
        )
        cell = f"lk_bind_global(({kind} *)(args.counters + {index}), 1)"
        return f"lk_atomic_{operation}({cell}, {self.number(0, 1)}, ({kind})w, LK_SCOPE_DEVICE);"

    def control(self, group, depth):
        def body(inner):
            return self.statements(self.between(1, 2), inner, depth + 1)

        how = self.pick("uniform", "branch", "branch", "loop", "switch")
        if how == "uniform":
            test = f"{self.uniform()} % 3"
            turn = self.name("turn")
            return self.pick(
                f"if ({test}) {{ {body(group)} }} else {{ {body(group)} }}",
                f"for (unsigned {turn} = 0; {turn} < {test}; {turn}++) {{ {body(group)} }}",
            )
        if how == "loop":
            turn = self.name("turn")
            leave = f"if ({self.condition()}) {self.pick('break', 'continue')};"
            return f"for (int {turn} = {self.number(0, 3)}; {turn} > 0; {turn}--) {{ {body(None)} {leave} {body(None)} }}"
        if how == "switch":
            cases = "".join(
                f"case {i}: {{ {body(None)} }} {self.pick('break;', '')}" for i in range(3)
            )
            return f"switch ({self.number(0, 3)}) {{ {cases} default: break; }}"
        test, lanes = self.name("test"), self.name("lanes")
        text = f"bool {test} = {self.condition()};"
        if group is not None:
            among = group if group == "LK_WAVE" else f"lk_masked({group})"
            text += f"uint64_t {lanes} = lk_ballot({among}, {test});"
        return f"{{ {text} if ({test}) {{ {body(group and lanes)} }} else {{ {body(None)} }} }}"

    def statements(self, count, group, depth=0):
        kinds = [self.arithmetic, self.access, self.access, self.exchange, self.block_collective]
        kinds += [self.atomic] * self.between(0, 1)
        kinds += [lambda group: self.control(group, depth)] * (2 - depth)
        return "\n".join(self.pick(*kinds)(group) for _ in range(count))

    def text(self, name):
        whole = self.threads % 64 == 0
        lds = self.threads * LDS_BYTES_OF_A_THREAD
        return f"""
LK_KERNEL({name}, random_args, args, {self.threads})
{{
    enum {{ sizeof_lds = {lds} }};
    LK_SHARED_ARRAY(uint64_t, words, sizeof_lds / 8);
    {f"LK_BLOCK_SCRATCH(scratch, {self.threads});" if whole else ""}
    const int t = lk_thread_id(), block = lk_block_id(LK_X), number = block * {self.threads} + t;
    char *lds = (char *)words, *block_regions = args.regions + block * {self.threads} * REGION_BYTES;
    char *region = block_regions + t * REGION_BYTES;
    const uint32_t *in = (const uint32_t *)args.in;
    uint32_t x0 = in[number], x1 = in[number + 1] >> 20, x2 = (uint32_t)t, x3 = args.uniform[0];
    uint64_t w = mix(x0, x3) * 0x9E3779B97F4A7C15U;
    float f = (float)(int16_t)x0 / 64;
    double d = (double)(int32_t)w / 1e6;
    __builtin_memset(lds + t * {LDS_BYTES_OF_A_THREAD}, 1, {LDS_BYTES_OF_A_THREAD});
{self.statements(self.between(3, 7), "LK_WAVE" if whole else None)}
    uint32_t *out = args.results + number * RESULTS;
    out[0] = x0, out[1] = x1, out[2] = x2, out[3] = x3, out[4] = mix(0, w);
    out[5] = mix(0, bits_of_real(f)), out[6] = mix(0, bits_of_real(d));
}}
"""


def kernel_file(seed):
    kernels = (Kernel(4 * seed + i).text(f"random_{i}") for i in range(4))
    return f'/* Seed {seed}. */\n#include "helpers.h"\n' + "".join(kernels)
