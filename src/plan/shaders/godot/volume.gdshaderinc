// A gas, by rays, on the far faces of its box. `volume.frag` says why each step is taken.

uniform sampler3D dps_cells : filter_linear, repeat_disable;
uniform sampler3D dps_velocities : filter_linear, repeat_disable;
uniform sampler3D dps_flame : filter_linear, repeat_disable;
uniform sampler3D dps_grain : filter_linear, repeat_enable;
// From the world to its box, which is the unit cube.
uniform mat4 dps_to_box;
uniform vec3 dps_counts;
uniform vec3 dps_first_cell;
uniform vec4 dps_smoke;
uniform vec3 dps_detail;
uniform float dps_cell;
uniform vec2 dps_slab;

#if !DPS_CANVAS
// The sun that gets through the smoke, over the sky that does.
varying float dps_sun_share;
#endif

void vertex() {
    mat4 to_box = dps_to_box * DPS_FROM_VIEW;
    vec4 eye = DPS_PERSPECTIVE ? vec4(to_box[3].xyz - 0.5, 1.0) : vec4(to_box[2].xyz, 0.0);
    vec2 offset = vec2(float(VERTEX_ID & 1), float((VERTEX_ID >> 1) & 1)) - 0.5;
    int face = VERTEX_ID >> 2;
    dps_at = (inverse(to_box) * vec4(face < 6 ? dps_corner_of_box(face, offset, eye) + 0.5 : vec3(0.5), 1.0)).xyz;
    DPS_PLACE(dps_at);
}

vec4 dps_carried_noise(vec3 start, vec3 velocity, float lives) {
    vec3 cell = start + floor(mod(lives, 64.0)) * vec3(7.3, 3.9, 11.1) - velocity * ((fract(lives) - 0.5) * dps_detail.z);
    return textureLod(dps_grain, cell / 64.0, 0.0) + 0.6 * textureLod(dps_grain, cell.yzx / 25.6, 0.0);
}

vec4 dps_cell_at(vec3 place) {
#if DPS_FLAT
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

vec4 dps_air_at(vec3 place) {
    vec4 air = dps_cell_at(place);
#if DPS_DETAILED
    if (air.x * dps_smoke.a * dps_cell + air.y > 1e-3) {
        vec3 cell = place * dps_counts + dps_first_cell, velocity = textureLod(dps_velocities, place, 0.0).xyz;
        velocity /= 1.0 + length(velocity) * dps_detail.z / 40.0;
        float share = abs(2.0 * fract(dps_detail.y) - 1.0);
        vec4 noise = dps_carried_noise(cell, velocity, dps_detail.y) * sqrt(1.0 - share);
        noise += dps_carried_noise(cell + 13.7, velocity, dps_detail.y + 0.5) * sqrt(share);
        noise *= dps_detail.x;
        air = dps_cell_at(place + 0.7 * noise.xyz / dps_counts);
        air.x *= max(1.0 + 0.5 * noise.w, 0.0);
    }
#endif
    return air;
}

void fragment() {
    vec3 origin = DPS_PERSPECTIVE ? vec3(0.0) : vec3(dps_at.xy, 0.0);
    vec3 way = DPS_PERSPECTIVE ? dps_at / -dps_at.z : vec3(0.0, 0.0, -1.0);
    mat4 to_box = dps_to_box * DPS_FROM_VIEW;
    vec3 start = (to_box * vec4(origin, 1.0)).xyz, along = mat3(to_box) * way;
    along += 1e-12 * (1.0 - abs(sign(along)));
    vec3 low = -start / along, high = (1.0 - start) / along;
    float first = max(dps_peak(min(low, high)), 0.0), leaves = -dps_peak(-max(low, high));
    float from = max(first, dps_slab.x), to = min(leaves, dps_slab.y);
#if DPS_SOFT
    to = min(to, -dps_solid_point(SCREEN_UV, INV_PROJECTION_MATRIX).z);
#endif
#if DPS_FLAT
    float sheet = (0.5 - start.z) / along.z;
    if (!(from <= sheet && sheet <= to)) discard;
    from = sheet;
#else
    if (!(from < to)) discard;
#endif

    float cells = length(along * dps_counts);
    float stride = max(0.6 / cells, (leaves - first) / 320.0);
    float jitter = fract(52.9829 * fract(dot(FRAGCOORD.xy, vec2(0.0671106, 0.00583715))));
    float reached = from, number = floor((from - first) / stride), left = 1.0, weights = 1e-9, depths = 0.0;
    vec3 glow = vec3(0.0);
    // How much of the sun and of the sky the smoke scatters.
    vec2 scattered = vec2(0.0, 1e-9);
    for (int taken = 0; taken < (DPS_FLAT == 1 ? 1 : 400); taken++) {
        number += 1.0;
        float next = DPS_FLAT == 1 ? reached : min(first + number * stride, to), depth = mix(reached, next, jitter);
        float span = DPS_FLAT == 1 ? 1.0 : max(next - reached, 0.0) * cells * dps_cell;
        vec4 air = dps_air_at(start + along * depth);
        float thickness = min(air.x * dps_smoke.a * span, 30.0), passed = exp(-thickness);
        if (thickness + air.y > 1e-5) {
            vec3 flame = textureLod(dps_flame, vec3(air.y * (255.0 / 256.0) + 0.5 / 256.0, 0.5, 0.5), 0.0).rgb;
            flame *= span * (thickness > 1e-3 ? (1.0 - passed) / thickness : 1.0);
            glow += left * flame;
            scattered += left * (1.0 - passed) * vec2(0.6 * air.z + 0.15 * sqrt(sqrt(max(air.z, 0.0))), 0.4 + 0.6 * air.w);
            float weight = left * (1.0 - passed + dps_peak(flame));
            weights += weight;
            depths += weight * depth;
            left *= passed;
        }
        reached = next;
        if (next >= to || left < 0.002) break;
    }
    vec4 color = vec4(dps_smoke.rgb * scattered.y, left < 0.002 ? 1.0 : 1.0 - left);
    glow = min(glow, vec3(60000.0));
    vec3 at = origin + way * max(depths / weights, from);
    vec3 normal = mat3(DPS_VIEW) * vec3(0.0, 1.0, 0.0);
    float usual_light = 0.27 + 0.72 * scattered.x / scattered.y;
#if !DPS_CANVAS
    dps_sun_share = scattered.x / scattered.y;
#endif
DPS_FINISH
}

#if !DPS_CANVAS
void light() {
    DIFFUSE_LIGHT += LIGHT_COLOR * (ATTENUATION * (LIGHT_IS_DIRECTIONAL ? dps_sun_share : 0.15) / PI);
}
#endif
