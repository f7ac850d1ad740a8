// Gives the four bytes of one channel's float, the lowest first.

uniform sampler2D picture;
uniform int channel;
out vec4 bytes;

void main() {
    uint bits = floatBitsToUint(texelFetch(picture, ivec2(gl_FragCoord.xy), 0)[channel]);
    bytes = vec4((uvec4(bits) >> uvec4(0u, 8u, 16u, 24u)) & 255u) / 255.0;
}
