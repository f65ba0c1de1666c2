add_library(ambi-cl-target STATIC EXCLUDE_FROM_ALL opencl/target.c)
target_link_libraries(ambi-cl-target PUBLIC ambi-spirv)

add_library(ambi-backends OBJECT spirv_status.c)

if(AMBI_WITH_LEVEL_ZERO)
    add_subdirectory(level_zero)
endif()
if(AMBI_WITH_OPENCL)
    add_subdirectory(opencl)
endif()
