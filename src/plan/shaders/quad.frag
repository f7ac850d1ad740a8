uniform sampler2D dps_image0, dps_image1, dps_image2, dps_image3;
uniform sampler2D dps_image4, dps_image5, dps_image6, dps_image7;

vec4 dps_sample(vec2 at) {
#if DPS_GLOW
    // As `Texture::glow` draws it.
    float squared = dot(2.0 * at - 1.0, 2.0 * at - 1.0);
    float body = max(1.0 - squared, 0.0);
    return vec4(body * body / (1.0 + 5.0 * squared));
#else
#if DPS_FLIPBOOK
    // The level is chosen here, so that the filter can be kept half of its pixels inside the cell.
    vec2 pixels = at * dps_atlas.xy / dps_cell.zw;
    vec2 right = dFdx(pixels), up = dFdy(pixels);
    float level = min(floor(0.5 * log2(max(max(dot(right, right), dot(up, up)), 1.0)) + 0.5), dps_atlas.z);
    vec2 size = vec2(max(ivec2(dps_atlas.xy) >> int(level), 1));
    vec2 side = floor((size + 0.5) / dps_cell.zw);
    vec2 inset = min(0.5 * side, 0.504);
    at = DPS_SCROLLS == 1 ? fract(at) : at;
    at = (dps_cell.xy * side + clamp(at * side, inset, side - inset)) / size;
#if DPS_BLENDS
    vec2 next = at + (dps_next_cell.xy - dps_cell.xy) * side / size;
#define DPS_READ(image) mix(textureLod(image, at, level), textureLod(image, next, level), dps_next_cell.z)
#else
#define DPS_READ(image) textureLod(image, at, level)
#endif
#else
#define DPS_READ(image) texture(image, at)
#endif
#if DPS_IMAGES > 1
    // GLSL 3.30 cannot index samplers. A whole triangle takes one branch, so its slopes are sound.
#define DPS_FROM(slot, image) if (DPS_IMAGES > slot && dps_slot == slot) return DPS_READ(image);
    DPS_FROM(1, dps_image1) DPS_FROM(2, dps_image2) DPS_FROM(3, dps_image3) DPS_FROM(4, dps_image4)
    DPS_FROM(5, dps_image5) DPS_FROM(6, dps_image6) DPS_FROM(7, dps_image7)
#endif
    return DPS_READ(dps_image0);
#endif
}

#if DPS_DECAL
// The point of the solid that this pixel shows, in view space.
vec3 dps_solid_point() {
    float solid = min(dps_solid_distance(ivec2(gl_FragCoord.xy) << DPS_FINE_DEPTH), 1e15);
    vec2 seen = 2.0 * (gl_FragCoord.xy - 0.25 * float(DPS_FINE_DEPTH) - dps_origin) / dps_viewport - 1.0;
    vec2 across = dps_projection[2][3] != 0.0 ? (seen + dps_projection[2].xy) * solid : seen - dps_projection[3].xy;
    return vec3(across / vec2(dps_projection[0][0], dps_projection[1][1]), -solid);
}
#endif

void main() {
#if DPS_PLACED
    vec4 at = dps_at;
#else
    vec4 at = vec4(0.0);
#endif
#if DPS_POINTS
    vec2 offset = vec2(gl_PointCoord.x, -gl_PointCoord.y) + dps_point.zw;
    offset = vec2(dot(dps_point.xy, offset), dps_point.x * offset.y - dps_point.y * offset.x);
    vec2 uv = offset + 0.5;
    float kept = DPS_GLOW == 1 && DPS_RICH == 0 ? 1.0 : step(max(abs(offset.x), abs(offset.y)), 0.501);
#elif DPS_DECAL
    at.xyz = dps_solid_point();
    vec3 within = vec4(at.xyz, 1.0) * mat3x4(dps_to_box[0], dps_to_box[1], dps_to_box[2]);
    vec2 uv = clamp(within.xy + 0.5, -1.0, 2.0);
    float kept = step(dps_peak(abs(within)), 0.5);
    vec3 face = normalize(dps_to_box[2].xyz);
    face *= dot(face, dps_to_eye(at.xyz)) < 0.0 ? -1.0 : 1.0;
#else
    vec2 uv = dps_uv;
    float kept = 1.0;
#endif
    vec3 light = vec3(1.0);
#if DPS_LIT && DPS_DECAL
    vec3 highlight = vec3(0.0);
    if (kept > 0.0) light = mix(light, dps_light_on(at.xyz, face, face, highlight), dps_lit);
#elif DPS_LIT
    float squared = dot(dps_ball, dps_ball);
    vec3 normal = vec3(dps_ball * inversesqrt(max(squared, 1.0)), sqrt(max(1.0 - squared, 0.0)));
    light = dps_even_light + dps_light_by_axis * normal;
#if DPS_SHADOWS
    // The sun falls on its near side, so it does not shade itself.
    float shade = 1.0 - dps_sunlight(at.xyz, vec3(0.0), 0.7 * at.w, false);
    light -= dps_sun * (0.5 * dps_lit * shade * (1.0 + dot(dps_to_sun, normal)));
#endif
    light = max(light, 0.0);
#endif
#if DPS_SHADED && DPS_DECAL
    dps_world = inverse(mat3(dps_view)) * (at.xyz - dps_view[3].xyz);
#endif
#if DPS_SURFACE && DPS_DECAL
    dps_know_surface(at.xyz, face);
#elif DPS_SURFACE
    dps_know_surface(at.xyz, dps_face_at(at.xyz));
#endif
#if DPS_RICH
    vec4 color = dps_material(uv, dps_color, light, dps_time);
#else
    vec4 color = dps_color * dps_sample(uv);
#endif
#if DPS_LIT && DPS_DECAL
    color.rgb += highlight * color.a;
#endif
#if DPS_SOFT && !DPS_DECAL
    kept *= dps_softened(dps_softness);
#endif
#if DPS_PASS == DPS_NORMAL && DPS_DECAL
    dps_passed = face;
#elif DPS_PASS == DPS_NORMAL
    dps_passed = normalize(vec3(dps_for_pass.xy, sqrt(max(1.0 - dot(dps_for_pass, dps_for_pass), 0.0))));
#elif DPS_PASS
    dps_passed = dps_for_pass;
#endif
    dps_finish(color * kept, at.xyz, at.w);
}
