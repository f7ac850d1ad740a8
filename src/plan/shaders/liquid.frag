// The steps that follow the balls of a liquid's surface. `liquids.rs` describes the pictures.

uniform sampler2D dps_front, dps_colors, dps_thicknesses;
uniform vec2 dps_range;
// Along which axis to smooth, and how far, in radii.
uniform vec2 dps_way;
// The pixels that are worked on: the first, and one past the last.
uniform vec4 dps_area;
uniform float dps_refraction;
uniform vec3 dps_up;

// On each side of a pixel.
const int TAPS = 10;
const float NOTHING = 1e30;

vec4 dps_sample(vec2 at) { return vec4(0.0); }

ivec2 texel_at(vec2 pixel) { return ivec2(clamp(pixel, dps_area.xy, dps_area.zw - 0.5)); }

float depth_at(vec2 pixel) {
    float share = texelFetch(dps_front, texel_at(pixel), 0).r;
    return share > 0.99995 ? NOTHING : mix(dps_range.x, dps_range.y, share);
}

vec3 point_at(vec2 pixel, float depth) {
    vec3 origin, way;
    dps_ray(pixel, origin, way);
    return origin + way * depth;
}

// From a pixel's point to the next one's, by whichever neighbour is not beyond an edge.
vec3 slope(vec3 at, vec2 by, float radius) {
    float ahead = depth_at(gl_FragCoord.xy + by), behind = depth_at(gl_FragCoord.xy - by);
    vec3 forward = point_at(gl_FragCoord.xy + by, min(ahead, -at.z + 1e4 * radius)) - at;
    vec3 backward = at - point_at(gl_FragCoord.xy - by, min(behind, -at.z + 1e4 * radius));
    if (ahead == NOTHING && behind == NOTHING) return point_at(gl_FragCoord.xy + by, -at.z) - at;
    if (abs(forward.z - backward.z) < 0.5 * radius) return forward + backward;
    return abs(forward.z) < abs(backward.z) ? forward : backward;
}

void main() {
    vec2 pixel = gl_FragCoord.xy, thickness = texelFetch(dps_thicknesses, ivec2(pixel), 0).rg;
    vec4 color = texelFetch(dps_colors, ivec2(pixel), 0);
    float depth = depth_at(pixel), radius = thickness.g / max(thickness.r, 1e-4);
    vec3 at = point_at(pixel, depth == NOTHING ? 1.0 : depth);

#if DPS_FRONT || DPS_THICKNESS
    vec2 reach = dps_way * radius * 0.5 * abs(dps_projection[1][1] / (dps_projection * vec4(at, 1.0)).w) * dps_viewport.y;
    float pixels = depth == NOTHING ? 0.0 : reach.x + reach.y, taps = min(floor(pixels), float(TAPS));
    float weights = 1.0, rise = 0.0;
    for (int tap = 1; tap <= TAPS && float(tap) <= taps; tap++) {
        float share = float(tap) / max(min(pixels, float(TAPS)), taps + 0.01);
        float weight = (1.0 - share * share) * (1.0 - share * share);
        vec2 by = floor(reach * share + 0.5);
#if DPS_FRONT
        // Taps count in pairs, so that a slope is kept. What is far in front is another body of liquid.
        // What is far behind bends the edge away a little.
        vec2 rises = vec2(depth_at(pixel + by), depth_at(pixel - by)) - depth;
        float range = radius * (1.5 + 3.0 * share * (dps_way.x + dps_way.y));
        bvec2 is_behind = greaterThan(rises, vec2(range));
        weight *= 1.0 - smoothstep(0.6, 1.0, -min(rises.x, rises.y) / range);
        rises = mix(rises, vec2(radius * share) + max(-rises.yx, 0.0), is_behind);
        rise += weight * (rises.x + rises.y);
        vec4 own = color / weights;
        color += weight * (is_behind.x ? own : texelFetch(dps_colors, texel_at(pixel + by), 0));
        color += weight * (is_behind.y ? own : texelFetch(dps_colors, texel_at(pixel - by), 0));
#else
        thickness += weight * texelFetch(dps_thicknesses, texel_at(pixel + by), 0).rg;
        thickness += weight * texelFetch(dps_thicknesses, texel_at(pixel - by), 0).rg;
#endif
        weights += 2.0 * weight;
    }
#if DPS_FRONT
    gl_FragDepth = depth == NOTHING ? 1.0 : clamp((depth + rise / weights - dps_range.x) / (dps_range.y - dps_range.x), 0.0, 0.9999);
    dps_result = color / weights;
#else
    dps_result = vec4(thickness / weights, 0.0, 0.0);
#endif

#else
    if (depth == NOTHING) discard;
    vec3 to_eye = normalize(dps_to_eye(at));
    vec3 normal = normalize(cross(normalize(slope(at, vec2(1.0, 0.0), radius)), normalize(slope(at, vec2(0.0, 1.0), radius))));
    normal *= dot(normal, to_eye) < 0.0 ? -1.0 : 1.0;
    // Where little lies behind a pixel it is at the edge of a ball, which would show as a bead.
    float cover = smoothstep(0.03, 0.1, thickness.r);
    float alpha = color.a > 0.998 ? 1.0 : 1.0 - pow(1.0 - color.a, 1.0 + 0.15 * thickness.r);
    gl_FragDepth = dps_depth_of(at);
#if DPS_SHIFT
    dps_result = vec4(-normal.xy * (dps_refraction * cover * (1.0 - exp(-0.3 * thickness.r))), 0.0, 0.0);
#elif DPS_SOLID
    if (alpha * cover < 0.97) discard;
    dps_result = vec4(0.0);
#else
    vec3 highlight = vec3(0.0), own = color.rgb / max(color.a, 1e-4);
    dps_light_on(at, normal, normal, highlight);
    // Light spreads within it, so no side of it is dark.
    vec3 unused = vec3(0.0), light = dps_light_on(at, normalize(normal + 1.2 * dps_to_sun), normal, unused);
    // It mirrors a sky that is brightest at the top, most of all where it is grazed.
    float mirrored = dps_gloss * (0.04 + 0.8 * pow(1.0 - clamp(dot(normal, to_eye), 0.0, 1.0), 3.0));
    vec3 sky = (dps_ambient + 0.3 * dps_sun) * (0.3 + 1.1 * smoothstep(-0.15, 0.35, dot(reflect(-to_eye, normal), dps_up)));
    dps_passed = DPS_PASS == DPS_MOTION ? own : normal;
    vec4 seen = mix(vec4(max(own, 0.0) * light, 1.0) * alpha, vec4(sky, 1.0), mirrored) + vec4(highlight, 0.0);
    dps_finish(min(seen, 60000.0) * cover, at, 0.0);
#endif
#endif
}
