//! Kernels for Zig, in groups of 16.

const Sample = extern struct { weight: u8, value: u64 };

fn collatz(start: u32) u32 {
    var number = start;
    var steps: u32 = 0;
    while (number != 1) : (steps += 1) number = if (number % 2 == 0) number / 2 else 3 * number + 1;
    return steps;
}

export fn counted(out: *addrspace(.global) [32]u32, limit: u32) callconv(.spirv_kernel) void {
    const index = @workGroupId(0) * 16 + @workItemId(0);
    if (index >= limit) @trap();
    out[index] = collatz(index + 1);
}

export fn weighed(samples: *addrspace(.global) [3]Sample) callconv(.spirv_kernel) void {
    const sample = &samples[@workItemId(0)];
    sample.value = sample.value *% sample.weight;
}
