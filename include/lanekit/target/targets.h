/* The record of every target. CMake, the scripts, Python and the tests read these lines too, so
 * each row stays on one line. A target's capabilities are its family's, in families.h. */
#ifndef LANEKIT_TARGET_TARGETS_H
#define LANEKIT_TARGET_TARGETS_H

/* A build is one compilation of a kernel. LLVM's generic processors let several chips share one.
 * `machine` is the EF_AMDGPU_MACH of the code object, and `version` its code object version.
 * gfx90a and gfx908 keep to version 4, the newest that ROCm 5.2 is known to load. */
/* clang-format off */
/*                                family  processor          machine version */
#define LKI_BUILD_gfx908          CDNA1,  "gfx908",          0x30,   4
#define LKI_BUILD_gfx90a          CDNA2,  "gfx90a",          0x3F,   4
#define LKI_BUILD_gfx942          CDNA3,  "gfx942",          0x4C,   5
#define LKI_BUILD_gfx950          CDNA4,  "gfx950",          0x4F,   5
#define LKI_BUILD_gfx10_3_generic RDNA2,  "gfx10-3-generic", 0x53,   6
#define LKI_BUILD_gfx1100         RDNA3,  "gfx1100",         0x41,   5
#define LKI_BUILD_gfx11_generic   RDNA3,  "gfx11-generic",   0x54,   6
#define LKI_BUILD_gfx1201         RDNA4,  "gfx1201",         0x4E,   5
#define LKI_BUILD_gfx12_generic   RDNA4,  "gfx12-generic",   0x59,   6
#define LKI_BUILD_sm_90           HOPPER, "sm_90",           0,      0

/* The figures are one product's, from its data sheet: compute units, boost clock, MiB of its last
 * cache, memory bandwidth, and dense TFLOP/s. lk_device_at follows this order, so a new row goes last. */
/*    name     build            machine product               CUs  GHz   MiB  GB/s  f32    f16     i8 */
#define LKI_TARGETS(X) \
    X(gfx90a,  gfx90a,          0x3F,   "MI250X, one die",    110, 1.7,  8,   1638, 47.9,  191.5,  191.5) \
    X(gfx942,  gfx942,          0x4C,   "MI300X",             304, 2.1,  256, 5300, 163.4, 1307.4, 2614.9) \
    X(gfx950,  gfx950,          0x4F,   "MI355X",             256, 2.4,  256, 8000, 157.3, 2516.6, 5033.2) \
    X(gfx1100, gfx1100,         0x41,   "RX 7900 XTX",        96,  2.5,  96,  960,  61.4,  122.9,  122.9) \
    X(gfx1201, gfx1201,         0x4E,   "RX 9070 XT",         64,  2.97, 64,  640,  48.7,  194.6,  389.3) \
    X(sm_90,   sm_90,           0,      "H100 SXM",           132, 1.98, 60,  3350, 66.9,  989.4,  1978.9) \
    X(gfx908,  gfx908,          0x30,   "MI100",              120, 1.5,  8,   1229, 46.1,  184.6,  184.6) \
    X(gfx1030, gfx10_3_generic, 0x36,   "RX 6900 XT",         80,  2.25, 128, 512,  23.0,  46.1,   92.2) \
    X(gfx1031, gfx10_3_generic, 0x37,   "RX 6700 XT",         40,  2.58, 96,  384,  13.2,  26.4,   52.9) \
    X(gfx1032, gfx10_3_generic, 0x38,   "RX 6600 XT",         32,  2.59, 32,  256,  10.6,  21.2,   42.4) \
    X(gfx1033, gfx10_3_generic, 0x39,   "Steam Deck",         8,   1.6,  1,   88,   1.6,   3.3,    6.6) \
    X(gfx1034, gfx10_3_generic, 0x3E,   "RX 6500 XT",         16,  2.82, 16,  144,  5.8,   11.5,   23.1) \
    X(gfx1035, gfx10_3_generic, 0x3D,   "Radeon 680M",        12,  2.4,  2,   102,  3.7,   7.4,    14.7) \
    X(gfx1036, gfx10_3_generic, 0x45,   "Ryzen 7000 graphics", 2,  2.2,  1,   83,   0.56,  1.13,   2.25) \
    X(gfx1101, gfx11_generic,   0x46,   "RX 7800 XT",         60,  2.43, 64,  624,  37.3,  74.6,   74.6) \
    X(gfx1102, gfx11_generic,   0x47,   "RX 7600",            32,  2.66, 32,  288,  21.8,  43.5,   43.5) \
    X(gfx1103, gfx11_generic,   0x44,   "Radeon 780M",        12,  2.8,  2,   120,  8.6,   17.2,   17.2) \
    X(gfx1150, gfx11_generic,   0x43,   "Radeon 890M",        16,  2.9,  2,   128,  11.9,  23.8,   23.8) \
    X(gfx1151, gfx11_generic,   0x4A,   "Radeon 8060S",       40,  2.9,  32,  256,  29.7,  59.4,   59.4) \
    X(gfx1152, gfx11_generic,   0x55,   "Radeon 860M",        8,   3.0,  1,   128,  6.1,   12.3,   12.3) \
    X(gfx1200, gfx12_generic,   0x48,   "RX 9060 XT",         32,  3.13, 32,  320,  25.6,  102.6,  205.1) \
    X(gfx1153, gfx11_generic,   0x58,   "Radeon 840M",        4,   2.9,  1,   128,  3.0,   5.9,    5.9)

/* clang-format on */

#endif
