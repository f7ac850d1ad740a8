uniform sampler2D dps_image0, dps_image1, dps_image2, dps_image3;
uniform sampler2D dps_image4, dps_image5, dps_image6, dps_image7;
uniform sampler2D dps_solid_depth;
out vec4 dps_result;

#if DPS_SHADED
struct Sprite {
    vec2 uv;
    vec4 color;
    vec4 texel;
    float age;
    float life;
    float time;
};

// The script's file comes after this one.
vec4 shade(Sprite sprite);
#endif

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

// The distance in front of the camera that a value in the depth buffer stands for.
float dps_distance(float depth) {
    float z = 2.0 * depth - 1.0;
    return (dps_projection[3][2] - z * dps_projection[3][3]) / (dps_projection[2][2] - z * dps_projection[2][3]);
}

void main() {
#if DPS_POINTS
    vec2 offset = vec2(gl_PointCoord.x, -gl_PointCoord.y) + dps_point.zw;
    offset = vec2(dot(dps_point.xy, offset), dps_point.x * offset.y - dps_point.y * offset.x);
    vec2 uv = offset + 0.5;
    float kept = DPS_GLOW == 1 && DPS_SHADED == 0 ? 1.0 : step(max(abs(offset.x), abs(offset.y)), 0.501);
#else
    vec2 uv = dps_uv;
    float kept = 1.0;
#endif
    vec4 texel = dps_sample(uv);
#if DPS_SHADED
    texel.rgb /= max(texel.a, 1e-6);
    vec4 color = shade(Sprite(uv, dps_color, texel, dps_age_and_life.x, dps_age_and_life.y, dps_time));
    color = clamp(color, vec4(0.0), vec4(vec3(60000.0), 1.0));
    color.rgb *= color.a;
#else
    vec4 color = dps_color * texel;
#endif
#if DPS_SOFT
    float gap = dps_distance(texelFetch(dps_solid_depth, ivec2(gl_FragCoord.xy), 0).r) - dps_distance(gl_FragCoord.z);
    kept *= dps_softness > 0.0 ? clamp(gap / dps_softness, 0.0, 1.0) : 1.0;
#endif
    dps_result = color * kept;
}
