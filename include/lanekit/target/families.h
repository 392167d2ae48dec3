/* The capabilities of each family of targets. A family gives every one of these, or the host
 * library does not compile.
 *
 *     WAVE_SIZE             lanes in a wave
 *     SHARED_BYTES          LDS for one block
 *     SHARED_ARRAY_BYTES    how much of that may be sized at compile time
 *     BANKS                 LDS banks of 4 bytes
 *     CACHE_LINE            bytes
 *     CHIPLETS              dies that have an L2 cache each, and take blocks in turn
 *     REGISTERS             vector registers that any instruction can use, at two waves a SIMD
 *     MATRIX                what multiplies matrices, and so the layout of fragments
 *     FP8                   the formats of the fp8 instructions
 *     COPY_BYTES            what a lane copies straight into LDS; zero if it goes by registers
 *     ADDS                  the atomic float additions that return the old value
 *     WORD3                 of a raw buffer descriptor, as in Composable Kernel: a format that is
 *                           not "invalid" and, on RDNA, the raw range check
 *     LOAD_BITS, STORE_BITS the cache bits that LLVM gives a non-temporal access, and a relaxed
 *                           atomic one of device and of system scope
 *     CHECKS_SCALAR_OFFSET  whether a buffer's range check includes the scalar offset. The manuals
 *                           say so of RDNA, and a test on hardware of gfx950
 *     TRANSPOSING_READS     whether a read of LDS can transpose 16-bit elements
 *     CLUSTERS, TENSOR_UNIT whether it has them */
#ifndef LANEKIT_TARGET_FAMILIES_H
#define LANEKIT_TARGET_FAMILIES_H

/* The hundreds tell the line of products, and within a line a later family has a greater number. */
#define LK_FAMILY_CDNA1 110
#define LK_FAMILY_CDNA2 120
#define LK_FAMILY_CDNA3 130
#define LK_FAMILY_CDNA4 140
#define LK_FAMILY_RDNA2 220
#define LK_FAMILY_RDNA3 230
#define LK_FAMILY_RDNA4 240
#define LK_FAMILY_HOPPER 390

#define LKI_DOT_PRODUCTS 1 /* no matrix cores */
#define LKI_MFMA 2
#define LKI_WMMA_REPEATED 3 /* each half of the wave holds all of the operands */
#define LKI_WMMA 4
#define LKI_MMA_SYNC 5

#define LKI_NO_FP8 0
#define LKI_FP8_FNUZ 1
#define LKI_FP8_OCP 2

#define LKI_ADDS_F32 1
#define LKI_ADDS_F64 2
#define LKI_ADDS_F16X2 4     /* in global memory */
#define LKI_ADDS_ALL_PAIRS 8 /* bf16 too, and both in LDS */

/* MI100. Its cache bits are glc 1 and slc 2. Its float atomics return nothing, so none is used. */
#define LKI_CDNA1_WAVE_SIZE 64
#define LKI_CDNA1_SHARED_BYTES 65536
#define LKI_CDNA1_SHARED_ARRAY_BYTES 65536
#define LKI_CDNA1_BANKS 32
#define LKI_CDNA1_CACHE_LINE 64
#define LKI_CDNA1_CHIPLETS 1
#define LKI_CDNA1_REGISTERS 128
#define LKI_CDNA1_MATRIX LKI_MFMA
#define LKI_CDNA1_FP8 LKI_NO_FP8
#define LKI_CDNA1_COPY_BYTES 4
#define LKI_CDNA1_ADDS 0
#define LKI_CDNA1_WORD3 0x00020000
#define LKI_CDNA1_LOAD_BITS 3, 1, 1
#define LKI_CDNA1_STORE_BITS 3, 0, 0
#define LKI_CDNA1_CHECKS_SCALAR_OFFSET 0
#define LKI_CDNA1_CLUSTERS 0
#define LKI_CDNA1_TENSOR_UNIT 0
#define LKI_CDNA1_TRANSPOSING_READS 0

