/* What lanekit validate runs of the GEMM. */
#include <stddef.h>

#define FUSED " --alpha 0.5 --beta -2 --addend any --bias any"
/* Between them, these take each branch of an instance's epilogue and of its loads. */
#define EACH_EPILOGUE(instance, second_layout)                                                \
    instance " --shape 16,32,144 --out-dtype f16 --activation relu" FUSED,                    \
        instance " --shape 16,32,32 --out-dtype bf16 --activation relu" FUSED,                \
        instance " --shape 16,48,144 --out-dtype bf16 --activation gelu" FUSED second_layout, \
        instance " --shape 16,32,32 --out-dtype f32 --activation tanh" FUSED,                 \
        instance " --shape 5,13,21 --out-dtype f32 --activation sigmoid" FUSED second_layout
/* A tile for operands that are contiguous in k: a short last step of whole vectors, with more rows
 * than a tile has; one that is not whole vectors; rows that no vector load can take; and the whole
 * of the straight-line epilogue, which `usual` has. */
#define EACH_PIPELINE(instance, usual, rows, deep, even, odd)                                    \
    instance " --transpose-b --shape " rows ",40," deep " --out-dtype f32",                      \
        instance " --transpose-b --shape 9,264," even,                                           \
        instance " --transpose-b --shape 5,13," odd " --out-dtype bf16 --activation silu" FUSED, \
        instance " --transpose-b --shape 16,32,32 --activation relu --out-dtype " usual FUSED
#define TILE(type, tile) "--dtype " type " --instance gemm_" type "_" tile
#define EACH_TILE_OF_HALVES(type)                                              \
    EACH_PIPELINE(TILE(type, "large"), type, "261", "200", "70", "67"),        \
        EACH_PIPELINE(TILE(type, "medium"), type, "197", "200", "70", "67"),   \
        EACH_PIPELINE(TILE(type, "small"), type, "133", "392", "134", "131"),  \
        EACH_PIPELINE(TILE(type, "tiny"), type, "70", "328", "70", "67"),      \
        EACH_PIPELINE(TILE(type, "skinny"), type, "19", "1544", "262", "259"), \
        EACH_PIPELINE(TILE(type, "skinny_wide"), type, "37", "520", "134", "131")
#define EACH_TILE_OF_BYTES(type)                                                \
    EACH_PIPELINE(TILE(type, "large"), "bf16", "261", "272", "140", "131"),     \
        EACH_PIPELINE(TILE(type, "small"), "bf16", "133", "528", "268", "259"), \
        EACH_PIPELINE(TILE(type, "skinny"), "bf16", "19", "2576", "524", "515")
#define EACH_TILE_OF_FP8(type)                                                \
    EACH_TILE_OF_BYTES(type),                                                 \
        EACH_PIPELINE(TILE(type, "tiny"), "bf16", "69", "656", "140", "131"), \
        EACH_PIPELINE(TILE(type, "skinny_wide"), "bf16", "35", "1040", "268", "259")
#define BOTH_TRANSPOSED " --transpose-a --transpose-b"
#define SCALED " --scale-a each --scale-b each"
#define BLOCK_SCALED " --transpose-b --block-scale-a any --block-scale-b any"

