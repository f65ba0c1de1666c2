/* The layout that compiled programs rely on, checked by every build on every processor. A line here never changes, but
 * for ENDS_WITH when a field is added. */
#include <ambi/ambi.h>

_Static_assert(sizeof(void *) == 8, "Ambi needs a 64-bit system");

#define FIELD(type, field, offset, bytes)                                                                              \
    _Static_assert(offsetof(type, field) == (offset) && sizeof((type){0}.field) == (bytes), #type "." #field " moved")

/* A later field in the padding would have an old program's junk for its value. */
#define ENDS_WITH(type, field)                                                                                         \
    _Static_assert(offsetof(type, field) + sizeof((type){0}.field) == sizeof(type), #type " must end with " #field)

#define SIZE(type, bytes) _Static_assert(sizeof(type) == (bytes), #type " cannot grow")

/* No call or field has these enums for its type, so the recorded ABI does not have them. */
#define FLAG(flag, value) _Static_assert((flag) == (value), #flag " changed")
FLAG(AMBI_QUEUE_TIMING, 1);
FLAG(AMBI_GRAPH_NO_FUSION, 1);
FLAG(AMBI_SAMPLER_LINEAR, 1);
FLAG(AMBI_SAMPLER_NORMALIZED, 2);

/* ---- Structs that carry their size, and may grow ---- */

FIELD(ambi_context_desc, size, 0, 8);
FIELD(ambi_context_desc, backend, 8, 4);
FIELD(ambi_context_desc, spirv, 12, 4);
FIELD(ambi_context_desc, device, 16, 8);
FIELD(ambi_context_desc, memory_cache_limit, 24, 8);
ENDS_WITH(ambi_context_desc, memory_cache_limit);

FIELD(ambi_queue_desc, size, 0, 8);
FIELD(ambi_queue_desc, flags, 8, 8);
ENDS_WITH(ambi_queue_desc, flags);

FIELD(ambi_graph_desc, size, 0, 8);
FIELD(ambi_graph_desc, flags, 8, 8);
ENDS_WITH(ambi_graph_desc, flags);

FIELD(ambi_module_desc, size, 0, 8);
FIELD(ambi_module_desc, constants, 8, 8);
FIELD(ambi_module_desc, constant_count, 16, 8);
ENDS_WITH(ambi_module_desc, constant_count);

FIELD(ambi_image_desc, size, 0, 8);
FIELD(ambi_image_desc, width, 8, 8);
FIELD(ambi_image_desc, height, 16, 8);
FIELD(ambi_image_desc, depth, 24, 8);
FIELD(ambi_image_desc, channels, 32, 4);
FIELD(ambi_image_desc, type, 36, 4);
ENDS_WITH(ambi_image_desc, type);

FIELD(ambi_sampler_desc, size, 0, 8);
FIELD(ambi_sampler_desc, flags, 8, 4);
FIELD(ambi_sampler_desc, address_mode, 12, 4);
ENDS_WITH(ambi_sampler_desc, address_mode);

FIELD(ambi_memory_stats, size, 0, 8);
FIELD(ambi_memory_stats, live_bytes, 8, 8);
FIELD(ambi_memory_stats, peak_live_bytes, 16, 8);
FIELD(ambi_memory_stats, reserved_bytes, 24, 8);
FIELD(ambi_memory_stats, peak_reserved_bytes, 32, 8);
FIELD(ambi_memory_stats, buffers_created, 40, 8);
FIELD(ambi_memory_stats, driver_allocations, 48, 8);
ENDS_WITH(ambi_memory_stats, driver_allocations);

/* ---- Structs that Ambi hands out one at a time, which may grow ---- */

FIELD(ambi_device_info, id, 0, 8);
FIELD(ambi_device_info, name, 8, 8);
FIELD(ambi_device_info, vendor, 16, 8);
FIELD(ambi_device_info, platform, 24, 8);
FIELD(ambi_device_info, driver_version, 32, 8);
FIELD(ambi_device_info, backend_name, 40, 8);
FIELD(ambi_device_info, same_as, 48, 8);
FIELD(ambi_device_info, index, 56, 4);
FIELD(ambi_device_info, backend, 60, 4);
FIELD(ambi_device_info, type, 64, 4);
FIELD(ambi_device_info, vendor_id, 68, 4);
FIELD(ambi_device_info, compute_units, 72, 4);
FIELD(ambi_device_info, max_group_size, 76, 4);
FIELD(ambi_device_info, spirv_version, 80, 4);
FIELD(ambi_device_info, memory_size, 88, 8);
FIELD(ambi_device_info, max_buffer_size, 96, 8);
FIELD(ambi_device_info, local_memory_size, 104, 8);
FIELD(ambi_device_info, shares_host_memory, 112, 1);
FIELD(ambi_device_info, has_fp16, 113, 1);
FIELD(ambi_device_info, has_fp64, 114, 1);
FIELD(ambi_device_info, has_images, 115, 1);
FIELD(ambi_device_info, is_simulated, 116, 1);

FIELD(ambi_module_info, producer, 0, 8);
FIELD(ambi_module_info, spirv_version, 8, 4);
FIELD(ambi_module_info, address_bits, 12, 4);
FIELD(ambi_module_info, kernel_count, 16, 4);
FIELD(ambi_module_info, constant_count, 20, 4);
FIELD(ambi_module_info, built_as, 24, 4);
FIELD(ambi_module_info, from_cache, 28, 1);

FIELD(ambi_kernel_info, name, 0, 8);
FIELD(ambi_kernel_info, index, 8, 4);
FIELD(ambi_kernel_info, arg_count, 12, 4);
FIELD(ambi_kernel_info, required_group_size, 16, 12);
FIELD(ambi_kernel_info, required_sub_group_size, 28, 4);

FIELD(ambi_arg_info, name, 0, 8);
FIELD(ambi_arg_info, type_name, 8, 8);
FIELD(ambi_arg_info, kind, 16, 4);
FIELD(ambi_arg_info, access, 20, 4);
FIELD(ambi_arg_info, number, 24, 4);
FIELD(ambi_arg_info, bits, 28, 4);
FIELD(ambi_arg_info, components, 32, 4);
FIELD(ambi_arg_info, size, 40, 8);
FIELD(ambi_arg_info, alignment, 48, 8);

FIELD(ambi_constant_info, name, 0, 8);
FIELD(ambi_constant_info, id, 8, 4);
FIELD(ambi_constant_info, number, 12, 4);
FIELD(ambi_constant_info, size, 16, 8);
FIELD(ambi_constant_info, default_bits, 24, 8);

/* ---- Structs that go by value or in arrays, and never change ---- */

FIELD(ambi_constant, id, 0, 4);
FIELD(ambi_constant, size, 8, 8);
FIELD(ambi_constant, value, 16, 8);
SIZE(ambi_constant, 24);

FIELD(ambi_image_region, origin, 0, 24);
FIELD(ambi_image_region, extent, 24, 24);
SIZE(ambi_image_region, 48);

FIELD(ambi_extent, row_size, 0, 8);
FIELD(ambi_extent, rows, 8, 8);
FIELD(ambi_extent, slices, 16, 8);
SIZE(ambi_extent, 24);

FIELD(ambi_layout, offset, 0, 8);
FIELD(ambi_layout, row_pitch, 8, 8);
FIELD(ambi_layout, slice_pitch, 16, 8);
SIZE(ambi_layout, 24);

FIELD(ambi_range, dimensions, 0, 4);
FIELD(ambi_range, global, 8, 24);
FIELD(ambi_range, group, 32, 24);
FIELD(ambi_range, offset, 56, 24);
SIZE(ambi_range, 80);

FIELD(ambi_arg, kind, 0, 4);
FIELD(ambi_arg, number, 4, 4);
FIELD(ambi_arg, size, 8, 8);
FIELD(ambi_arg, as, 16, 8);
SIZE(ambi_arg, 24);

FIELD(ambi_operand, name, 0, 8);
FIELD(ambi_operand, kind, 8, 4);
FIELD(ambi_operand, type, 12, 4);
FIELD(ambi_operand, as, 16, 8);
SIZE(ambi_operand, 24);
