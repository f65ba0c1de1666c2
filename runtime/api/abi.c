/* The layout that compiled programs rely on, checked by every build on every processor. A line here never changes, but
 * for ENDS_WITH when a field is added. */
#include <ambi/ambi.h>

_Static_assert(sizeof(void *) == 8, "Ambi needs a 64-bit system");

#define FIELD(type, field, offset, field_type)                                                                         \
    _Static_assert(offsetof(type, field) == (offset) &&                                                                \
                       __builtin_types_compatible_p(__typeof__((type){0}.field), field_type),                          \
                   #type "." #field " changed")

/* A later field in the padding would have an old program's junk for its value. */
#define ENDS_WITH(type, field)                                                                                         \
    _Static_assert(offsetof(type, field) + sizeof((type){0}.field) == sizeof(type), #type " must end with " #field)

#define SIZE(type, bytes) _Static_assert(sizeof(type) == (bytes), #type " cannot grow")

/* No call or field has these enums for its type, so the recorded ABI does not have them. */
#define FLAG(flag, value) _Static_assert((flag) == (value), #flag " changed")
FLAG(AMBI_CONTEXT_CHECK_BOUNDS, 1);
FLAG(AMBI_QUEUE_TIMING, 1);
FLAG(AMBI_GRAPH_NO_FUSION, 1);
FLAG(AMBI_MATH_CONTRACT, 1);
FLAG(AMBI_MATH_MAD, 2);
FLAG(AMBI_MATH_NO_SIGNED_ZEROS, 4);
FLAG(AMBI_MATH_FINITE, 8);
FLAG(AMBI_MATH_UNSAFE, 16);
FLAG(AMBI_MATH_FLUSH_DENORMALS, 32);
FLAG(AMBI_MATH_ROUNDED_DIVISION, 64);
FLAG(AMBI_SAMPLER_LINEAR, 1);
FLAG(AMBI_SAMPLER_NORMALIZED, 2);

/* ---- Structs that carry their size, and may grow ---- */

FIELD(ambi_context_desc, size, 0, size_t);
FIELD(ambi_context_desc, backend, 8, ambi_backend);
FIELD(ambi_context_desc, spirv, 12, ambi_spirv_mode);
FIELD(ambi_context_desc, device, 16, const char *);
FIELD(ambi_context_desc, memory_cache_limit, 24, uint64_t);
FIELD(ambi_context_desc, flags, 32, uint64_t);
ENDS_WITH(ambi_context_desc, flags);

FIELD(ambi_queue_desc, size, 0, size_t);
FIELD(ambi_queue_desc, flags, 8, uint64_t);
ENDS_WITH(ambi_queue_desc, flags);

FIELD(ambi_graph_desc, size, 0, size_t);
FIELD(ambi_graph_desc, flags, 8, uint64_t);
FIELD(ambi_graph_desc, repeat_while, 16, ambi_buffer *);
FIELD(ambi_graph_desc, turns, 24, ambi_buffer *);
FIELD(ambi_graph_desc, max_turns, 32, uint64_t);
ENDS_WITH(ambi_graph_desc, max_turns);

FIELD(ambi_module_desc, size, 0, size_t);
FIELD(ambi_module_desc, constants, 8, const ambi_constant *);
FIELD(ambi_module_desc, constant_count, 16, size_t);
FIELD(ambi_module_desc, math, 24, uint64_t);
ENDS_WITH(ambi_module_desc, math);

FIELD(ambi_image_desc, size, 0, size_t);
FIELD(ambi_image_desc, width, 8, size_t);
FIELD(ambi_image_desc, height, 16, size_t);
FIELD(ambi_image_desc, depth, 24, size_t);
FIELD(ambi_image_desc, channels, 32, uint32_t);
FIELD(ambi_image_desc, type, 36, ambi_channel_type);
ENDS_WITH(ambi_image_desc, type);

FIELD(ambi_sampler_desc, size, 0, size_t);
FIELD(ambi_sampler_desc, flags, 8, uint32_t);
FIELD(ambi_sampler_desc, address_mode, 12, ambi_address_mode);
ENDS_WITH(ambi_sampler_desc, address_mode);

FIELD(ambi_memory_stats, size, 0, size_t);
FIELD(ambi_memory_stats, live_bytes, 8, uint64_t);
FIELD(ambi_memory_stats, peak_live_bytes, 16, uint64_t);
FIELD(ambi_memory_stats, reserved_bytes, 24, uint64_t);
FIELD(ambi_memory_stats, peak_reserved_bytes, 32, uint64_t);
FIELD(ambi_memory_stats, buffers_created, 40, uint64_t);
FIELD(ambi_memory_stats, driver_allocations, 48, uint64_t);
ENDS_WITH(ambi_memory_stats, driver_allocations);

/* ---- Structs that Ambi hands out one at a time, which may grow ---- */

FIELD(ambi_device_info, id, 0, const char *);
FIELD(ambi_device_info, name, 8, const char *);
FIELD(ambi_device_info, vendor, 16, const char *);
FIELD(ambi_device_info, platform, 24, const char *);
FIELD(ambi_device_info, driver_version, 32, const char *);
FIELD(ambi_device_info, backend_name, 40, const char *);
FIELD(ambi_device_info, same_as, 48, const char *);
FIELD(ambi_device_info, index, 56, uint32_t);
FIELD(ambi_device_info, backend, 60, ambi_backend);
FIELD(ambi_device_info, type, 64, ambi_device_type);
FIELD(ambi_device_info, vendor_id, 68, uint32_t);
FIELD(ambi_device_info, compute_units, 72, uint32_t);
FIELD(ambi_device_info, max_group_size, 76, uint32_t);
FIELD(ambi_device_info, spirv_version, 80, uint32_t);
FIELD(ambi_device_info, memory_size, 88, uint64_t);
FIELD(ambi_device_info, max_buffer_size, 96, uint64_t);
FIELD(ambi_device_info, local_memory_size, 104, uint64_t);
FIELD(ambi_device_info, shares_host_memory, 112, bool);
FIELD(ambi_device_info, has_fp16, 113, bool);
FIELD(ambi_device_info, has_fp64, 114, bool);
FIELD(ambi_device_info, has_images, 115, bool);
FIELD(ambi_device_info, is_simulated, 116, bool);
FIELD(ambi_device_info, has_addresses, 117, bool);
FIELD(ambi_device_info, shares_addresses, 118, bool);
FIELD(ambi_device_info, sub_group_sizes, 120, uint32_t);
FIELD(ambi_device_info, uuid, 128, const char *);
FIELD(ambi_device_info, pci_address, 136, const char *);
FIELD(ambi_device_info, matrix_shapes, 144, const ambi_matrix_shape *const *);
FIELD(ambi_device_info, matrix_shape_count, 152, uint32_t);

FIELD(ambi_matrix_shape, rows, 0, uint32_t);
FIELD(ambi_matrix_shape, columns, 4, uint32_t);
FIELD(ambi_matrix_shape, depth, 8, uint32_t);
FIELD(ambi_matrix_shape, sub_group_size, 12, uint32_t);
FIELD(ambi_matrix_shape, factors, 16, ambi_matrix_element);
FIELD(ambi_matrix_shape, sum, 20, ambi_matrix_element);

FIELD(ambi_module_info, producer, 0, const char *);
FIELD(ambi_module_info, spirv_version, 8, uint32_t);
FIELD(ambi_module_info, address_bits, 12, uint32_t);
FIELD(ambi_module_info, kernel_count, 16, uint32_t);
FIELD(ambi_module_info, constant_count, 20, uint32_t);
FIELD(ambi_module_info, built_as, 24, ambi_spirv_mode);
FIELD(ambi_module_info, from_cache, 28, bool);
FIELD(ambi_module_info, variable_count, 32, uint32_t);

FIELD(ambi_kernel_info, name, 0, const char *);
FIELD(ambi_kernel_info, index, 8, uint32_t);
FIELD(ambi_kernel_info, arg_count, 12, uint32_t);
FIELD(ambi_kernel_info, required_group_size, 16, uint32_t[3]);
FIELD(ambi_kernel_info, required_sub_group_size, 28, uint32_t);
FIELD(ambi_kernel_info, source_name, 32, const char *);
FIELD(ambi_kernel_info, math, 40, uint64_t);

FIELD(ambi_kernel_build_info, max_group_size, 0, size_t);
FIELD(ambi_kernel_build_info, group_size_multiple, 8, size_t);
FIELD(ambi_kernel_build_info, local_memory_size, 16, size_t);
FIELD(ambi_kernel_build_info, private_memory_size, 24, size_t);
FIELD(ambi_kernel_build_info, sub_group_size, 32, uint32_t);

FIELD(ambi_arg_info, name, 0, const char *);
FIELD(ambi_arg_info, type_name, 8, const char *);
FIELD(ambi_arg_info, kind, 16, ambi_arg_kind);
FIELD(ambi_arg_info, access, 20, ambi_access);
FIELD(ambi_arg_info, number, 24, ambi_number_kind);
FIELD(ambi_arg_info, bits, 28, uint32_t);
FIELD(ambi_arg_info, components, 32, uint32_t);
FIELD(ambi_arg_info, size, 40, size_t);
FIELD(ambi_arg_info, alignment, 48, size_t);

FIELD(ambi_constant_info, name, 0, const char *);
FIELD(ambi_constant_info, id, 8, uint32_t);
FIELD(ambi_constant_info, number, 12, ambi_number_kind);
FIELD(ambi_constant_info, size, 16, size_t);
FIELD(ambi_constant_info, default_bits, 24, uint64_t);

FIELD(ambi_variable_info, name, 0, const char *);
FIELD(ambi_variable_info, source_name, 8, const char *);
FIELD(ambi_variable_info, type_name, 16, const char *);
FIELD(ambi_variable_info, size, 24, size_t);
FIELD(ambi_variable_info, alignment, 32, size_t);
FIELD(ambi_variable_info, is_fixed, 40, bool);

/* ---- Structs that go by value or in arrays, and never change ---- */

FIELD(ambi_constant, id, 0, uint32_t);
FIELD(ambi_constant, size, 8, size_t);
FIELD(ambi_constant, value, 16, const void *);
SIZE(ambi_constant, 24);

FIELD(ambi_image_region, origin, 0, size_t[3]);
FIELD(ambi_image_region, extent, 24, size_t[3]);
SIZE(ambi_image_region, 48);

FIELD(ambi_extent, row_size, 0, size_t);
FIELD(ambi_extent, rows, 8, size_t);
FIELD(ambi_extent, slices, 16, size_t);
SIZE(ambi_extent, 24);

FIELD(ambi_layout, offset, 0, size_t);
FIELD(ambi_layout, row_pitch, 8, size_t);
FIELD(ambi_layout, slice_pitch, 16, size_t);
SIZE(ambi_layout, 24);

FIELD(ambi_range, dimensions, 0, uint32_t);
FIELD(ambi_range, global, 8, size_t[3]);
FIELD(ambi_range, group, 32, size_t[3]);
FIELD(ambi_range, offset, 56, size_t[3]);
SIZE(ambi_range, 80);

FIELD(ambi_arg, kind, 0, ambi_arg_kind);
FIELD(ambi_arg, number, 4, ambi_number_kind);
FIELD(ambi_arg, size, 8, size_t);
FIELD(ambi_arg, as.pointer, 16, const void *);
FIELD(ambi_arg, as.bits, 16, uint64_t);
SIZE(ambi_arg, 24);

FIELD(ambi_operand, name, 0, const char *);
FIELD(ambi_operand, kind, 8, ambi_operand_kind);
FIELD(ambi_operand, type, 12, ambi_type);
FIELD(ambi_operand, as.pointer, 16, const void *);
FIELD(ambi_operand, as.bits, 16, uint64_t);
SIZE(ambi_operand, 24);
