// Between sRGB and linear light, as `frame/light.rs` has it. A colour above white is its hue times
// its brightest channel.

float dps_peak(vec3 color) {
    return max(color.r, max(color.g, color.b));
}

vec3 dps_to_linear(vec3 color) {
    float peak = max(dps_peak(color), 1.0);
    color /= peak;
    return peak * mix(color / 12.92, pow((color + 0.055) / 1.055, vec3(2.4)), greaterThan(color, vec3(0.04045)));
}

// From 0 to 1.
vec3 dps_to_srgb(vec3 light) {
    return mix(light * 12.92, 1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, greaterThan(light, vec3(0.0031308)));
}
