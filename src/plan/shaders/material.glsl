// A pixel's material, for quads and meshes alike.

out vec4 dps_result;

uniform bool dps_premultiplied;

// The texture, premultiplied.
vec4 dps_sample(vec2 at);

// From a value in a depth buffer to z in clip space: a factor, and a term.
uniform vec2 dps_depth_to_clip;

// The value in a depth buffer for a point in view space.
float dps_depth_of(vec3 at) {
    vec4 clipped = dps_projection * vec4(at, 1.0);
    return clamp((clipped.z / clipped.w - dps_depth_to_clip.y) / dps_depth_to_clip.x, 0.0, 1.0);
}

#if DPS_SOFT
uniform sampler2D dps_own_depth, dps_game_depth;
// The value where there is no solid.
uniform float dps_no_depth;

// The distance in front of the camera that a value in a depth buffer stands for.
float dps_distance(float depth) {
    float z = dps_depth_to_clip.x * depth + dps_depth_to_clip.y;
    float divisor = dps_projection[2][2] - z * dps_projection[2][3];
    // A far plane may be at infinity.
    return divisor == 0.0 ? 1e30 : (dps_projection[3][2] - z * dps_projection[3][3]) / divisor;
}

float dps_distance_in(sampler2D depths, ivec2 texel) {
    float depth = texelFetch(depths, texel, 0).r;
    return depth == dps_no_depth ? 1e30 : dps_distance(depth);
}

// To the solids at a texel of their depth, or to the game's scene if that is nearer.
float dps_solid_distance(ivec2 texel) {
    float solid = 1e30;
#if DPS_OWN_DEPTH
    solid = dps_distance_in(dps_own_depth, texel);
#endif
#if DPS_GAME_DEPTH
    solid = min(solid, dps_distance_in(dps_game_depth, ivec2(gl_FragCoord.xy)));
#endif
    return solid;
}

// From this pixel to those.
float dps_gap(ivec2 texel) {
    return dps_solid_distance(texel) - dps_distance(gl_FragCoord.z);
}

#if DPS_FINE_DEPTH
// The sum of what is left at the corners of a square of texels, and how many of those are not hidden.
vec2 dps_left_at_corners(ivec2 low, ivec2 high, float softness) {
    ivec2 last = textureSize(dps_own_depth, 0) - 1;
    ivec4 at = ivec4(max(low, 0), min(high, last));
    vec4 gaps = vec4(dps_gap(at.xy), dps_gap(at.zy), dps_gap(at.xw), dps_gap(at.zw));
    return vec2(dot(clamp(gaps / softness, 0.0, 1.0), vec4(1.0)), dot(step(0.0, gaps), vec4(1.0)));
}
#endif

// How much is left of a pixel that fades over this distance from the solid behind it.
float dps_softened(float softness) {
    ivec2 texel = ivec2(gl_FragCoord.xy) << DPS_FINE_DEPTH;
#if DPS_FINE_DEPTH && !DPS_DISTORTS
    // The depth test takes out the samples that a solid hides, so only the others count here.
    // A sample can lie beyond all four of the pixel's own texels.
    vec2 left = dps_left_at_corners(texel, texel + 1, softness);
    if (left.y == 0.0) left = dps_left_at_corners(texel - 1, texel + 2, softness);
    return softness > 0.0 ? left.x / max(left.y, 1.0) : 1.0;
#else
    float gap = dps_gap(texel);
    // What distorts is drawn with no depth buffer to hide it.
    return softness > 0.0 ? clamp(gap / softness, 0.0, 1.0) : float(DPS_DISTORTS == 0 || gap >= 0.0);
#endif
}
#endif

#if DPS_SURFACE
// Tells a script's shader about the pixel, which is at a point in view space.
void dps_know_surface(vec3 at, vec3 normal) {
    dps_find_surface(at, normal);
#if DPS_SOFT
    // With several samples, the pixel may lie partly on what hides it.
    ivec2 texel = ivec2(gl_FragCoord.xy) << DPS_FINE_DEPTH;
    float solid = dps_solid_distance(texel);
    solid = DPS_FINE_DEPTH == 1 && solid < -at.z ? max(solid, dps_solid_distance(texel + 1)) : solid;
    dps_depth_gap = clamp((solid + at.z) * length(dps_to_script[2].xyz), 0.0, 1e6);
#endif
}
#endif

// The fog's colour and density, and whether this blend covers what is behind it.
uniform vec4 dps_fog;
uniform bool dps_covers;
uniform float dps_shadow, dps_frame_seconds;

// The pixel's normal or its velocity, in view space, for the pass that wants that.
vec3 dps_passed = vec3(0.0);

// What such a pass shows of a point.
vec3 dps_pass_value(vec3 at) {
    if (DPS_PASS == DPS_NORMAL) return dps_passed;
    if (DPS_PASS == DPS_DEPTH) return vec3(min(-at.z, 60000.0));
    vec4 now = dps_projection * vec4(at, 1.0), next = now + dps_projection * vec4(dps_passed * dps_frame_seconds, 0.0);
    return vec3(next.w > 0.0 && now.w > 0.0 ? clamp(0.5 * (next.xy / next.w - now.xy / now.w), -1.0, 1.0) : vec2(0.0), 0.0);
}

