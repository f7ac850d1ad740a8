#version 330 core

uniform mat4 dps_view;
uniform mat4 dps_projection;
uniform vec2 dps_viewport;

in vec3 position;
in vec3 normal;
in vec2 uv;
in vec4 color;
in mat3 columns;
in vec3 place;
in vec4 tint;

out vec3 v_normal;
out vec3 v_to_eye;
flat out float v_handedness;
out vec2 v_uv;
out vec4 v_color;

void main() {
    vec4 at = dps_view * vec4(columns * position + place, 1.0);
    // The inverse transpose but for scale, which exists even for a flattened mesh.
    mat3 for_normals = mat3(cross(columns[1], columns[2]), cross(columns[2], columns[0]), cross(columns[0], columns[1]));
    vec3 turned = mat3(dps_view) * (for_normals * normal);
    v_normal = turned / max(length(turned), 1e-30);
    v_to_eye = dps_projection[2][3] != 0.0 ? -at.xyz : vec3(0.0, 0.0, 1.0);
    // A camera that mirrors the picture reverses the winding of what faces it.
    v_handedness = determinant(mat3(dps_view)) * dps_projection[0][0] * dps_projection[1][1];
    v_uv = uv;
    v_color = min(color * tint, vec4(vec3(60000.0), 1.0));
    gl_Position = dps_projection * at;
    gl_PointSize = max(2.0, dps_viewport.y / 360.0);
}
