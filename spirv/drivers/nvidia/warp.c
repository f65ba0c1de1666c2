/* NVIDIA's warps, in inline PTX. */
#include "spirv/drivers/nvidia/nvidia.h"

const ir_warp nvidia_warp = {
    .size = 32,
    .active = {"ambi_warp_active", .definition = "uint ambi_warp_active(void) {\n"
                                                 "    uint mask;\n"
                                                 "    __asm__ volatile(\"activemask.b32 %0;\" : \"=r\"(mask));\n"
                                                 "    return mask;\n"
                                                 "}\n"},
    .shuffle = {"ambi_warp_shuffle",
                "uint ambi_warp_shuffle(uint mask, uint value, uint lane) {\n"
                "    uint moved;\n"
                "    __asm__ volatile(\"shfl.sync.idx.b32 %0, %1, %2, 31, %3;\"\n"
                "                 : \"=r\"(moved) : \"r\"(value), \"r\"(lane), \"r\"(mask));\n"
                "    return moved;\n"
                "}\n",
                .has_effect = true},
    .ballot = {"ambi_warp_ballot",
               "uint ambi_warp_ballot(uint mask, uint vote) {\n"
               "    uint votes;\n"
               "    __asm__ volatile(\"{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }\"\n"
               "                 : \"=r\"(votes) : \"r\"(vote), \"r\"(mask));\n"
               "    return votes;\n"
               "}\n",
               .has_effect = true},
    .barrier = {"ambi_warp_barrier",
                "void ambi_warp_barrier(uint mask) {\n"
                "    __asm__ volatile(\"bar.warp.sync %0;\" : : \"r\"(mask) : \"memory\");\n"
                "}\n",
                .has_effect = true},
};
