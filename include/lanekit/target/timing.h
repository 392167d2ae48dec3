/* The rest of the targets' record: the timing model's parameters. docs/model.md explains them.
 * Each row ends with its source:
 *
 *     ISA        AMD's instruction set manuals and white papers
 *     LLVM       SISchedule.td and the AMDGPU subtarget features of LLVM 22
 *     CALCULATOR AMD's Matrix Instruction Calculator
 *     GLUON      thread traces in the documents of ROCm/gfx950-gluon-tutorials
 *     CHIPBENCH  chanzhennan/ChipBenchmarker, on an MI308X and an RX 7900 XT
 *     STREAM     BabelStream on an MI300X, in Azure's AI benchmarking guide
 *     FITTED     to the rows of aiter's that the manual lists as fitted; RDNA's value is GUESSED
 *     GUESSED    no measurement is known to us
 *
 * Any other CDNA part borrows the first column, and any other RDNA part the last. */
#ifndef LANEKIT_TARGET_TIMING_H
#define LANEKIT_TARGET_TIMING_H

#define LKI_CALIBRATED_TARGETS "gfx942", "gfx950", "gfx1100"

/* A name that ends in neither a unit nor "share" is a count. */
/* clang-format off */
/*                                  MI300X  MI355X  7900 XTX */
#define LKI_TIMING(X)                                                                              \
    /* Of one SIMD. */                                                                             \
    X(waves,                        8,      8,      16,     ISA)                                   \
    X(registers,                    512,    512,    1536,   LLVM)                                  \
    X(register_granule,             8,      8,      24,     LLVM)                                  \
    X(issue_cycles,                 4,      4,      1,      ISA)                                   \
    X(dependent_cycles,             0,      0,      5,      LLVM)                                  \
    X(transcendental_cycles,        16,     8,      4,      LLVM)                                  \
    X(wide_multiply_cycles,         4,      4,      4,      LLVM)                                  \
    X(double_cycles,                4,      4,      32,     ISA)                                   \
    X(matrix_blocks_vector_cycles,  4,      8,      32,     CALCULATOR GLUON)                      \
    X(matrix_drain_cycles,          12,     12,     0,      GLUON) /* before a packed f32 */        \
    X(taken_branch_cycles,          16,     16,     12,     GUESSED)                               \
    X(barrier_cycles,               24,     24,     16,     FITTED)                                \
    X(fetch_cycles,                 50,     65,     50,     FITTED) /* 64 bytes of new code */     \
    X(scalar_hit_cycles,            40,     40,     40,     GUESSED)                               \
    /* Of LDS, whose bus and queue a pair of SIMDs shares. */                                      \
    X(lds_latency_cycles,           31,     48,     33,     CHIPBENCH GLUON)                       \
    X(lds_bus_bytes,                128,    128,    128,    GLUON)                                 \
    X(lds_write_bus_bytes,          64,     64,     128,    GLUON)                                 \
    X(lds_queue,                    8,      8,      8,      GLUON)                                 \
    /* Of a compute unit's path to memory. */                                                      \
    X(l1_bytes,                     32768,  32768,  32768,  ISA GLUON)                             \
    X(l1_bus_bytes,                 64,     64,     64,     ISA)                                   \
    X(l1_line_cycles,               1,      1,      1,      GUESSED)                               \
    X(l1_queue,                     12,     12,     12,     GLUON)                                 \
    X(l1_latency_cycles,            100,    100,    80,     CHIPBENCH)                             \
    /* Of one chiplet. */                                                                          \
    X(l2_mebibytes,                 4,      4,      6,      ISA)                                   \
    X(l2_bus_bytes,                 2048,   2048,   1536,   ISA CHIPBENCH)                         \
    X(l2_share,                     0.5,    0.95,   0.8,    FITTED)                                \
    X(l2_latency_cycles,            291,    291,    200,    CHIPBENCH)                             \
    X(fabric_bus_bytes,             512,    512,    920,    FITTED)                                \
    X(atomic_gigabytes,             350,    380,    800,    FITTED)                                \
    X(dispatch_cycles,              4,      4,      1,      GUESSED) /* for each wave */           \
    /* Of the device. The two latencies come on top of L2's. */                                    \
    X(last_cache_nanoseconds,       110,    110,    56,     CHIPBENCH FITTED)                      \
    X(memory_nanoseconds,           360,    400,    140,    CHIPBENCH FITTED)                      \
    X(memory_share,                 0.8,    0.85,   0.9,    STREAM CHIPBENCH)                      \
    X(block_start_cycles,           250,    250,    200,    FITTED)                                \
    X(launch_nanoseconds,           600,    1100,   2000,   FITTED)                                \
    /* What the power limit takes off the clock when every matrix pipe is always busy with 16 x 16 \
     * products of 16 bits, and the share of that for other instructions. */                       \
    X(droop_megahertz,              900,    965,    0,      GLUON FITTED)                          \
    X(droop_32x32_share,            1.25,   1,      1,      GLUON)                                 \
    X(droop_8_bit_share,            1.4,    0.96,   1,      FITTED)                                \
    X(droop_4_bit_share,            1,      1.32,   1,      FITTED) /* and of 6 bits */
/* clang-format on */

#endif
