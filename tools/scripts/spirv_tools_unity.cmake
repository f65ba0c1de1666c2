# Included in SPIRV-Tools' project by windows.sh. Compiled as two units, its library takes a fraction of the time.
# The files that are named here clash with others.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 32)
cmake_language(DEFER CALL set_source_files_properties source/operand.cpp source/print.cpp
               source/spirv_reducer_options.cpp DIRECTORY source PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
