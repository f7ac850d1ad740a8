uniform sampler2D shifts;
uniform sampler2D behind;
uniform vec2 dps_viewport;
uniform vec2 dps_origin;

out vec4 result;

void main() {
    vec2 shift = texelFetch(shifts, ivec2(gl_FragCoord.xy), 0).xy * dps_viewport.y;
    if (!(dot(shift, shift) > 1e-4)) discard;
    vec2 from = clamp(gl_FragCoord.xy + shift, dps_origin + 0.5, dps_origin + dps_viewport - 0.5);
    result = textureLod(behind, from / vec2(textureSize(behind, 0)), 0.0);
}