/* MI200. Its cache bits are glc 1 and slc 2. */
#define LKI_CDNA2_WAVE_SIZE 64
#define LKI_CDNA2_SHARED_BYTES 65536
#define LKI_CDNA2_SHARED_ARRAY_BYTES 65536
#define LKI_CDNA2_BANKS 32
#define LKI_CDNA2_CACHE_LINE 64
#define LKI_CDNA2_CHIPLETS 1
#define LKI_CDNA2_REGISTERS 256
#define LKI_CDNA2_MATRIX LKI_MFMA
#define LKI_CDNA2_FP8 LKI_NO_FP8
#define LKI_CDNA2_COPY_BYTES 4
#define LKI_CDNA2_ADDS (LKI_ADDS_F32 | LKI_ADDS_F64 | LKI_ADDS_F16X2)
#define LKI_CDNA2_WORD3 0x00020000
#define LKI_CDNA2_LOAD_BITS 3, 1, 1
#define LKI_CDNA2_STORE_BITS 3, 0, 0
#define LKI_CDNA2_CHECKS_SCALAR_OFFSET 0
#define LKI_CDNA2_CLUSTERS 0
#define LKI_CDNA2_TENSOR_UNIT 0
#define LKI_CDNA2_TRANSPOSING_READS 0

/* MI300. Its cache bits are sc0 1, nt 2 and sc1 16. */
#define LKI_CDNA3_WAVE_SIZE 64
#define LKI_CDNA3_SHARED_BYTES 65536
#define LKI_CDNA3_SHARED_ARRAY_BYTES 65536
#define LKI_CDNA3_BANKS 32
#define LKI_CDNA3_CACHE_LINE 128
#define LKI_CDNA3_CHIPLETS 8
#define LKI_CDNA3_REGISTERS 256
#define LKI_CDNA3_MATRIX LKI_MFMA
#define LKI_CDNA3_FP8 LKI_FP8_FNUZ
#define LKI_CDNA3_COPY_BYTES 4
#define LKI_CDNA3_ADDS (LKI_ADDS_F32 | LKI_ADDS_F16X2 | LKI_ADDS_ALL_PAIRS | LKI_ADDS_F64)
#define LKI_CDNA3_WORD3 0x00020000
#define LKI_CDNA3_LOAD_BITS 2, 16, 17
#define LKI_CDNA3_STORE_BITS 2, 16, 17
#define LKI_CDNA3_CHECKS_SCALAR_OFFSET 0
#define LKI_CDNA3_CLUSTERS 0
#define LKI_CDNA3_TENSOR_UNIT 0
#define LKI_CDNA3_TRANSPOSING_READS 0

/* MI350. Its cache bits are those of CDNA 3. */
#define LKI_CDNA4_WAVE_SIZE 64
#define LKI_CDNA4_SHARED_BYTES 163840
#define LKI_CDNA4_SHARED_ARRAY_BYTES 163840
#define LKI_CDNA4_BANKS 64
#define LKI_CDNA4_CACHE_LINE 128
#define LKI_CDNA4_CHIPLETS 8
#define LKI_CDNA4_REGISTERS 256
#define LKI_CDNA4_MATRIX LKI_MFMA
#define LKI_CDNA4_FP8 LKI_FP8_OCP
#define LKI_CDNA4_COPY_BYTES 16
#define LKI_CDNA4_ADDS (LKI_ADDS_F32 | LKI_ADDS_F16X2 | LKI_ADDS_ALL_PAIRS | LKI_ADDS_F64)
#define LKI_CDNA4_WORD3 0x00020000
#define LKI_CDNA4_LOAD_BITS 2, 16, 17
#define LKI_CDNA4_STORE_BITS 2, 16, 17
#define LKI_CDNA4_CHECKS_SCALAR_OFFSET 1
#define LKI_CDNA4_CLUSTERS 0
#define LKI_CDNA4_TENSOR_UNIT 0
#define LKI_CDNA4_TRANSPOSING_READS 1

/* Radeon RX 6000. Its cache bits are glc 1, slc 2 and dlc 4. */
#define LKI_RDNA2_WAVE_SIZE 32
#define LKI_RDNA2_SHARED_BYTES 65536
#define LKI_RDNA2_SHARED_ARRAY_BYTES 65536
#define LKI_RDNA2_BANKS 32
#define LKI_RDNA2_CACHE_LINE 128
#define LKI_RDNA2_CHIPLETS 1
#define LKI_RDNA2_REGISTERS 256
#define LKI_RDNA2_MATRIX LKI_DOT_PRODUCTS
#define LKI_RDNA2_FP8 LKI_NO_FP8
#define LKI_RDNA2_COPY_BYTES 0
#define LKI_RDNA2_ADDS 0
#define LKI_RDNA2_WORD3 0x31014000
#define LKI_RDNA2_LOAD_BITS 2, 5, 5
#define LKI_RDNA2_STORE_BITS 3, 0, 0
#define LKI_RDNA2_CHECKS_SCALAR_OFFSET 1
#define LKI_RDNA2_CLUSTERS 0
#define LKI_RDNA2_TENSOR_UNIT 0
#define LKI_RDNA2_TRANSPOSING_READS 0

