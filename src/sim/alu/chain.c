#include "sim/alu/chain.h"

#include "runtime/grow.h"

chain lki_begin_chain(decoder *self)
{
    self->made->run = lki_step_runner();
    self->made->vector.first_step = (uint32_t)self->program->step_count;
    return (chain){self, FIRST_FREE_ROW};
}

/* Each constant of a program is spread over the lanes once. */
static const row *rows_of_constant(decoder *self, uint64_t value)
{
    static const pair zeros;
    void **slot = value ? lki_map_slot(&self->program->constants, value) : NULL;
    pair *made = slot && !*slot ? aligned_alloc(_Alignof(pair), sizeof *made) : NULL;
    if (made) {
        fill_row(made->half[0], (uint32_t)value, MAX_LANES);
        fill_row(made->half[1], (uint32_t)(value >> 32), MAX_LANES);
        *slot = made;
    }
    self->out_of_memory |= value && (!slot || !*slot);
    return slot && *slot ? (const row *)((pair *)*slot)->half : zeros.half;
}

static void add_step(chain *self, function_id function, sources from, unsigned floats, operand to)
{
    sim_program *program = self->decoder->program;
    if (!MAKE_ROOM(program->steps, program->step_count, program->step_capacity)) {
        self->decoder->out_of_memory = true;
        return;
    }
    step *added = &program->steps[program->step_count++];
    *added = (step){.run = lki_lane_function(function),
                    .to = to,
                    .rows = (uint8_t)lki_result_rows(function),
                    .spread = (uint8_t)lki_spread_of(function),
                    .floats = (uint8_t)floats};
    for (int i = 0; i < STEP_SOURCES; i++) {
        added->from[i] = from.at[i];
        if (!is_register(from.at[i]))
            added->constants[i] = rows_of_constant(self->decoder, from.at[i].value);
        else if (from.at[i].kind != VECTOR)
            added->scalars |= (uint8_t)(1 << i);
        if (is_register(from.at[i]) || from.at[i].value)
            added->sources = (uint8_t)(i + 1);
    }
    self->decoder->made->vector.steps++;
}

operand lki_compute(chain *self, function_id function, sources from, unsigned floats)
{
    operand result = registers_at(VECTOR, self->next_row, lki_result_rows(function));
    if (self->next_row + result.count > ROWS) {
        lki_refuse(self->decoder, "it has more modifiers than the simulator can combine");
        return constant_of(0);
    }
    self->next_row += result.count;
    add_step(self, function, from, floats, result);
    return result;
}

operand lki_derive(chain *self, function_id function, sources from)
{
    pair room[STEP_SOURCES + 1];
    for (int i = 0; i < STEP_SOURCES; i++) {
        if (is_register(from.at[i]))
            return lki_compute(self, function, from, 0);
        fill_row(room[i].half[0], (uint32_t)from.at[i].value, 32);
        fill_row(room[i].half[1], (uint32_t)(from.at[i].value >> 32), 32);
    }
    row *result = room[STEP_SOURCES].half;
    result[1][0] = 0;
    lki_lane_function(function)(result, (const row *)room[0].half, (const row *)room[1].half,
                                (const row *)room[2].half, (const row *)room[3].half, 32);
    operand folded = constant_of((uint64_t)result[1][0] << 32 | result[0][0]);
    folded.count = (uint8_t)lki_result_rows(function);
    return folded;
}

static bool reads(const step *reader, operand what)
{
    bool found = false;
    for (int i = 0; i < reader->sources; i++)
        found |= operands_overlap(reader->from[i], what) || reader->from[i].is_indexed ||
                 what.is_indexed;
    return found;
}

/* The step that computed the value writes the target itself, if no later step would notice. */
void lki_commit(chain *self, operand value, operand target)
{
    const sim_program *program = self->decoder->program;
    for (size_t i = program->step_count; i-- > self->decoder->made->vector.first_step;) {
        step *earlier = &program->steps[i];
        if (operands_overlap(earlier->to, value) && value.number >= FIRST_FREE_ROW) {
            earlier->to = target;
            return;
        }
        if (reads(earlier, value) || reads(earlier, target))
            break;
    }
    add_step(self, value.count > 1 ? do_move_64 : do_move, SOURCES(value), 0, target);
}
