/* Kernels in the styles of production code, which is often built with -cl-fast-relaxed-math. */

/* ---- A bank of oscillators: sin and cos ---- */

#define HARMONICS 32

kernel void oscillators(global float *out, global const float *phases) {
    float phase = phases[get_global_id(0)], sum = 0;
    for (int k = 1; k <= HARMONICS; k++) {
        float angle = phase + 0.0625f * k;
        sum += sin(angle) * cos(angle * 0.75f);
    }
    out[get_global_id(0)] = sum / HARMONICS;
}

/* ---- The mean price of call options, by Black and Scholes: log, exp, sqrt and division ---- */

#define STRIKES 16

static inline float normal_below(float x) {
    float t = 1.0f / (1.0f + 0.2316419f * fabs(x));
    float series =
        t * (0.31938153f + t * (-0.356563782f + t * (1.781477937f + t * (-1.821255978f + t * 1.330274429f))));
    float tail = 0.39894228f * exp(-0.5f * x * x) * series;
    return x > 0 ? 1.0f - tail : tail;
}

kernel void option_prices(global float *out, global const float *moves) {
    const float rate = 0.02f, volatility = 0.3f;
    float spot = 2.0f + moves[get_global_id(0)], sum = 0;
    for (int k = 0; k < STRIKES; k++) {
        float strike = 1.0f + 0.125f * k, years = 0.25f * (spot + k), spread = volatility * sqrt(years);
        float d = (log(spot / strike) + (rate + 0.5f * volatility * volatility) * years) / spread;
        sum += spot * normal_below(d) - strike * exp(-rate * years) * normal_below(d - spread);
    }
    out[get_global_id(0)] = sum / STRIKES;
}

/* ---- A continued fraction: little but division ---- */

#define DEPTH 96

kernel void fractions(global float *out, global const float *starts) {
    float x = 3.0f + starts[get_global_id(0)], value = x;
    for (int k = DEPTH; k > 0; k--) {
        float scaled = k * 0.03125f;
        value = x + scaled / value;
    }
    out[get_global_id(0)] = 1.0f / value;
}

/* ---- A ray tracer: structs, small functions and divergence. Each frame is the same picture. ---- */

#define SPHERES 24
#define BOUNCES 3

typedef struct {
    float3 origin, direction;
} ray;

typedef struct {
    float distance;
    int sphere;
} hit;

static inline hit nearest_hit(const ray *path, constant float4 *spheres) {
    hit nearest = {1e30f, -1};
    for (int i = 0; i < SPHERES; i++) {
        float3 toward = spheres[i].xyz - path->origin;
        float along = dot(toward, path->direction);
        float radius_squared = spheres[i].w * spheres[i].w;
        float depth_squared = radius_squared - dot(toward, toward) + along * along;
        if (depth_squared <= 0) continue;
        float distance = along - sqrt(depth_squared);
        if (distance > 0.01f && distance < nearest.distance) nearest = (hit){distance, i};
    }
    return nearest;
}

static inline float lighting(float3 point, float3 normal, constant float4 *spheres) {
    const ray to_sun = {point, (float3)(0.48f, 0.6f, -0.64f)};
    float facing = dot(normal, to_sun.direction);
    return facing > 0 && nearest_hit(&to_sun, spheres).sphere < 0 ? 0.1f + facing : 0.1f;
}

kernel void trace_rays(global float *out, constant float4 *spheres, uint side) {
    uint pixel = get_global_id(0);
    float2 place = (float2)(pixel % side, pixel / side % side) / (float)side - 0.5f;
    ray path = {0, normalize((float3)(place, 1.0f))};
    float light = 0, share = 1;
    for (int bounce = 0; bounce < BOUNCES; bounce++) {
        hit found = nearest_hit(&path, spheres);
        if (found.sphere < 0) break;
        path.origin += found.distance * path.direction;
        float3 normal = normalize(path.origin - spheres[found.sphere].xyz);
        light += share * lighting(path.origin, normal, spheres);
        path.direction -= 2 * dot(path.direction, normal) * normal;
        share *= 0.5f;
    }
    out[pixel] = light;
}

/* ---- SHA-1 over a block that starts with a seed, and then with its own digest, as a password cracker has it ---- */

#define ITERATIONS 4

static inline uint sha1_mix(int round, uint b, uint c, uint d) {
    if (round < 20) return bitselect(d, c, b) + 0x5a827999u;
    if (round < 40) return (b ^ c ^ d) + 0x6ed9eba1u;
    if (round < 60) return bitselect(b, c, b ^ d) + 0x8f1bbcdcu;
    return (b ^ c ^ d) + 0xca62c1d6u;
}

static inline void sha1_block(uint *digest, uint *w) {
    uint a = digest[0], b = digest[1], c = digest[2], d = digest[3], e = digest[4];
#pragma unroll
    for (int round = 0; round < 80; round++) {
        if (round >= 16)
            w[round & 15] =
                rotate(w[(round + 13) & 15] ^ w[(round + 8) & 15] ^ w[(round + 2) & 15] ^ w[round & 15], 1u);
        uint next = rotate(a, 5u) + sha1_mix(round, b, c, d) + e + w[round & 15];
        e = d;
        d = c;
        c = rotate(b, 30u);
        b = a;
        a = next;
    }
    digest[0] += a;
    digest[1] += b;
    digest[2] += c;
    digest[3] += d;
    digest[4] += e;
}

kernel void hash(global uint *out, global const uint *seeds) {
    uint digest[5] = {0x67452301u, 0xefcdab89u, 0x98badcfeu, 0x10325476u, 0xc3d2e1f0u};
    for (int i = 0; i < ITERATIONS; i++) {
        uint block[16] = {seeds[get_global_id(0)], digest[0], digest[1], digest[2], digest[3], digest[4]};
        sha1_block(digest, block);
    }
    out[get_global_id(0)] = digest[0];
}

/* ---- A matrix of halves times a vector, as in a language model. A group has a row. ---- */

#define ROW_GROUP 64

kernel void half_rows(global float *out, global const half *matrix, global const float4 *vector, uint columns) {
    local float sums[ROW_GROUP];
    uint item = get_local_id(0);
    global const half *row = matrix + get_group_id(0) * columns;
    float sum = 0;
    for (uint i = item; i < columns / 8; i += ROW_GROUP) {
        float8 weights = vload_half8(i, row);
        sum += dot(weights.lo, vector[2 * i]) + dot(weights.hi, vector[2 * i + 1]);
    }
    sums[item] = sum;
    for (uint width = ROW_GROUP / 2; width > 0; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < width) sums[item] += sums[item + width];
    }
    if (item == 0) out[get_group_id(0)] = sums[0];
}
