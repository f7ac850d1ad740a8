uniform sampler2D image0, image1, image2, image3, image4, image5, image6, image7;
uniform sampler2D solid_depth;
uniform float effect_time;
out vec4 dps_result;

#if SHADED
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
#if GLOW
    // As `Texture::glow` draws it.
    float squared = dot(2.0 * at - 1.0, 2.0 * at - 1.0);
    float body = max(1.0 - squared, 0.0);
    return vec4(body * body / (1.0 + 5.0 * squared));
#elif IMAGES > 1
    // GLSL 3.30 cannot index samplers. A whole triangle takes one branch, so its slopes are sound.
#define FROM(slot, image) if (IMAGES > slot && v_slot == slot) return texture(image, at);
    FROM(1, image1) FROM(2, image2) FROM(3, image3) FROM(4, image4)
    FROM(5, image5) FROM(6, image6) FROM(7, image7)
#endif
#if !GLOW
    return texture(image0, at);
#endif
}

// The distance in front of the camera that a value in the depth buffer stands for.
float dps_distance(float depth) {
    float z = 2.0 * depth - 1.0;
    return (projection[3][2] - z * projection[3][3]) / (projection[2][2] - z * projection[2][3]);
}

void main() {
#if POINTS
    vec2 offset = vec2(gl_PointCoord.x - 0.5, 0.5 - gl_PointCoord.y);
    offset = vec2(dot(v_turn, offset), v_turn.x * offset.y - v_turn.y * offset.x);
    vec2 uv = offset + 0.5;
    vec4 texel = dps_sample(v_cell.xy + uv * v_cell.zw);
    float kept = GLOW == 1 && SHADED == 0 ? 1.0 : step(max(abs(offset.x), abs(offset.y)), 0.501);
#else
    vec4 texel = dps_sample(v_texture);
    float kept = 1.0;
#endif
#if SHADED
#if !POINTS
    vec2 uv = v_sprite.xy;
#endif
    texel.rgb /= max(texel.a, 1e-6);
    vec4 color = shade(Sprite(uv, v_color, texel, v_sprite.z, v_sprite.w, effect_time));
    color = clamp(color, vec4(0.0), vec4(vec3(60000.0), 1.0));
    color.rgb *= color.a;
#else
    vec4 color = v_color * texel;
#endif
#if SOFT
    float gap = dps_distance(texelFetch(solid_depth, ivec2(gl_FragCoord.xy), 0).r) - dps_distance(gl_FragCoord.z);
    kept *= v_softness > 0.0 ? clamp(gap / v_softness, 0.0, 1.0) : 1.0;
#endif
    dps_result = color * kept;
}
