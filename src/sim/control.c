/* Branches, waits, barriers, cache control and the mode register. */
#include "sim/alu/arithmetic.h"
#include "sim/check/check.h"
#include "sim/load/decoder.h"

#include <stdlib.h>
#include <time.h>

static void do_nothing(sim_wave *wave, const instruction *self)
{
    (void)wave, (void)self;
}

static void end_wave(sim_wave *wave, const instruction *self)
{
    (void)self;
    lki_sim_end_wave(wave);
}

static void trap(sim_wave *wave, const instruction *self)
{
    lki_sim_stop(wave, "trap", "`%s` would make the runtime abort the program", self->text);
}

static void interrupt_host(sim_wave *wave, const instruction *self)
{
    const sim_host *host = &wave->block->launch->host;
    const char *problem = host->interrupt ? host->interrupt() : "only lanekit exec answers it";
    if (problem)
        lki_sim_stop(wave, "unanswered call to the host", "`%s`: %s", self->text, problem);
    wave->block->common.progressed = true;
}

static void go_to(sim_wave *wave, const instruction *target)
{
    if (!target)
        lki_sim_stop(wave, "wild jump", "its target is no instruction of the kernel");
    if (target <= wave->current)
        lki_watch_loop(wave);
    wave->next = target;
}

static const instruction *starting_at(const sim_program *program, uint64_t address)
{
    const instruction *found = lki_instruction_at(program, address);
    return found && found->address == address ? found : NULL;
}

enum { IF_ZERO, IF_NOT_ZERO };

/* An unconditional branch tests an operand that is not there, and so is zero. */
static void branch(sim_wave *wave, const instruction *self)
{
    uint64_t tested = read_scalar(&wave->value, self->from[0]);
    if (wave->check)
        lki_check_branch(wave, tested, lki_unset_scalar(wave, self->from[0]));
    if ((tested != 0) == self->code)
        go_to(wave, self->immediate < 0 ? NULL : wave->program->instructions + self->immediate);
}

/* A branch's immediate counts words from the next instruction, until this makes it an index. */
void lki_link_branches(sim_program *program)
{
    for (instruction *at = program->instructions; at < program->instructions + program->count; at++)
        if (at->run == branch) {
            const instruction *target = starting_at(
                program, at->address + at->bytes + 4 * (uint64_t)(int64_t)at->immediate);
            at->immediate = target ? (int32_t)(target - program->instructions) : -1;
            if (target && target < at)
                lki_find_polls(program, target, at);
        }
}

static void give(sim_wave *wave, operand target, uint64_t value)
{
    write_scalar(&wave->value, target, value);
    if (wave->check)
        write_scalar(&wave->check->unset, target, 0);
}

static void get_pc(sim_wave *wave, const instruction *self)
{
    give(wave, self->to[0], (uintptr_t)code_of(wave, self) + self->bytes);
}

static void jump(sim_wave *wave, const instruction *self)
{
    uint64_t target = read_scalar(&wave->value, self->from[0]);
    if (wave->check)
        lki_check_branch(wave, 0, lki_unset_scalar(wave, self->from[0]));
    if (self->to[0].kind != NO_OPERAND)
        get_pc(wave, self);
    go_to(wave, starting_at(wave->program, target - (uintptr_t)wave->program->object->image));
}

static void barrier(sim_wave *wave, const instruction *self)
{
    if (self->code & SIGNALS)
        lki_sim_arrive(wave);
    if (self->code & WAITS && wave->barriers > wave->block->barriers)
        wave->state = AT_BARRIER;
}

/* Every access is done when it is issued, so only the checker has anything to wait for. */
static void wait_for_counters(sim_wave *wave, const instruction *self)
{
    if (wave->check)
        lki_check_wait(wave, self->waits);
}

static void control_cache(sim_wave *wave, const instruction *self)
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    if (wave->check)
        lki_check_cache_control(wave, (cache_action)self->code, (lk_scope)self->immediate);
}

/* The real counter of time runs at 100 MHz. */
static void read_clock(sim_wave *wave, const instruction *self)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    give(wave, self->to[0], (uint64_t)now.tv_sec * 100000000 + (uint64_t)now.tv_nsec / 10);
    if (wave->check)
        lki_issue(wave, SCALAR_LOADS, NULL);
}

/* MODE has the rounding modes in bits 0 to 3, and in bits 4 to 7 whether subnormals are kept. */
enum { USUAL_MODE = 0xF0, F32_SUBNORMALS = 0x30, UNUSED_MODE_BITS = 0x7FFF00 };

static uint32_t mode_of(const sim_wave *wave)
{
    return wave->flushes_f32 ? USUAL_MODE & ~F32_SUBNORMALS : USUAL_MODE;
}

void lki_set_mode(sim_wave *wave, uint32_t mode)
{
    wave->flushes_f32 = !(mode & F32_SUBNORMALS);
    if ((mode & ~(uint32_t)UNUSED_MODE_BITS) != mode_of(wave))
        lki_sim_stop(wave, "unknown mode",
                     "MODE is %#x, but the simulator only rounds to nearest, and flushes only f32",
                     mode);
}

