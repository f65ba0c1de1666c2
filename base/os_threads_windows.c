/* Threads and their locks.
 *
 * A thread needs Windows' loader lock to begin and to end. A DLL's constructors and destructors hold that lock, and may
 * create, use and release contexts. So nothing here waits without limit for either of those two steps. */
#include "base/os_shared_windows.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <winternl.h>

enum { STACK_SIZE = 8 << 20, MILLISECONDS_TO_BEGIN = 200, MILLISECOND = 1000000, TIMER_TICK = 100 };

/* Windows 10 has this since version 1803. */
enum { HIGH_RESOLUTION_TIMER = 2 };

struct os_thread {
    void *(*run)(void *);
    void *argument;
    atomic_flag is_taken; /* by the thread, or by a join that comes before it has begun */
    bool has_begun, has_returned;
    atomic_int owners; /* the thread, and whoever will join or detach it */
};

static SRWLOCK lock = SRWLOCK_INIT; /* for every thread's flags */
static CONDITION_VARIABLE changed = CONDITION_VARIABLE_INIT;

static void raise_flag(bool *flag) {
    AcquireSRWLockExclusive(&lock);
    *flag = true;
    ReleaseSRWLockExclusive(&lock);
    WakeAllConditionVariable(&changed);
}

static bool await_flag(const bool *flag, DWORD milliseconds) {
    AcquireSRWLockExclusive(&lock);
    while (!*flag && SleepConditionVariableSRW(&changed, &lock, milliseconds, 0)) continue;
    bool is_raised = *flag;
    ReleaseSRWLockExclusive(&lock);
    return is_raised;
}

static void run_unless_taken(os_thread self) {
    if (atomic_flag_test_and_set(&self->is_taken)) return;
    raise_flag(&self->has_begun);
    self->run(self->argument);
    raise_flag(&self->has_returned);
}

static DWORD WINAPI run_thread(void *argument) {
    os_thread self = argument;
    run_unless_taken(self);
    os_detach_thread(self);
    return 0;
}

/* Windows has no call for this, but the lock has had one place in the environment block of every 64-bit version. */
bool os_holds_up_new_threads(void) {
    enum { LOADER_LOCK = 0x110 };
    PROCESS_BASIC_INFORMATION process;
    if (NtQueryInformationProcess(GetCurrentProcess(), ProcessBasicInformation, &process, sizeof process, NULL) < 0)
        return false;
    const CRITICAL_SECTION *loader_lock = *(const CRITICAL_SECTION **)((char *)process.PebBaseAddress + LOADER_LOCK);
    return (uintptr_t)loader_lock->OwningThread == GetCurrentThreadId();
}

/* It waits for the thread to begin, since a FreeLibrary() that came first would keep it from work that a destructor
 * then waits for. The stack is as large as on Linux, for callbacks that build kernels. */
bool os_start_thread(os_thread *thread, void *(*run)(void *), void *argument) {
    os_thread self = *thread = malloc(sizeof *self);
    if (!self) return false;
    *self = (struct os_thread){.run = run, .argument = argument, .is_taken = ATOMIC_FLAG_INIT, .owners = 2};
    /* Not _beginthreadex(), which in the UCRT asks the loader for a reference to this DLL. */
    HANDLE handle = CreateThread(NULL, STACK_SIZE, run_thread, self, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (!handle) {
        free(self);
        return false;
    }
    CloseHandle(handle);
    if (!os_holds_up_new_threads()) await_flag(&self->has_begun, MILLISECONDS_TO_BEGIN);
    return true;
}

bool os_await_return(os_thread thread, DWORD milliseconds) {
    return await_flag(&thread->has_returned, milliseconds);
}

/* What is left of the thread afterwards runs in code that stays loaded. */
void os_join_thread(os_thread thread) {
    run_unless_taken(thread);
    os_await_return(thread, INFINITE);
    os_detach_thread(thread);
}

void os_detach_thread(os_thread thread) {
    if (atomic_fetch_sub(&thread->owners, 1) == 1) free(thread);
}

void os_end_thread(void) {
    ExitThread(0);
}

void os_yield(void) {
    SwitchToThread();
}

/* Sleep() is the last resort, as it rounds up to 16 ms. */
void os_sleep(uint32_t nanoseconds) {
    HANDLE timer = CreateWaitableTimerExW(NULL, NULL, HIGH_RESOLUTION_TIMER, TIMER_ALL_ACCESS);
    LARGE_INTEGER from_now = {.QuadPart = -(int64_t)(nanoseconds / TIMER_TICK + 1)};
    if (timer && SetWaitableTimer(timer, &from_now, 0, NULL, NULL, FALSE))
        WaitForSingleObject(timer, INFINITE);
    else
        Sleep(nanoseconds / MILLISECOND + 1);
    if (timer) CloseHandle(timer);
}

void os_once(os_once_flag *flag, void (*run)(void)) {
    BOOL is_first;
    if (!InitOnceBeginInitialize((INIT_ONCE *)flag, 0, &is_first, NULL) || !is_first) return;
    run();
    InitOnceComplete((INIT_ONCE *)flag, 0, NULL);
}

void os_mutex_init(os_mutex *mutex) {
    InitializeSRWLock((SRWLOCK *)mutex);
}

void os_mutex_destroy(os_mutex *mutex) {
    (void)mutex;
}

bool os_try_lock(os_mutex *mutex) {
    return TryAcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void os_lock(os_mutex *mutex) {
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void os_unlock(os_mutex *mutex) {
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void os_condition_init(os_condition *condition) {
    InitializeConditionVariable((CONDITION_VARIABLE *)condition);
}

void os_condition_destroy(os_condition *condition) {
    (void)condition;
}

void os_condition_wait(os_condition *condition, os_mutex *held) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)held, INFINITE, 0);
}

void os_condition_wake(os_condition *condition) {
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}
