#include "ops/common/command_shapes.h"
#include "tensor_map_transpose/arguments.h"

LK_DECLARE_KERNEL(tensor_map_transpose_f32);

static outcome plan(job *call)
{
    static const lk_type types[] = {LK_F32, 0};
    const tensor *in = &call->inputs[0];
    STEP(require_type(call, in, types));
    STEP(require_rank(call, in, 2, 2));
    call->output.type = LK_F32;
    call->output.shape = (shape){2, {in->shape.sizes[1], in->shape.sizes[0]}};
    return DONE;
}

static lk_tensor_map map_of(void *base, const shape *matrix)
{
    uint64_t rows = (uint64_t)matrix->sizes[0], columns = (uint64_t)matrix->sizes[1];
    return (lk_tensor_map){.type = LK_F32,
                           .rank = 2,
                           .base = base,
                           .dims = {columns, rows},
                           .strides = {columns * sizeof(float)},
                           .box = {MAP_TILE_SIDE, MAP_TILE_SIDE},
                           .element_strides = {1, 1},
                           .swizzle = 128};
}

static lk_status launch(const job *call, lk_stream *stream)
{
    const shape *in = &call->inputs[0].shape;
    if (count_of(in) == 0)
        return LK_OK;
    map_transpose_arguments args = {map_of(call->device_inputs[0], in),
                                    map_of(call->device_output, &call->output.shape)};
    lk_grid grid = lk_grid_3d(lk_ceil_div(in->sizes[1], MAP_TILE_SIDE),
                              lk_ceil_div(in->sizes[0], MAP_TILE_SIDE), 1);
    lk_status status = lk_tensor_map_encode(call->device, &args.in);
    status = status ? status : lk_tensor_map_encode(call->device, &args.out);
    return status ? status : lk_launch(stream, &tensor_map_transpose_f32, grid, &args, sizeof args);
}

static const char *const cases[] = {"--shape 4,4", "--shape 64,96", "--shape 68,1732", NULL};

static const operation tensor_map_transpose_operation = {
    .name = "tensor-map-transpose",
    .usage = "X.npy\tthrough tensor maps; a matrix of f32 whose sides are multiples of 4",
    .input_count = 1,
    .default_type = LK_F32,
    .alignment = 4,
    .is_demonstration = true,
    .plan = plan,
    .launch = launch,
    .reference = transpose_reference,
    .cases = cases,
};

const operation *const tensor_map_transpose_operations[] = {&tensor_map_transpose_operation, NULL};
