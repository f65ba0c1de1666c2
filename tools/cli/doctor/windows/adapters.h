/* The devices of Device Manager that are GPUs, or that may register a compute driver for one. */
#ifndef AMBI_CLI_DOCTOR_WINDOWS_ADAPTERS_H
#define AMBI_CLI_DOCTOR_WINDOWS_ADAPTERS_H

#include <stdbool.h>

enum { ADAPTER_TEXT_SIZE = 1024 };

/* A text is empty if Windows has none. */
typedef struct {
    bool is_gpu;                         /* else an accelerator, or a software component of some device's driver */
    unsigned vendor, model;              /* 0 unless it is on the PCI bus */
    unsigned long problem;               /* Device Manager's code, or 0 */
    char name[ADAPTER_TEXT_SIZE];        /* "Intel(R) Iris(R) Xe Graphics" */
    char address[sizeof "0000:00:02.0"]; /* on that bus */
    char service[ADAPTER_TEXT_SIZE];     /* its kernel driver */
    char key[ADAPTER_TEXT_SIZE];         /* of the registry; its values name the next two */
    char opencl_driver[ADAPTER_TEXT_SIZE], level_zero_driver[ADAPTER_TEXT_SIZE];
} adapter;

/* Those that are present. Windows is asked once. */
const adapter *list_adapters(unsigned *count);

#endif
