// How much of the sun reaches a point. `shadows.rs` describes the maps.

#define DPS_SHADOWS (DPS_SOLID_SHADOWS + DPS_SMOKE_SHADOWS)

#if DPS_SHADOWS || DPS_CASTS
// From a depth along the light to one in the solids' map, and to one in the smoke's: a term, then a factor.
uniform vec4 dps_light_depths;
#endif

#if DPS_CASTS
// What a pixel with this alpha adds to the smoke's map. It lies at a depth, and reaches so far round that.
vec4 dps_cast(float alpha, float depth, float radius) {
    float thickness = -log(1.0 - min(alpha, 0.999));
    float mean = (depth + dps_light_depths.z) * dps_light_depths.w, deviation = 0.4 * radius * dps_light_depths.w;
    return thickness * vec4(1.0, mean, mean * mean + deviation * deviation, 0.0);
}
#endif

#if DPS_SHADOWS
// From view space to the sun's: across its light in xy, and along it in z.
uniform mat4 dps_to_light;
// The centre of each level's square, one over its side, and the distance from the viewer at which it ends.
uniform vec4 dps_levels[DPS_LEVELS];
// How many levels are in use, how many the maps have room for, and the texels across one for solids.
uniform vec3 dps_level_counts;
uniform highp sampler2DShadow dps_solid_map;
uniform sampler2D dps_smoke_map;

// The last share of a level's distance, over which it gives way to the next.
const float DPS_HANDOVER = 0.15;

float dps_solid_share(vec2 uv, float depth, bool is_smooth) {
    if (!is_smooth) return textureLod(dps_solid_map, vec3(uv, depth), 0.0);
    // Four filtered taps give a tent that is three texels wide.
    vec2 size = dps_level_counts.z * vec2(dps_level_counts.y, 1.0);
    vec2 corner = floor(uv * size + 0.5), within = uv * size + 0.5 - corner;
    vec2 low = 3.0 - 2.0 * within, high = 1.0 + 2.0 * within;
    vec2 first = (corner - 1.5 + (2.0 - within) / low) / size, last = (corner + 0.5 + within / high) / size;
    vec4 taps = vec4(
        textureLod(dps_solid_map, vec3(first, depth), 0.0), textureLod(dps_solid_map, vec3(last.x, first.y, depth), 0.0),
        textureLod(dps_solid_map, vec3(first.x, last.y, depth), 0.0), textureLod(dps_solid_map, vec3(last, depth), 0.0));
    return dot(taps, vec4(low.x * low.y, high.x * low.y, low.x * high.y, high.x * high.y)) / 16.0;
}

// `place` and `normal` are in the sun's space. A sprite has no normal.
float dps_share_in(vec4 level, float index, vec3 place, vec3 normal, bool is_smooth) {
    float texel = 1.0 / (level.z * dps_level_counts.z);
    // Lifted off its surface, so that no tap finds that surface in the way.
    place += normal * (2.4 * texel * length(normal.xy));
    place.z -= 1.5 * texel;
    vec2 uv = (place.xy - level.xy) * level.z;
    float is_inside = step(max(abs(uv.x), abs(uv.y)), 0.496), share = 1.0;
    uv = vec2((uv.x + 0.5 + index) / dps_level_counts.y, uv.y + 0.5);
#if DPS_SOLID_SHADOWS
    share = dps_solid_share(uv, min((place.z + dps_light_depths.x) * dps_light_depths.y, 0.9999), is_smooth);
#endif
#if DPS_SMOKE_SHADOWS
    vec3 sums = textureLod(dps_smoke_map, uv, 0.0).xyz;
    vec2 means = sums.yz / max(sums.x, 1e-6);
    float reach = 1.9 * sqrt(max(means.y - means.x * means.x, 0.0)) + 1e-3;
    float depth = (place.z + dps_light_depths.z) * dps_light_depths.w - 1e-3;
    share *= exp(-sums.x * smoothstep(-reach, reach, depth - means.x));
#endif
    return mix(1.0, share, is_inside);
}

// For a point and a normal in view space. What is not smooth takes one tap of one level.
float dps_sunlight(vec3 at, vec3 normal, float toward_sun, bool is_smooth) {
    vec4 own = dps_levels[0], next = dps_levels[1];
    float index = 0.0;
    for (int level = 1; level < DPS_LEVELS; level++) {
        bool is_beyond = -at.z > dps_levels[level - 1].w;
        own = is_beyond ? dps_levels[level] : own;
        next = is_beyond ? dps_levels[min(level + 1, DPS_LEVELS - 1)] : next;
        index += float(is_beyond);
    }
    vec3 place = (dps_to_light * vec4(at, 1.0)).xyz - vec3(0.0, 0.0, toward_sun);
    normal = mat3(dps_to_light) * normal;
    float share = dps_share_in(own, index, place, normal, is_smooth);
    float of_next = (-at.z / own.w - 1.0) / DPS_HANDOVER + 1.0;
    if (is_smooth && of_next > 0.0 && next.z != own.z) {
        share = mix(share, dps_share_in(next, index + 1.0, place, normal, true), of_next);
    }
    return share;
}
#endif
