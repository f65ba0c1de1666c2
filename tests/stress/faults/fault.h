/* The ways in which a test can make something fail, on the driver that the environment names: the Level Zero simulator,
 * or an OpenCL driver behind the saboteur. */
#ifndef AMBI_TESTS_STRESS_FAULTS_FAULT_H
#define AMBI_TESTS_STRESS_FAULTS_FAULT_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    FAULT_ALLOCATION, /* one of Ambi's allocations fails */
    FAULT_FAMINE,     /* that one and every later one */
    FAULT_CALL,       /* a driver call, of any kind but a release, runs out of host memory */
    FAULT_FULL,       /* one that needs the device's memory finds none; on the simulator only */
    FAULT_LOSS,       /* a driver call finds the device lost */
} fault;

/* For the nth allocation or call from now. 0 calls it off. */
void fault_arm(fault kind, uint64_t nth);

/* True until it has struck. */
bool fault_is_armed(fault kind);

bool driver_is_opencl(void);

/* Fails the test if any of the driver's objects is live. */
void driver_check_leaks(void);

#endif
