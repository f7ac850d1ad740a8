// A gas, by rays. `gases.rs` describes the textures.

uniform highp sampler3D dps_cells, dps_velocities, dps_flame, dps_grain;
// From view space to its box, which is the unit cube.
uniform mat4 dps_to_box;
uniform vec3 dps_counts, dps_first_cell;
// The smoke's colour, and its opacity.
uniform vec4 dps_smoke;
// The strength of the noise, how many of its lives have gone, and the seconds of one.
uniform vec3 dps_detail;
uniform float dps_cell;
uniform vec2 dps_slab;
uniform float dps_near;

// A ray takes a sample after so many cells, unless it would need too many.
const float STRIDE = 0.6, MOST_SAMPLES = 320.0;

vec4 dps_sample(vec2 at) { return vec4(0.0); }

// Noise that the air has carried for up to half its life, either way.
vec4 carried_noise(vec3 cell, vec3 velocity, float lives) {
    cell += floor(mod(lives, 64.0)) * vec3(7.3, 3.9, 11.1) - velocity * ((fract(lives) - 0.5) * dps_detail.z);
    return textureLod(dps_grain, cell / 64.0, 0.0) + 0.6 * textureLod(dps_grain, cell.yzx / 25.6, 0.0);
}

vec4 cell_at(vec3 place) {
#if DPS_FLAT
    // A B-spline from four filtered taps, as a sheet is often seen large.
    vec2 at = place.xy * dps_counts.xy - 0.5, t = fract(at), s = 1.0 - t;
    vec2 first = s * s * s / 6.0, last = t * t * t / 6.0;
    vec2 low = first + (4.0 + t * t * (3.0 * t - 6.0)) / 6.0, high = 1.0 - low;
    vec4 ends = (floor(at).xyxy + 0.5 + vec4(-first / low, 1.0 + last / high)) / dps_counts.xyxy;
    vec4 below = mix(textureLod(dps_cells, vec3(ends.xy, 0.5), 0.0), textureLod(dps_cells, vec3(ends.zy, 0.5), 0.0), high.x);
    vec4 above = mix(textureLod(dps_cells, vec3(ends.xw, 0.5), 0.0), textureLod(dps_cells, vec3(ends.zw, 0.5), 0.0), high.x);
    return mix(below, above, high.y);
#else
    return textureLod(dps_cells, place, 0.0);
#endif
}

// The smoke, the heat, and the shares of the sun and of the sky.
vec4 air_at(vec3 place) {
    vec4 air = cell_at(place);
#if DPS_DETAILED
    if (air.x * dps_smoke.a * dps_cell + air.y > 1e-3) {
        vec3 cell = place * dps_counts + dps_first_cell, velocity = textureLod(dps_velocities, place, 0.0).xyz;
        // Fast air would tear it into streaks.
        velocity /= 1.0 + length(velocity) * dps_detail.z / 40.0;
        // One is born as the other is at its best. Their squares add up to 1, so the noise does not pulse.
        float share = abs(2.0 * fract(dps_detail.y) - 1.0);
        vec4 noise = carried_noise(cell, velocity, dps_detail.y) * sqrt(1.0 - share);
        noise += carried_noise(cell + 13.7, velocity, dps_detail.y + 0.5) * sqrt(share);
        noise *= dps_detail.x;
        air = cell_at(place + 0.7 * noise.xyz / dps_counts);
        air.x *= max(1.0 + 0.5 * noise.w, 0.0);
    }
#endif
    return air;
}

#if DPS_LIT
vec3 light_at(vec3 at, vec4 air) {
    // Light that has been scattered gets deeper than the rest.
    float sun = 0.6 * air.z + 0.15 * sqrt(sqrt(max(air.z, 0.0)));
#if DPS_SHADOWS
    sun *= dps_sunlight(at, vec3(0.0), 0.0, false);
#endif
    vec3 light = dps_ambient * (0.4 + 0.6 * air.w) + dps_sun * sun, way;
#if DPS_POINT_LIGHTS
    ivec2 list = dps_lights_here();
    for (int index = 0; index < min(list.y, 8); index++) light += 0.1 * dps_point_light(list.x + 2 * index, at, way);
#endif
    return DPS_LINEAR == 1 && DPS_SCENE_LIGHTS == 0 ? light * light : light;
}
#endif

