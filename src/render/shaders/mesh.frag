uniform sampler2D image;
// Triangles are wound so that their normals are on the front. Lines and points have no faces.
uniform bool has_faces;

in vec3 v_normal;
in vec3 v_to_eye;
flat in float v_handedness;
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
        bool is_front = has_faces ? gl_FrontFacing == (v_handedness > 0.0) : dot(v_normal, v_to_eye) >= 0.0;
        vec3 normal = v_normal / (is_front ? size : -size);
        color *= 0.27 + 0.07 * normal.y + 0.72 * max(dot(normal, LIGHT), 0.0);
    }
    result = vec4(color * v_color.a, v_color.a);
#if TEXTURED
    result *= texture(image, v_uv);
#endif
}
