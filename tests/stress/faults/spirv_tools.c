/* SPIRV-Tools allocates through C++'s library. That is linked statically here, so that its allocations can fail too. */
#include "spirv/spirv.h"
#include "tests/support/allocator.h"

#include "images.spv.h"

#include <criterion/criterion.h>
#include <stdlib.h>

/* Far more than Ambi's own code makes for this module, which shows that the others were reached. */
enum { FEWEST_ALLOCATIONS = 40 };

static void fail_each_allocation(spirv_status (*work)(void)) {
    for (int lasts = 0; lasts <= 1; lasts++) {
        uint64_t nth = 0;
        bool has_struck;
        do {
            fail_library_allocation(++nth, lasts);
            spirv_status status = work();
            has_struck = !allocation_failure_is_pending();
            fail_library_allocation(0, false);
            cr_assert(status == SPIRV_OK || (has_struck && status == SPIRV_NO_MEMORY), "number %ju gave %d", nth,
                      status);
        } while (has_struck);
        cr_assert_gt(nth, FEWEST_ALLOCATIONS);
        cr_log_info("%ju failures", nth - 1);
    }
}

static spirv_status write_and_validate(void) {
    static const spirv_target target = {.features = SPIRV_FEATURE_IMAGES,
                                        .address_bits = 64,
                                        .spirv_version = SPIRV_VERSION(1, 0),
                                        .max_group_size = 256};
    spirv_error error;
    spirv_module *module;
    spirv_output *output = NULL;
    spirv_status status = spirv_read(images_spv, images_spv_size, &module, &error);
    if (status == SPIRV_OK)
        status =
            spirv_emit(module, &(spirv_options){.format = SPIRV_FORMAT_BINARY, .target = &target}, &output, &error);
    spirv_output_free(output);
    spirv_module_free(module);
    return status;
}

Test(spirv_tools, the_validator_may_run_out_of_memory) {
    fail_each_allocation(write_and_validate);
}
