uniform sampler2D image;

in vec3 v_normal;
in vec3 v_to_eye;
in vec2 v_uv;
in vec4 v_color;

out vec4 result;

// Over the viewer's left shoulder, so that whatever is seen is lit.
const vec3 LIGHT = vec3(-0.36, 0.66, 0.66);

void main() {
    vec3 color = v_color.rgb;
    float size = length(v_normal);
    if (size > 1e-6) {
        // Both faces are lit as if they were the front.
        vec3 normal = v_normal / (dot(v_normal, v_to_eye) < 0.0 ? -size : size);
        color *= 0.27 + 0.07 * normal.y + 0.72 * max(dot(normal, LIGHT), 0.0);
    }
    result = vec4(color * v_color.a, v_color.a);
#if TEXTURED
    result *= texture(image, v_uv);
#endif
}
