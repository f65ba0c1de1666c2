/* With no kernel to build, the proof can meet the model on any number of chains. */
#include "tests/unit/fusion/proof.h"

#include <criterion/criterion.h>

enum { CHAINS = 20000 };

static size_t count_launches(spirv_sequence sequence) {
    size_t count = 0;
    for (; sequence.launch_count > 0; count++) {
        spirv_plan *plan = plan_for(&sequence);
        sequence.launches += plan->launch_count;
        sequence.launch_count -= plan->launch_count;
        spirv_plan_free(plan);
    }
    return count;
}

Test(proof, fuses_all_that_is_plainly_safe_and_nothing_unsafe) {
    library libraries[BUILDS];
    open_modelled(libraries);
    uint64_t random = 1;
    size_t must_fuse = 0, must_split = 0;
    for (size_t number = 0; number < CHAINS; number++) {
        chain links = random_chain(&random, MAX_LINKS, BUILDS);
        chain_range range = random_range(&random, &links);
        chain_binding binding = random_binding(&random, &links, &range);
        launch_bounds bounds = bound_launches(&links, &range, &binding);
        bound_chain bound;
        size_t count = count_launches(bind_chain(&bound, libraries, &links, &range, &binding));
        if (count < bounds.fewest || count > bounds.most)
            cr_assert_fail("%zu launches, not from %zu to %zu, for %s", count, bounds.fewest, bounds.most,
                           describe_chain(&links, &range, &binding));
        must_fuse += bounds.most < links.length;
        must_split += bounds.fewest > 1;
    }
    cr_assert(must_fuse > CHAINS / 4 && must_split > CHAINS / 4, "%zu and %zu", must_fuse, must_split);
    for (size_t i = 0; i < BUILDS; i++) library_close(libraries[i]);
}
