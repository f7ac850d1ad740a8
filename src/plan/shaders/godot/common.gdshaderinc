// What comes before a script's shader. Godot's language has no global variables, and its built-in ones
// can be read only in `vertex` and `fragment`, so the camera is a set of macros.

#if DPS_CANVAS
// The frame is in pixels with Y up, and is seen from far along Z.
const mat4 DPS_VIEW = mat4(vec4(1.0, 0.0, 0.0, 0.0), vec4(0.0, 1.0, 0.0, 0.0), vec4(0.0, 0.0, 1.0, 0.0), vec4(0.0, 0.0, -8192.0, 1.0));
#define DPS_FROM_VIEW inverse(DPS_VIEW)
#define DPS_PERSPECTIVE false
#define DPS_PIXEL(point) (1.0 / length(CANVAS_MATRIX[1].xy))
#define DPS_PLACE(point) VERTEX = (point).xy * vec2(1.0, -1.0)
#define DPS_SIZE (1.0 / SCREEN_PIXEL_SIZE)
#else
#define DPS_VIEW VIEW_MATRIX
#define DPS_FROM_VIEW INV_VIEW_MATRIX
#define DPS_PERSPECTIVE (PROJECTION_MATRIX[2][3] != 0.0)
#define DPS_PIXEL(point) (2.0 * abs((PROJECTION_MATRIX * vec4(point, 1.0)).w / PROJECTION_MATRIX[1][1]) / max(VIEWPORT_SIZE.y, 64.0))
#define DPS_PLACE(point) VERTEX = (point)
#define DPS_SIZE VIEWPORT_SIZE
#endif
#define DPS_TO_EYE(point) (DPS_PERSPECTIVE ? -(point) : vec3(0.0, 0.0, 1.0))
// Compatibility would print a literal this small as 0.
#define DPS_TINY uintBitsToFloat(228737632u)

struct Sprite {
    vec2 uv;
    vec4 color;
    vec4 texel;
    float age;
    float life;
    float time;
    // What only a traced shader reads.
    vec3 world;
    vec3 position;
    vec3 facing;
    vec3 sight;
    vec3 eye;
    vec3 forward;
    vec3 velocity;
    float depth_gap;
    mat4 inputs;
};

uniform sampler2D dps_records : filter_nearest;
#define DPS_CURVE(start, index) dps_fetch(dps_records, start + index)

vec4 dps_fetch(sampler2D table, int texel) {
    return texelFetch(table, ivec2(texel & ((1 << DPS_ROW_BITS) - 1), texel >> DPS_ROW_BITS), 0);
}

float dps_peak(vec3 color) {
    return max(color.r, max(color.g, color.b));
}

vec3 dps_to_linear(vec3 color) {
    float peak = max(dps_peak(color), 1.0);
    vec3 hue = color / peak;
    return peak * mix(hue / 12.92, pow((hue + 0.055) / 1.055, vec3(2.4)), step(0.04045, hue));
}

// The mipmap to read, for a place that is counted in the first one's pixels.
float dps_level(vec2 pixels, float last) {
    vec2 right = dFdx(pixels), up = dFdy(pixels);
    return min(floor(0.5 * log2(max(max(dot(right, right), dot(up, up)), 1.0)) + 0.5), last);
}

// Every sampler repeats and filters, so its rule is carried out here.
vec4 dps_read_level(sampler2D image, vec4 rule, float level, vec2 place) {
    vec2 size = vec2(max(textureSize(image, 0) >> int(level), ivec2(1)));
    vec2 at = mix(place, 1.0 - abs(mod(place, 2.0) - 1.0), step(1.5, rule.xy));
    at = mix(at, clamp(at, 0.5 / size, 1.0 - 0.5 / size), step(0.5, rule.xy));
    return textureLod(image, rule.z > 0.5 ? (floor(at * size) + 0.5) / size : at, level);
}

vec4 dps_read(sampler2D image, vec4 rule, vec2 place) {
    return dps_read_level(image, rule, dps_level(place * vec2(textureSize(image, 0)), rule.w), place);
}

// A cell of a flipbook, whose filter is kept half of its pixels inside it. `book` is its columns and rows.
vec4 dps_read_cell(sampler2D image, vec4 rule, float level, vec2 book, int cell, vec2 place) {
    vec2 size = vec2(max(textureSize(image, 0) >> int(level), ivec2(1)));
    vec2 side = floor((size + 0.5) / book);
    vec2 inset = min(0.5 * side, vec2(0.504));
    ivec2 counts = ivec2(book);
    vec2 corner = vec2(float(cell % counts.x), float(counts.y - 1 - cell / counts.x % counts.y));
    return dps_read_level(image, rule, level, (corner * side + clamp(place * side, inset, side - inset)) / size);
}