/* The code is the mask of a field of the register. */
static void set_mode(sim_wave *wave, const instruction *self)
{
    uint32_t value = (uint32_t)read_scalar(&wave->value, self->from[0]);
    lki_set_mode(wave, choose_bits(self->code, value << lki_lowest_bit(self->code), mode_of(wave)));
}

static void get_register(sim_wave *wave, const instruction *self)
{
    uint32_t value = self->immediate ? (uint32_t)self->immediate : mode_of(wave);
    give(wave, self->to[0], (value & self->code) >> lki_lowest_bit(self->code));
}

/* Reads hwreg(NAME) or hwreg(NAME, offset, size). */
static void take_hardware_register(decoder *self)
{
    const char *name = lki_take_modifier(self, "hwreg");
    char *rest = name ? strchr(name, ',') : NULL;
    uint32_t offset = rest ? (uint32_t)strtoul(rest + 1, &rest, 10) & 31 : 0;
    uint32_t size = rest && *rest ? (uint32_t)strtoul(rest + 1, NULL, 10) : 32;
    self->made->code = (uint32_t)low_bits(size ? size : 1) << offset;
    if (self->made->run == get_register && lki_after(name, "HW_REG_SH_MEM_BASES"))
        self->made->immediate = (SHARED_APERTURE & 0xFFFF0000) | PRIVATE_APERTURE >> 16;
    else if (self->made->run == set_mode && lki_after(name, "HW_REG_FLAT_SCR_"))
        self->made->run = do_nothing; /* Each wave's scratch starts at zero. */
    else if (!lki_after(name, "HW_REG_MODE") && !lki_after(name, "HW_REG_WAVE_MODE"))
        lki_refuse(self, "the hardware register %s is unknown", name ? name : "");
}

/* RDNA has counters of its own for stores, and RDNA 4 for scalar loads too. */
static void take_counts(decoder *self, uint32_t queues)
{
    uint8_t *waits = self->made->waits;
    memset(waits, NO_WAIT, QUEUES);
    if (!queues) {
        waits[LOADS] = (uint8_t)lki_take_number(self, "vmcnt", NO_WAIT);
        waits[LDS_OPERATIONS] = waits[SCALAR_LOADS] =
            (uint8_t)lki_take_number(self, "lgkmcnt", NO_WAIT);
        lki_take_modifier(self, "expcnt");
        return;
    }
    if (self->text.argument_count > 1)
        lki_take_operand(self, NUMBER, 1);
    uint64_t count = lki_take_operand(self, NUMBER, 1).value;
    /* In a combined wait, the count for LDS is in the low byte. */
    bool is_combined = queues & (1 << LOADS | 1 << STORES) && queues & 1 << LDS_OPERATIONS;
    for (int i = 0; i < QUEUES; i++)
        if (queues >> i & 1)
            waits[i] = (uint8_t)(is_combined && i != LDS_OPERATIONS ? count >> 8 : count) & 63;
}

enum { FROM_BITS = -1, IGNORES_OPERANDS = -2 };