const char *const gemm_cases[] = {
    "--shape 0,4,4",
    "--shape 3,5,0 --bias any",
    "--shape 1,1,1",
    "--shape 256,128,96 --instance gemm_f16_kn",
    "--shape 261,136,72 --instance gemm_f16_kn --out-dtype f32",
    "--shape 256,128,96 --instance gemm_f16_large --transpose-b --activation gelu" FUSED,
    "--shape 261,133,72 --instance gemm_f16_large --transpose-b",
    "--shape 136,72,136 --instance gemm_f16_any --transpose-a --activation relu",
    "--shape 130,67,133 --out-dtype f32" FUSED,
    "--shape 3,67,30,128 --transpose-b --out-dtype bf16 --activation gelu-tanh" FUSED,
    "--shape 8,64,1100",
    "--shape 2,5,21,520 --split-k 3 --transpose-b --activation silu" FUSED,
    "--dtype bf16 --shape 70,136,72 --instance gemm_bf16_kn",
    "--dtype bf16 --shape 261,33,72 --instance gemm_bf16_large --transpose-b",
    "--dtype bf16 --shape 72,130,136 --instance gemm_bf16_any --transpose-a "
    "--transpose-b",
    "--dtype bf16 --shape 72,24,136 --transpose-a --out-dtype f32",
    "--dtype f32 --shape 132,36,68 --transpose-a" FUSED,
    "--dtype f32 --shape 33,129,68 --transpose-b",
    "--dtype f64 --shape 132,36,52 --transpose-a --alpha 0.1 --beta -0.3 --addend any",
    "--dtype f64 --shape 2,17,131,35 --transpose-b",
    "--dtype f64 --shape 5,13,21 --transpose-a --transpose-b --addend any",
    "--dtype f64 --shape 20,34,64",
    "--dtype i8 --shape 144,48,272 --transpose-a --alpha -3 --beta 2 --addend any",
    "--dtype i8 --shape 33,21,400 --transpose-b --split-k 2",
    "--dtype i8 --shape 33,130,144 --transpose-b --scale-a each --scale-b each --bias any",
    "--dtype e4m3 --shape 130,48,144 --scale-a one --scale-b one",
    "--dtype e4m3fnuz --shape 33,47,144 --transpose-b --scale-a each --scale-b one --out-dtype f16",
    "--dtype e5m2 --shape 48,32,133 --transpose-a --scale-b each --out-dtype bf16",
    "--dtype e5m2fnuz --shape 20,48,128",
    "--dtype e5m2,e4m3 --shape 33,48,272 --transpose-b --scale-a one --scale-b each",
    "--dtype e4m3,e5m2 --shape 48,21,133 --transpose-a --out-dtype bf16",
    "--dtype e5m2fnuz,e4m3fnuz --shape 2,20,48,144 --out-dtype f16" FUSED,
    "--dtype e4m3fnuz,e5m2fnuz --shape 33,32,272 --transpose-b --split-k 2",
    EACH_EPILOGUE("--dtype e4m3" BLOCK_SCALED, ""),
    EACH_EPILOGUE("--dtype e4m3fnuz" BLOCK_SCALED, ""),
    "--dtype e4m3 --shape 2,133,20,1168" BLOCK_SCALED,
    "--dtype e4m3 --shape 17,264,512 --split-k 2" BLOCK_SCALED,
    "--dtype e4m3fnuz --shape 2,133,20,1168" BLOCK_SCALED,
    "--dtype e4m3fnuz --shape 17,264,512 --split-k 2" BLOCK_SCALED,
    "--dtype e2m1x2 --shape 2,132,20,2336 --transpose-b --out-dtype bf16 --activation relu" FUSED,
    "--dtype e2m1x2 --shape 17,264,1024 --transpose-b --split-k 2",
    "--dtype e2m1x2 --shape 16,32,32 --transpose-b --activation gelu" FUSED,
    "--dtype e2m1x2 --shape 2,5,13,352 --transpose-b --out-dtype f16" FUSED,
    "--dtype i8 --shape 9,24,400 --split-k 2 --out-dtype bf16 --activation gelu" SCALED FUSED,
    "--dtype i8 --shape 9,21,400 --split-k 2 --out-dtype f32 --scale-b one" FUSED,
    "--dtype e2m1x2 --shape 5,16,64 --transpose-b --out-dtype bf16 --activation silu" SCALED,
    EACH_EPILOGUE("--instance gemm_f16_kn", ""),
    EACH_EPILOGUE("--instance gemm_f16_tiny_any", BOTH_TRANSPOSED),
    EACH_EPILOGUE("--instance gemm_f16_any", BOTH_TRANSPOSED),
    EACH_EPILOGUE("--dtype bf16 --instance gemm_bf16_kn", ""),
    EACH_EPILOGUE("--dtype bf16 --instance gemm_bf16_large --transpose-b", ""),
    EACH_EPILOGUE("--dtype bf16 --instance gemm_bf16_any", BOTH_TRANSPOSED),
    EACH_EPILOGUE("--dtype bf16 --instance gemm_bf16_tiny_any", BOTH_TRANSPOSED),
    EACH_EPILOGUE("--dtype f32", BOTH_TRANSPOSED),
    EACH_EPILOGUE("--dtype i8" SCALED, BOTH_TRANSPOSED),
    EACH_EPILOGUE("--dtype e4m3" SCALED, BOTH_TRANSPOSED),
    EACH_EPILOGUE("--dtype e5m2" SCALED, BOTH_TRANSPOSED),
    EACH_EPILOGUE("--dtype e4m3fnuz" SCALED, BOTH_TRANSPOSED),
    EACH_EPILOGUE("--dtype e5m2fnuz" SCALED, BOTH_TRANSPOSED),
    EACH_EPILOGUE("--dtype e5m2,e4m3" SCALED, BOTH_TRANSPOSED),
    EACH_EPILOGUE("--dtype e4m3,e5m2" SCALED, BOTH_TRANSPOSED),
    EACH_EPILOGUE("--dtype e5m2fnuz,e4m3fnuz" SCALED, BOTH_TRANSPOSED),
    EACH_EPILOGUE("--dtype e4m3fnuz,e5m2fnuz" SCALED, BOTH_TRANSPOSED),
    EACH_TILE_OF_HALVES("f16"),
    EACH_TILE_OF_HALVES("bf16"),
    EACH_TILE_OF_BYTES("i8"),
    EACH_TILE_OF_FP8("e4m3"),
    EACH_TILE_OF_FP8("e4m3fnuz"),
    NULL,
};
