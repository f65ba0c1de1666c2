/* Named barriers and ordered accesses, in inline PTX. A kernel with these does not build for a chip before compute
 * capability 7. */
#include "spirv/drivers/nvidia/nvidia.h"

const ir_teams nvidia_teams = {
    .width = 32,
    .barrier_count = 15,
    .barrier = {"ambi_team_barrier",
                "void ambi_team_barrier(uint number, uint count) {\n"
                "    __asm__ volatile(\"barrier.sync %0, %1;\" : : \"r\"(number + 1), \"r\"(count) : \"memory\");\n"
                "}\n",
                .has_effect = true},
    .vote = {"ambi_team_vote",
             "uint ambi_team_vote(uint number, uint count, uint vote) {\n"
             "    uint any;\n"
             "    __asm__ volatile(\"{ .reg .pred p, q; setp.ne.u32 p, %3, 0; barrier.red.or.pred q, %1, %2, p;\"\n"
             "                     \"selp.u32 %0, 1, 0, q; }\"\n"
             "                     : \"=r\"(any) : \"r\"(number + 1), \"r\"(count), \"r\"(vote) : \"memory\");\n"
             "    return any;\n"
             "}\n",
             .has_effect = true},
    .release = {"ambi_release",
                "void ambi_release(global uint *word) {\n"
                "    __asm__ volatile(\"red.release.gpu.global.add.u32 [%0], 1;\" : : \"l\"(word) : \"memory\");\n"
                "}\n",
                .has_effect = true},
    .acquire =
        {"ambi_acquire",
         "uint ambi_acquire(global uint *word) {\n"
         "    uint seen;\n"
         "    __asm__ volatile(\"ld.acquire.gpu.global.u32 %0, [%1];\" : \"=r\"(seen) : \"l\"(word) : \"memory\");\n"
         "    return seen;\n"
         "}\n",
         .has_effect = true},
};