/* The operand is a register that a branch tests, or the scope of a cache instruction. */
/* clang-format off */
static const struct {
    const char *names;
    instruction_function *run;
    uint32_t code;
    int operand;
} rows[] = {
    {"s_nop v_nop s_delay_alu s_wait_alu s_waitcnt_depctr s_clause s_setprio s_sleep s_wakeup "
     "s_inst_prefetch s_set_inst_prefetch_distance s_icache_inv s_incperflevel s_decperflevel s_wait_expcnt "
     "s_waitcnt_expcnt s_wait_samplecnt s_wait_bvhcnt s_set_gpr_idx_off s_prefetch_inst "
     "s_prefetch_inst_pc_rel s_prefetch_data s_prefetch_data_pc_rel s_sendmsg s_dcache_wb",
                                       do_nothing, 0, IGNORES_OPERANDS},
    {"s_trap s_sethalt s_code_end",    trap, 0, IGNORES_OPERANDS},
    {"s_endpgm",                       end_wave, 0, 0},
    {"s_branch",                       branch, IF_ZERO, 0},
    {"s_cbranch_scc0",                 branch, IF_ZERO, SCC},
    {"s_cbranch_scc1",                 branch, IF_NOT_ZERO, SCC},
    {"s_cbranch_vccz",                 branch, IF_ZERO, VCC},
    {"s_cbranch_vccnz",                branch, IF_NOT_ZERO, VCC},
    {"s_cbranch_execz",                branch, IF_ZERO, EXEC},
    {"s_cbranch_execnz",               branch, IF_NOT_ZERO, EXEC},
    {"s_getpc_b64",                    get_pc, 0, 0},
    {"s_setpc_b64 s_swappc_b64",       jump, 0, 0},
    {"s_barrier",                      barrier, SIGNALS | WAITS, 0},
    {"s_barrier_signal",               barrier, SIGNALS, 0},
    {"s_barrier_wait",                 barrier, WAITS, 0},
    {"s_waitcnt",                      wait_for_counters, 0, 0},
    {"s_wait_loadcnt s_waitcnt_vmcnt", wait_for_counters, 1 << LOADS, 0},
    {"s_wait_storecnt s_waitcnt_vscnt", wait_for_counters, 1 << STORES, 0},
    {"s_wait_dscnt",                   wait_for_counters, 1 << LDS_OPERATIONS, 0},
    {"s_wait_kmcnt",                   wait_for_counters, 1 << SCALAR_LOADS, 0},
    {"s_waitcnt_lgkmcnt",              wait_for_counters, 1 << LDS_OPERATIONS | 1 << SCALAR_LOADS, 0},
    {"s_wait_loadcnt_dscnt",           wait_for_counters, 1 << LOADS | 1 << LDS_OPERATIONS, 0},
    {"s_wait_storecnt_dscnt",          wait_for_counters, 1 << STORES | 1 << LDS_OPERATIONS, 0},
    {"buffer_gl0_inv",                 control_cache, INVALIDATE, LK_SCOPE_BLOCK},
    {"buffer_gl1_inv buffer_wbinvl1 buffer_wbinvl1_vol buffer_invl2",
                                       control_cache, INVALIDATE, LK_SCOPE_DEVICE},
    {"buffer_inv global_inv",          control_cache, INVALIDATE, FROM_BITS},
    {"buffer_wbl2 global_wb",          control_cache, WRITE_BACK, FROM_BITS},
    {"s_dcache_inv s_dcache_inv_vol",  control_cache, INVALIDATE_SCALAR, LK_SCOPE_DEVICE},
    {"s_memtime s_memrealtime",        read_clock, 0, 0},
    {"s_round_mode",                   set_mode, 0x0F, 0},
    {"s_denorm_mode",                  set_mode, 0xF0, 0},
    {"s_setreg_b32 s_setreg_imm32_b32", set_mode, 0, 0},
    {"s_getreg_b32",                   get_register, 0, 0},
};
/* clang-format on */

static void take_message(decoder *self)
{
    const char *message = lki_take_modifier(self, "sendmsg");
    if (lki_after(message, "MSG_INTERRUPT"))
        self->made->run = interrupt_host;
    else if (!lki_after(message, "MSG_DEALLOC_VGPRS"))
        lki_refuse(self, "the message is unknown");
}

static void ignore_operands(decoder *self)
{
    statement *text = &self->text;
    if (strcmp(text->mnemonic, "s_nop") == 0)
        self->made->wait_states += lki_take_operand(self, NUMBER, 1).value & 15;
    else if (strcmp(text->mnemonic, "s_set_gpr_idx_off") == 0)
        self->index_mode = 0;
    else if (strcmp(text->mnemonic, "s_sendmsg") == 0)
        take_message(self);
    text->argument_count = text->modifier_count = 0;
}

static void take_operands(decoder *self, int given)
{
    instruction *made = self->made;
    instruction_function *run = made->run;
    if (run == get_pc || run == read_clock || run == get_register ||
        (run == jump && self->text.argument_count > 1))
        made->to[0] = lki_take_scalar_target(self, run == get_register ? 1 : 2);
    if (run == jump || run == set_mode)
        made->from[0] = lki_take_operand(self, SGPR | NUMBER, run == jump ? 2 : 1);
    if (run == get_register || (run == set_mode && !made->code))
        take_hardware_register(self);
    if (run == branch)
        made->immediate = sign_extended((uint32_t)lki_take_operand(self, NUMBER, 1).value, 16);
    if (run == branch && given)
        made->from[0] = registers_at(SCALAR, given, given == SCC ? 1 : self->arch->wave_size / 32);
    if (run == barrier && self->text.argument_count &&
        (uint16_t)lki_take_operand(self, NUMBER, 1).value != 0xFFFF)
        lki_refuse(self, "only the block's own barrier is known");
    if (run == wait_for_counters)
        take_counts(self, made->code);
    if (run == control_cache)
        made->immediate = given == FROM_BITS ? (int)lki_take_cache_bits(self, false).scope : given;
    if (run == control_cache && made->code == WRITE_BACK && made->immediate != LK_SCOPE_BLOCK)
        made->traits = WRITES_BACK;
}

static flow_kind flow_of(instruction_function *run)
{
    return run == branch                    ? BRANCHES
           : run == jump                    ? JUMPS
           : run == end_wave || run == trap ? ENDS
           : run == barrier                 ? MEETS
           : run == wait_for_counters       ? WAITS_FOR_COUNTERS
           : run == interrupt_host          ? CALLS_HOST
                                            : GOES_ON;
}

bool lki_decode_control(decoder *self)
{
    const __typeof__(*rows) *row = FIND_ROW(self, rows, self->text.mnemonic);
    if (!row)
        return false;
    self->made->run = row->run;
    self->made->code = row->code;
    if (row->operand == IGNORES_OPERANDS)
        ignore_operands(self);
    else
        take_operands(self, row->operand);
    self->made->flow = (uint8_t)flow_of(self->made->run);
    return true;
}