#if DPS_PASS
// What an export's pass shows of a point, in view space.
vec3 passed_at(vec3 place) {
    if (DPS_PASS == DPS_MOTION) return inverse(mat3(dps_to_box)) * (textureLod(dps_velocities, place, 0.0).xyz / dps_counts);
    mat3 steps = mat3(1.5 / dps_counts.x, 0.0, 0.0, 0.0, 1.5 / dps_counts.y, 0.0, 0.0, 0.0, 1.5 / dps_counts.z);
    vec3 fall;
    for (int axis = 0; axis < 3; axis++) {
        vec4 change = cell_at(place - steps[axis]) - cell_at(place + steps[axis]);
        fall[axis] = change.x + change.y;
    }
    vec3 outward = (fall * dps_counts) * mat3(dps_to_box);
    return normalize(outward + vec3(0.0, 0.0, 0.1 * length(outward) + 1e-9));
}
#endif

void main() {
    vec3 origin, way;
    dps_ray(gl_FragCoord.xy, origin, way);
    vec3 start = (dps_to_box * vec4(origin, 1.0)).xyz, along = mat3(dps_to_box) * way;
    along = mix(along, vec3(1e-12), equal(along, vec3(0.0)));
    vec3 low = -start / along, high = (1.0 - start) / along;
    float enters = dps_peak(min(low, high)), leaves = -dps_peak(-max(low, high));
    float from = max(enters, max(dps_slab.x, dps_near)), to = min(leaves, dps_slab.y);
#if DPS_SOFT
    to = min(to, dps_solid_distance(ivec2(gl_FragCoord.xy) << DPS_FINE_DEPTH));
#endif
#if DPS_FLAT
    float sheet = (0.5 - start.z) / along.z;
    if (!(from <= sheet && sheet <= to)) discard;
    from = sheet;
#else
    if (!(from < to)) discard;
#endif

    // The ray is cut alike in every slab, and each pixel samples its own part of a step.
    float cells = length(along * dps_counts), first = max(enters, 0.0);
    float stride = max(STRIDE / cells, (leaves - first) / MOST_SAMPLES);
    float jitter = fract(52.9829 * fract(dot(gl_FragCoord.xy, vec2(0.0671106, 0.00583715))));
    float edge = from, number = floor((from - first) / stride), left = 1.0, weights = 1e-9, depths = 0.0;
    vec4 seen = vec4(0.0);
    vec3 passed = vec3(0.0);
    for (int taken = 0; taken < (DPS_FLAT == 1 ? 1 : 400); taken++) {
        number += 1.0;
        float next = DPS_FLAT == 1 ? edge : min(first + number * stride, to), depth = mix(edge, next, jitter);
        float span = DPS_FLAT == 1 ? 1.0 : max(next - edge, 0.0) * cells * dps_cell;
        vec4 air = air_at(start + along * depth);
        float thickness = min(air.x * dps_smoke.a * span, 30.0), kept = exp(-thickness);
#if DPS_CASTS
        seen += dps_cast(1.0 - kept, depth, 2.0 * stride);
#else
        if (thickness + air.y > 1e-5) {
            vec3 glow = textureLod(dps_flame, vec3(air.y * (255.0 / 256.0) + 0.5 / 256.0, 0.5, 0.5), 0.0).rgb;
            glow *= span * (thickness > 1e-3 ? (1.0 - kept) / thickness : 1.0);
            seen.rgb += left * (glow + dps_smoke.rgb * light_at(origin + way * depth, air) * (1.0 - kept));
            float weight = left * (1.0 - kept + dps_peak(glow));
            weights += weight;
            depths += weight * depth;
#if DPS_PASS
            passed += weight * passed_at(start + along * depth);
#endif
            left *= kept;
        }
#endif
        edge = next;
        if (next >= to || left < 0.002) break;
    }
    gl_FragDepth = dps_depth_of(origin + way * from);
#if DPS_CASTS
    dps_result = seen;
#else
    dps_passed = passed / weights;
    dps_finish(vec4(min(seen.rgb, 60000.0), left < 0.002 ? 1.0 : 1.0 - left), origin + way * (depths / weights), 0.0);
#endif
}
