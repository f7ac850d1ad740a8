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

void main() {
#if DPS_POINTS
    vec2 offset = vec2(gl_PointCoord.x, -gl_PointCoord.y) + dps_point.zw;
    offset = vec2(dot(dps_point.xy, offset), dps_point.x * offset.y - dps_point.y * offset.x);
    vec2 uv = offset + 0.5;
    float kept = DPS_GLOW == 1 && DPS_RICH == 0 ? 1.0 : step(max(abs(offset.x), abs(offset.y)), 0.501);
#else
    vec2 uv = dps_uv;
    float kept = 1.0;
#endif
    vec3 light = vec3(1.0);
#if DPS_LIT
    float squared = dot(dps_ball, dps_ball);
    vec3 normal = vec3(dps_ball * inversesqrt(max(squared, 1.0)), sqrt(max(1.0 - squared, 0.0)));
    light = max(dps_even_light + dps_light_by_axis * normal, 0.0);
#endif
#if DPS_RICH
    vec4 color = dps_material(uv, dps_color, light, dps_time);
#else
    vec4 color = dps_color * dps_sample(uv);
#endif
#if DPS_SOFT
    kept *= dps_softened(dps_softness);
#endif
    dps_result = color * kept;
}
