add_library(ambi-i915 SHARED commands.c device_file.c models.c objects.c rings.c)
target_link_libraries(ambi-i915 PRIVATE Threads::Threads)