/* Radeon RX 7000, and RDNA 3.5. Its cache bits are glc 1, slc 2 and dlc 4. */
#define LKI_RDNA3_WAVE_SIZE 32
#define LKI_RDNA3_SHARED_BYTES 65536
#define LKI_RDNA3_SHARED_ARRAY_BYTES 65536
#define LKI_RDNA3_BANKS 32
#define LKI_RDNA3_CACHE_LINE 128
#define LKI_RDNA3_CHIPLETS 1
#define LKI_RDNA3_REGISTERS 256
#define LKI_RDNA3_MATRIX LKI_WMMA_REPEATED
#define LKI_RDNA3_FP8 LKI_NO_FP8
#define LKI_RDNA3_COPY_BYTES 0
#define LKI_RDNA3_ADDS LKI_ADDS_F32
#define LKI_RDNA3_WORD3 0x31004000
#define LKI_RDNA3_LOAD_BITS 6, 1, 1
#define LKI_RDNA3_STORE_BITS 7, 0, 0
#define LKI_RDNA3_CHECKS_SCALAR_OFFSET 1
#define LKI_RDNA3_CLUSTERS 0
#define LKI_RDNA3_TENSOR_UNIT 0
#define LKI_RDNA3_TRANSPOSING_READS 0

/* Radeon RX 9000. Its cache bits are nt 1 and a scope: 16 for the device, 24 for the system. */
#define LKI_RDNA4_WAVE_SIZE 32
#define LKI_RDNA4_SHARED_BYTES 65536
#define LKI_RDNA4_SHARED_ARRAY_BYTES 65536
#define LKI_RDNA4_BANKS 32
#define LKI_RDNA4_CACHE_LINE 128
#define LKI_RDNA4_CHIPLETS 1
#define LKI_RDNA4_REGISTERS 256
#define LKI_RDNA4_MATRIX LKI_WMMA
#define LKI_RDNA4_FP8 LKI_FP8_OCP
#define LKI_RDNA4_COPY_BYTES 0
#define LKI_RDNA4_ADDS (LKI_ADDS_F32 | LKI_ADDS_F16X2 | LKI_ADDS_ALL_PAIRS)
#define LKI_RDNA4_WORD3 0x31004000
#define LKI_RDNA4_LOAD_BITS 1, 16, 24
#define LKI_RDNA4_STORE_BITS 1, 16, 24
#define LKI_RDNA4_CHECKS_SCALAR_OFFSET 1
#define LKI_RDNA4_CLUSTERS 0
#define LKI_RDNA4_TENSOR_UNIT 0
#define LKI_RDNA4_TRANSPOSING_READS 0

/* H100 and H200. They have no buffer descriptors, and PTX names its cache policies. */
#define LKI_HOPPER_WAVE_SIZE 32
#define LKI_HOPPER_SHARED_BYTES 232448
#define LKI_HOPPER_SHARED_ARRAY_BYTES 49152
#define LKI_HOPPER_BANKS 32
#define LKI_HOPPER_CACHE_LINE 128
#define LKI_HOPPER_CHIPLETS 1
#define LKI_HOPPER_REGISTERS 255
#define LKI_HOPPER_MATRIX LKI_MMA_SYNC
#define LKI_HOPPER_FP8 LKI_FP8_OCP
#define LKI_HOPPER_COPY_BYTES 16
#define LKI_HOPPER_ADDS (LKI_ADDS_F32 | LKI_ADDS_F16X2 | LKI_ADDS_ALL_PAIRS | LKI_ADDS_F64)
#define LKI_HOPPER_WORD3 0
#define LKI_HOPPER_LOAD_BITS 0, 0, 0
#define LKI_HOPPER_STORE_BITS 0, 0, 0
#define LKI_HOPPER_CHECKS_SCALAR_OFFSET 1
#define LKI_HOPPER_CLUSTERS 1
#define LKI_HOPPER_TENSOR_UNIT 1
#define LKI_HOPPER_TRANSPOSING_READS 0

#endif
