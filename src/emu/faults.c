#include "emu/faults.h"

#include "emu/block.h"
#include "emu/locations.h"
#include "emu/report.h"

#include <string.h>
#include <ucontext.h>

static const int caught[] = {SIGSEGV, SIGBUS, SIGFPE};
enum { CAUGHT = sizeof caught / sizeof *caught };
static struct sigaction previous[CAUGHT];
static pthread_mutex_t handlers_lock = PTHREAD_MUTEX_INITIALIZER;
static int launches;
static fault_handler *_Atomic first_handler;

static void pass_on(int number, siginfo_t *info, void *context)
{
    /* A handler that we have replaced may have replaced ours, and pass the signal back. */
    enum { PASSED_ON = 0x6C6B };
    if (info->si_errno == PASSED_ON) {
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    info->si_errno = PASSED_ON;
    for (int i = 0; i < CAUGHT; i++) {
        if (caught[i] != number)
            continue;
        if (previous[i].sa_flags & SA_SIGINFO) {
            previous[i].sa_sigaction(number, info, context);
        } else if (previous[i].sa_handler != SIG_DFL && previous[i].sa_handler != SIG_IGN) {
            previous[i].sa_handler(number);
        } else {
            sigaction(number, &previous[i], NULL);
            raise(number);
        }
    }
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    const mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
#ifdef __x86_64__
    void *code = (void *)machine->gregs[REG_RIP];
#else
    void *code = (void *)machine->pc;
#endif
    fault_handler *first = first_handler;
    if (number == SIGSEGV && first && first(info->si_addr, code))
        return;
    emu_block *block = lki_running_block();
    if (!block || !lk_emu_running.lane) {
        pass_on(number, info, context);
        return;
    }
    block->fault.code = code;
    block->fault.signal = number;
    block->fault.address = info->si_addr;
    block->fault.thread = lk_emu_running.lane->thread;
    lki_abandon();
}

void lki_report_fault(emu_block *block)
{
    emu_place place = {"instruction", block->fault.code, NULL, block->number, block->fault.thread};
    emu_launch *launch = block->launch;
    bool is_overflow = lki_is_stack_guard(block, block->fault.address);
    if (is_overflow)
        place.code = lki_earlier_code_with_a_line(launch, place.code);
    if (block->fault.signal == SIGFPE)
        lki_report(launch, "integer division by zero", &place, NULL,
                   "or of the least integer by -1");
    else if (is_overflow)
        lki_report(launch, "stack overflow", &place, NULL, "a lane has %d KiB of stack",
                   EMU_STACK_BYTES >> 10);
    else
        lki_report(launch, "memory fault", &place, NULL, "address %p is not accessible%s",
                   block->fault.address, launch->checker ? "" : "; LANEKIT_CHECK=1 tells more");
}

static void set_handler(int which, bool is_wanted)
{
    /* For a lane the handler never returns, so its signal must stay unblocked. */
    struct sigaction found,
        ours = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    sigaction(caught[which], is_wanted ? &ours : &previous[which], &found);
    if (found.sa_sigaction != on_fault && is_wanted)
        previous[which] = found;
    else if (found.sa_sigaction != on_fault) /* The program has installed its own since. */
        sigaction(caught[which], &found, NULL);
}

void lki_catch_faults(void)
{
    pthread_mutex_lock(&handlers_lock);
    for (int i = 0; i < CAUGHT && launches == 0; i++)
        set_handler(i, true);
    launches++;
    pthread_mutex_unlock(&handlers_lock);
}

void lki_stop_catching_faults(void)
{
    pthread_mutex_lock(&handlers_lock);
    launches--;
    for (int i = 0; i < CAUGHT && launches == 0; i++)
        if (caught[i] != SIGSEGV || !first_handler)
            set_handler(i, false);
    pthread_mutex_unlock(&handlers_lock);
}

void lki_offer_faults_to(fault_handler *handler)
{
    pthread_mutex_lock(&handlers_lock);
    first_handler = handler;
    for (int i = 0; i < CAUGHT; i++)
        if (caught[i] == SIGSEGV)
            set_handler(i, handler || launches);
    pthread_mutex_unlock(&handlers_lock);
}

void lki_fault_stack_begin(fault_stack *stack)
{
    stack_t ours = {.ss_sp = stack->memory, .ss_size = sizeof stack->memory};
    stack->previous = (stack_t){.ss_flags = SS_DISABLE};
    sigaltstack(&ours, &stack->previous);
}

void lki_fault_stack_end(const fault_stack *stack)
{
    sigaltstack(&stack->previous, NULL);
}
