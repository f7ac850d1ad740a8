uniform sampler2D dps_image;
uniform float dps_time, dps_softness;
// 1 if only the outside is drawn, and -1 if only the inside is.
uniform float dps_shown_side;

#if DPS_FLIPBOOK
// The size of the first level, and the number of the last.
uniform vec3 dps_atlas;
// 1 for an axis along which the cell repeats.
uniform vec2 dps_repeats;

// The level is chosen here, so that the filter can be kept half of its pixels inside the cell.
vec4 dps_texel(vec2 at) {
    vec2 pixels = at * dps_atlas.xy / dps_book;
    vec2 right = dFdx(pixels), up = dFdy(pixels);
    float level = min(floor(0.5 * log2(max(max(dot(right, right), dot(up, up)), 1.0)) + 0.5), dps_atlas.z);
    vec2 size = vec2(max(ivec2(dps_atlas.xy) >> int(level), 1));
    vec2 side = floor((size + 0.5) / dps_book);
    vec2 inset = min(0.5 * side, 0.504);
    vec2 within = clamp((at - dps_repeats * floor(at)) * side, inset, side - inset);
    vec4 own = textureLod(dps_image, (dps_cells.xy * side + within) / size, level);
    vec4 next = textureLod(dps_image, (dps_cells.zw * side + within) / size, level);
    return mix(own, next, dps_share_of_next);
}
#else
vec4 dps_texel(vec2 at) {
    return DPS_TEXTURED == 1 ? texture(dps_image, at) : vec4(1.0);
}
#endif

vec4 dps_sample(vec2 at) {
    vec4 texel = dps_texel(at);
    return DPS_CUTOUT == 1 ? vec4(texel.rgb / max(texel.a, 1e-6), 1.0) : texel;
}

#if DPS_CUTOUT
uniform float dps_cutoff;

bool dps_is_cut_out() {
    vec2 at = dps_uv;
#if DPS_SCROLLS
    at -= dps_scroll * dps_age_and_life.x;
#endif
    // An alpha that equals the cutoff is kept, however it was rounded on its way.
    return dps_texel(at).a * dps_coverage < dps_cutoff * 0.99999;
}
#endif

void main() {
    vec3 light = vec3(1.0), highlight = vec3(0.0), to_eye = normalize(dps_to_eye(dps_at));
    // Both faces are lit as if they were the front. Triangles are wound so that their normals are
    // on the front, and lines and points have no faces.
    float squared = dot(dps_normal, dps_normal);
    bool is_front = DPS_FACES == 1 ? gl_FrontFacing == (dps_handedness > 0.0) : dot(dps_normal, to_eye) >= 0.0;
    vec3 normal = dps_normal * ((is_front ? 1.0 : -1.0) * inversesqrt(max(squared, 1e-12)));
    vec3 face = DPS_SHADOWS + DPS_SURFACE > 0 && DPS_FACES == 1 ? dps_face_at(dps_at) : to_eye;
#if DPS_LIT
    if (squared > 1e-12) light = dps_light_on(dps_at, normal, face, highlight);
#endif
#if DPS_SURFACE
    normal = squared > 1e-12 ? normal : face;
    dps_know_surface(dps_at, normal + to_eye * max(1e-4 - dot(normal, to_eye), 0.0));
#endif

#if DPS_RICH
    vec4 color = dps_material(dps_uv, dps_color, light, dps_time);
#else
    vec4 color = dps_premultiply(vec4(dps_color.rgb * light, dps_color.a)) * dps_sample(dps_uv);
#endif
    color.rgb += highlight * color.a;
#if DPS_CUTOUT
    if (dps_is_cut_out()) discard;
#endif
#if DPS_CULLS && DPS_FACES
    if (is_front != (dps_shown_side * dps_mirroring > 0.0)) discard;
#endif
#if DPS_ONLY_SOLID || DPS_ONLY_CLEAR
    if ((color.a >= 0.998) != (DPS_ONLY_SOLID == 1)) discard;
#endif
#if DPS_SOFT
    color *= dps_softened(dps_softness);
#endif
#if DPS_PASS == DPS_MOTION
    dps_passed = dps_for_pass;
#elif DPS_PASS
    dps_passed = squared > 1e-12 ? normal : to_eye;
#endif
    dps_finish(DPS_POINT_LIGHTS == 1 ? min(color, 60000.0) : color, dps_at, 0.0);
}
