/* Spans that are longer than a device's counter. The period here is 360. */
#include "runtime/queue/elapsed.h"
#include "tests/unit/runtime/support.h"

Test(elapsed, the_hosts_clock_tells_how_often_the_counter_wrapped) {
    static const struct {
        double counted, least, most, span;
    } cases[] = {
        {2, 0, 3, 2}, {300, 0, 301, 300}, {359, -2, 2, -1}, {280, 990, 1010, 1000}, {40, 100, 420, 400},
    };
    double span;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cr_assert(elapsed_unwrap(cases[i].counted, 360, cases[i].least, cases[i].most, &span), "case %zu", i);
        cr_assert_eq(span, cases[i].span, "case %zu", i);
    }
    cr_assert_not(elapsed_unwrap(40, 360, 0, 420, &span));
}
