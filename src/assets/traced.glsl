// What traced shaders call. Each function gives what its namesake in `base/` gives.

vec4 dps_curve(int row, vec2 t) {
    return dps_curve_at(row, clamp(t.x, 0.0, 1.0));
}

// A driver may multiply by the reciprocal, and so get just under 2 for 6 / 3, which `floor` would make 1.
float dps_divide(float x, float y) {
    float rough = x / y, whole = round(rough);
    return whole * y == x ? whole : rough;
}

// GLSL's own is undefined at 0 and below.
float dps_power(float x, float y) {
    float size = x == 0.0 ? (y == 0.0 ? 1.0 : y > 0.0 ? 0.0 : uintBitsToFloat(0x7f800000u)) : pow(abs(x), y);
    float odd = mod(y, 2.0);
    return x >= 0.0 || odd == 0.0 ? size : odd == 1.0 ? -size : uintBitsToFloat(0x7fc00000u);
}

uint dps_scramble(uint x) {
    x = (x ^ x >> 16u) * 0x21f0aaadu;
    x = (x ^ x >> 15u) * 0x735a2d97u;
    return x ^ x >> 15u;
}

float dps_reseeded(float seed, uint number) {
    return float(dps_scramble(floatBitsToUint(seed) ^ dps_scramble(number)) >> 8u) / 16777216.0;
}

float dps_corner(ivec3 low, ivec3 corner, vec3 within) {
    uvec3 sides = uvec3(low + corner & ivec3(1023)) << uvec3(0u, 10u, 20u);
    uint bits = dps_scramble(sides.x ^ sides.y ^ sides.z ^ 0xc0000000u ^ 0x1bd1e995u);
    return dot(vec3(ivec3(uvec3(bits) << uvec3(0u, 10u, 20u)) >> ivec3(22)) / 512.0, within - vec3(corner));
}

float dps_noise(vec3 at) {
    at += vec3(0.31, 0.47, 0.19);
    ivec3 low = ivec3(clamp(floor(at), -4e6, 4e6));
    vec3 t = fract(at), fade = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    vec4 near = vec4(dps_corner(low, ivec3(0, 0, 0), t), dps_corner(low, ivec3(1, 0, 0), t),
                     dps_corner(low, ivec3(0, 1, 0), t), dps_corner(low, ivec3(1, 1, 0), t));
    vec4 far = vec4(dps_corner(low, ivec3(0, 0, 1), t), dps_corner(low, ivec3(1, 0, 1), t),
                    dps_corner(low, ivec3(0, 1, 1), t), dps_corner(low, ivec3(1, 1, 1), t));
    vec4 face = mix(near, far, fade.z);
    vec2 edge = mix(face.xy, face.zw, fade.y);
    return clamp(1.4 * mix(edge.x, edge.y, fade.x), -1.0, 1.0);
}

float dps_wave(float phase) {
    phase -= round(phase);
    return phase * (0.5 - abs(phase));
}
