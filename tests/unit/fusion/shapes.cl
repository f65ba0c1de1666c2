/* Ways to index a buffer, and things that rule fusion out. They are analysed, and never run. */

#define KERNEL(name) kernel void name(global uint *data, uint a, uint b)
#define ID get_global_id(0)
#define Y get_global_id(1)

/* clang-format off */
KERNEL(whole_id) { data[ID] += 1; }
KERNEL(int_id) { data[(int)ID] += 1; }
KERNEL(uint_id) { data[(uint)ID] += 1; }
KERNEL(byte_id) { data[(uchar)ID] += 1; }
KERNEL(without_offset) { data[ID - get_global_offset(0)] += 1; }
KERNEL(affine) { data[(uint)ID * a + b] += 1; }
KERNEL(backwards) { data[a - ID] += 1; }
KERNEL(halved) { data[ID / 2] += 1; }
KERNEL(masked) { data[ID & a] += 1; }
KERNEL(flipped) { data[ID ^ a] += 1; }
KERNEL(clamped) { data[min((uint)ID, a)] += 1; }
KERNEL(chosen) { data[a ? ID : ID + b] += 1; }
KERNEL(between) { if (ID >= a && ID < b) data[ID] += 1; }
KERNEL(outside) { if ((ID < a) | (ID >= b)) data[ID + 1] += 1; }
KERNEL(only_one) { if (ID == a) data[b] += 1; }
KERNEL(all_but_one) { if (ID != a) data[b] += 1; }
KERNEL(signed_bound) { if ((int)ID < (int)a) data[ID + 1] += 1; }
KERNEL(unsigned_bound) { if ((uint)ID < a) data[ID + 1] += 1; }
KERNEL(rows) { data[Y * a + ID] += 1; }
KERNEL(guarded_rows) { if (ID < a) data[Y * a + ID] += 1; }
KERNEL(local_id) { data[get_local_id(0)] += 1; }
KERNEL(group_and_local_id) { data[get_group_id(0) * a + get_local_id(0)] += 1; }
KERNEL(indirect) { data[data[ID]] += 1; }
KERNEL(looped) { for (uint i = ID; i < a; i += b) data[i] += 1; }
KERNEL(triples) { vstore3(vload3(ID, data).yzx, ID, data); }
KERNEL(halves) { vstore_half2(vload_half2(ID, (global half *)data) * 2, ID, (global half *)data); }
KERNEL(second_result) { sincos((float)a, (global float *)data + ID + b); }

KERNEL(atomically) { atomic_inc(data + ID); }
KERNEL(with_barrier) { data[ID] += 1; barrier(CLK_GLOBAL_MEM_FENCE); data[ID] += 2; }
KERNEL(with_local_memory) { local uint shared[8]; shared[a] = b; data[ID] = shared[b]; }
KERNEL(printing) { printf("%u", data[ID]); }
KERNEL(volatile_access) { ((volatile global uint *)data)[ID] = 1; }
KERNEL(stored_pointer) { (*(global uint *global *)data)[ID] = 1; }

typedef struct { uint words[9]; } record;
KERNEL(records) { ((global record *)data)[ID] = ((global record *)data)[ID + a]; }

typedef struct { uint unused, shift; } settings;
kernel void struct_shift(global uint *data, settings given) { data[ID + given.shift] += 1; }
kernel void vector_shift(global uint *data, uint2 given) { data[ID + given.y] += 1; }
kernel void from_constant(constant uint *data, global uint *out) { out[ID] = data[ID]; }
/* clang-format on */
