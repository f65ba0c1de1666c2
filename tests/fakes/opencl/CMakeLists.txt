# Layers for the OpenCL loader, which make PoCL look like other drivers.
foreach(fake IN ITEMS impostor saboteur spy strict)
    add_library(test-${fake} MODULE ${fake}.c layer.c)
endforeach()
