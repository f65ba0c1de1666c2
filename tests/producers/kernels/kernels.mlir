// Kernels for MLIR's GPU dialect.

!floats = memref<32xf32, #spirv.storage_class<CrossWorkgroup>>
!integers = memref<32xi32, #spirv.storage_class<CrossWorkgroup>>

module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Kernel, Addresses, Int64, Groups, GroupNonUniformArithmetic], []>, api=OpenCL,
    #spirv.resource_limits<>>} {
  gpu.module @kernels {
    // Applies erf() to each number, `times` times over.
    gpu.func @iterated(%numbers: !floats, %times: i32) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
      %index = gpu.global_id x
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %first = memref.load %numbers[%index] : !floats
      %last = scf.for %step = %zero to %times step %one iter_args(%number = %first) -> f32 : i32 {
        %next = math.erf %number : f32
        scf.yield %next : f32
      }
      memref.store %last, %numbers[%index] : !floats
      gpu.return
    }

    gpu.func @summed(%numbers: !integers) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
      %index = gpu.global_id x
      %own = memref.load %numbers[%index] : !integers
      %sum = gpu.all_reduce add %own {} : (i32) -> i32
      memref.store %sum, %numbers[%index] : !integers
      gpu.return
    }
  }
}
