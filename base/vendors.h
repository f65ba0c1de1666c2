/* The PCI ids of the makers of GPUs. */
#ifndef AMBI_BASE_VENDORS_H
#define AMBI_BASE_VENDORS_H

enum { AMD_VENDOR_ID = 0x1002, INTEL_VENDOR_ID = 0x8086, NVIDIA_VENDOR_ID = 0x10de };

#endif