// Writes a premultiplied colour, which is at a point in view space and reaches so far round that.
void dps_finish(vec4 color, vec3 at, float radius) {
#if DPS_CARVES && !DPS_DISTORTS
    if (color.a <= 0.0) discard;
#endif
#if DPS_CASTS
    color = dps_cast(color.a * dps_shadow, -at.z, radius);
#elif DPS_HOLDOUT
    color = vec4(color.a);
#elif DPS_PASS
    // Light that covers nothing still counts, as far as it is bright.
    color = vec4(dps_pass_value(at), 1.0) * clamp(max(color.a, dps_peak(color.rgb)), 0.0, 1.0);
#elif DPS_FOG
    float kept = exp(dps_fog.w * min(at.z, 0.0));
    color = dps_covers ? vec4(mix(dps_fog.rgb * color.a, color.rgb, kept), color.a) : color * kept;
#endif
    dps_result = color;
}

vec4 dps_premultiply(vec4 color) {
    return vec4(color.rgb * (dps_premultiplied ? 1.0 : color.a), color.a);
}

#if DPS_RICH
uniform vec2 dps_scroll;
uniform float dps_distortion, dps_erosion_softness;
uniform sampler2D dps_erosion;
uniform vec4 dps_erosion_edge, dps_tint;

#if DPS_SHADED
// The script's file comes last.
vec4 shade(Sprite sprite);
#endif

// The shift for a place in the texture: along the slope of its alpha, as that lies in the picture.
vec2 dps_shift(vec2 at) {
    const vec2 STEP = vec2(1.0 / 64.0, 0.0);
    vec2 slope = 32.0 * vec2(dps_sample(at + STEP).a - dps_sample(at - STEP).a, dps_sample(at + STEP.yx).a - dps_sample(at - STEP.yx).a);
    vec2 seen = vec2(dot(slope, dFdx(at)), dot(slope, dFdy(at)));
    return seen * (dps_distortion * inversesqrt(dot(seen, seen) + 1e-20) * length(slope) * inversesqrt(dot(slope, slope) + 9.0));
}

// From so many units along the ways that u and v run, to shares of the picture's height.
vec2 dps_shift_along(vec2 uv, vec2 amounts) {
    vec2 by_x = dFdx(uv), by_y = dFdy(uv);
    float handedness = by_x.x * by_y.y < by_x.y * by_y.x ? -1.0 : 1.0;
    vec2 along_u = vec2(by_y.y, -by_x.y), along_v = vec2(-by_y.x, by_x.x);
    vec2 way = amounts.x * along_u * inversesqrt(dot(along_u, along_u) + 1e-30)
        + amounts.y * along_v * inversesqrt(dot(along_v, along_v) + 1e-30);
    return way * (handedness * dps_distortion * 0.5 * abs(dps_projection[1][1]) * gl_FragCoord.w);
}

// Premultiplied, from a straight colour. `light` falls on all but an eroding edge.
vec4 dps_material(vec2 uv, vec4 color, vec3 light, float time) {
    vec2 at = DPS_SCROLLS == 1 ? uv - dps_scroll * dps_age_and_life.x : uv;
#if DPS_ERODES
    float eaten = 1.0 - color.a;
    color.a = 1.0;
#endif
    vec4 texel = DPS_DISTORTS == 1 && DPS_SHADED + DPS_BY_COLOR == 0 ? vec4(1.0) : dps_sample(at);
#if DPS_SHADED
    color = shade(Sprite(uv, color, vec4(texel.rgb / max(texel.a, 1e-6), texel.a), dps_age_and_life.x, dps_age_and_life.y, time));
    // By its bits, as a driver may take `isnan` to be false.
    color = any(greaterThan(floatBitsToUint(color) & 0x7fffffffu, uvec4(0x7f800000u))) ? vec4(0.0) : clamp(color, vec4(0.0), vec4(vec3(60000.0), 1.0));
    color.rgb = DPS_LINEAR == 1 ? dps_to_linear(color.rgb) : color.rgb;
    texel = vec4(1.0);
#endif
    color = dps_premultiply(color) * texel;
    color.rgb *= light;
#if DPS_ERODES
    // The edge narrows while little is eaten, so that all is whole at an alpha of 1.
    float above = (texture(dps_erosion, uv).r - eaten + 2e-6 * float(eaten == 0.0)) / max(min(dps_erosion_softness, eaten), 1e-6);
    color.rgb = mix(color.rgb, dps_erosion_edge.rgb * color.a, dps_erosion_edge.a * clamp(2.0 - above, 0.0, 1.0));
    color *= clamp(above, 0.0, 1.0);
#endif
    color *= dps_premultiply(dps_tint);
#if DPS_BY_COLOR
    color = vec4(dps_shift_along(uv, 2.0 * color.rg - color.a), 0.0, 0.0);
#elif DPS_DISTORTS
    color = vec4(dps_shift(at) * color.a, 0.0, 0.0);
#endif
    return color;
}
#endif
