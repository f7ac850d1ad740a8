out vec2 uv;

// One triangle that covers the target.
void main() {
    uv = vec2(gl_VertexID << 1 & 2, gl_VertexID & 2);
    gl_Position = vec4(2.0 * uv - 1.0, 0.0, 1.0);
    gl_PointSize = 1.0;
}
