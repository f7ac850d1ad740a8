// A sprite as a ball of a liquid's surface: its front, or how thick it is. `liquids.rs` has the rest.

uniform vec2 dps_range;

vec4 dps_sample(vec2 at) { return vec4(0.0); }

void main() {
    vec2 offset = 2.0 * dps_uv - 1.0;
    float left = 1.0 - dot(offset, offset), height = sqrt(max(left, 0.0));
    float depth = -dps_at.z - height * dps_at.w, shown = 1.0;
#if DPS_SOFT
    // Its sunken part adds no thickness.
    shown = clamp((dps_solid_distance(ivec2(gl_FragCoord.xy) << DPS_FINE_DEPTH) - depth) / (2.0 * dps_at.w), 0.0, 1.0);
#endif
    if (left <= 0.0 || shown <= 0.0) discard;
#if DPS_FRONT
    gl_FragDepth = clamp((depth - dps_range.x) / (dps_range.y - dps_range.x), 0.0, 0.9999);
#if DPS_PASS == DPS_MOTION
    dps_result = vec4(dps_for_pass * dps_color.a, dps_color.a);
#else
    dps_result = dps_color;
#endif
#else
    dps_result = vec4(1.0, dps_at.w, 0.0, 0.0) * (height * sqrt(shown));
#endif
}
