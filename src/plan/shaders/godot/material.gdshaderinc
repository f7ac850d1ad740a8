// What quads, meshes and gases share, after a script's shader.

#define DPS_SOFT (DPS_GAME_DEPTH * (1 - DPS_SHADOW))

// Its place in view space.
varying vec3 dps_at;
varying vec2 dps_uv;
varying vec4 dps_color;
// Its age, its life, its effect's time and its softness.
varying vec4 dps_times;
#if DPS_INPUTS
varying vec4 dps_first_inputs;
varying vec4 dps_last_inputs;
#endif
#if DPS_SURFACE
varying vec3 dps_motion;
// From the world.
uniform mat4 dps_to_script;
#endif

uniform int dps_first;
uniform int dps_each;
uniform int dps_count;
uniform bool dps_premultiplied;
uniform vec2 dps_scroll;
uniform vec4 dps_tint;
uniform float dps_lit;
uniform float dps_gloss;
uniform float dps_shadow;
uniform float dps_distortion;
#if DPS_ERODES
uniform sampler2D dps_erosion;
uniform vec4 dps_erosion_rule;
uniform vec4 dps_erosion_edge;
uniform float dps_erosion_softness;
#endif
#if DPS_DISTORTS
uniform sampler2D dps_behind : hint_screen_texture, filter_linear, repeat_disable;
#endif

#if CURRENT_RENDERER != RENDERER_FORWARD_PLUS && !DPS_CANVAS
// The environment's fog: its colour and density; where it begins and ends and its curve, if it goes
// by depth; and the height and density of its layer.
uniform vec4 dps_fog;
uniform vec3 dps_fog_depths;
uniform vec2 dps_fog_layer;

float dps_fog_at(float away, float height) {
    float by_depth = dps_fog.a * pow(smoothstep(dps_fog_depths.x, dps_fog_depths.y, away), dps_fog_depths.z);
    float in_layer = 1.0 - exp(min((height - dps_fog_layer.x) * dps_fog_layer.y, 0.0));
    return clamp(max(dps_fog_depths.z > 0.0 ? by_depth : 1.0 - exp(-away * dps_fog.a), in_layer), 0.0, 1.0);
}
#endif

#if !DPS_LINEAR && !DPS_CANVAS
// Compatibility goes from sRGB to light and back by two rough curves, which together turn dark colours black.
// That would give premultiplied colour a dark fringe, so these undo both.
vec3 dps_light_shown_as(vec3 color) {
    return pow((max(color, 0.0) + 0.055) / 1.055, vec3(2.4));
}

// Even black takes some light on that curve. It must fade out, or a high exposure would show whole quads.
vec3 dps_presence(vec3 color) {
    return clamp(color * 255.0, 0.0, 1.0);
}

// The curve to light is a cubic, which Newton's method solves from above.
vec3 dps_color_read_as(vec3 light) {
    const vec3 CUBIC = vec3(0.305306, 0.682171, 0.012523);
    vec3 wanted = max(light, 0.0);
    vec3 x = min(sqrt(wanted / CUBIC.y), pow(wanted / CUBIC.x + 1e-9, vec3(1.0 / 3.0)));
    for (int turn = 0; turn < 3; turn++) {
        x -= (x * (x * (x * CUBIC.x + CUBIC.y) + CUBIC.z) - wanted) / (x * (3.0 * x * CUBIC.x + 2.0 * CUBIC.y) + CUBIC.z);
    }
    return x;
}
#endif

#if DPS_SOFT
uniform sampler2D dps_depths : hint_depth_texture, filter_nearest, repeat_disable;

// The point of the solid that a pixel shows, in view space.
vec3 dps_solid_point(vec2 place, mat4 from_clip) {
    float depth = textureLod(dps_depths, place, 0.0).r;
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
    vec4 point = from_clip * vec4(2.0 * vec3(place, depth) - 1.0, 1.0);
#else
    vec4 point = from_clip * vec4(2.0 * place - 1.0, depth, 1.0);
#endif
    return depth == 0.0 ? vec3(0.0, 0.0, -1e15) : point.xyz / point.w;
}
#endif

// A colour as the fragment stage wants it. A script's shader works in sRGB.
vec4 dps_working(vec4 given) {
    vec4 color = clamp(given, vec4(0.0), vec4(vec3(60000.0), 1.0));
    return DPS_LINEAR == 1 && DPS_SHADED == 0 ? vec4(dps_to_linear(color.rgb), color.a) : color;
}

vec4 dps_premultiply(vec4 color) {
    return vec4(color.rgb * (dps_premultiplied ? 1.0 : color.a), color.a);
}

// By its bits, as a driver may take `isnan` to be false.
bool dps_is_below(vec4 numbers, uint most) {
    return all(lessThan(floatBitsToUint(numbers) & uvec4(2147483647u), uvec4(most)));
}

// What a script's shader knows of a point. All but `from_view` are in view space.
Sprite dps_sprite(vec3 at, vec3 normal, vec3 to_eye, mat4 from_view, vec2 uv, vec4 color, vec4 times) {
    vec3 world = (from_view * vec4(at, 1.0)).xyz;
    Sprite sprite = Sprite(uv, color, vec4(1.0), times.x, times.y, times.z, world, world, normal, to_eye, vec3(0.0), vec3(0.0), vec3(0.0), 1e6, mat4(0.0));
#if DPS_SURFACE
    mat4 to_script = dps_to_script * from_view;
    sprite.position = (to_script * vec4(at, 1.0)).xyz;
    sprite.facing = normalize(mat3(to_script) * (dot(normal, normal) > 1e-12 ? normal : to_eye));
    sprite.sight = normalize(mat3(to_script) * to_eye);
    sprite.eye = to_script[3].xyz;
    sprite.forward = -normalize(to_script[2].xyz);
#endif
    return sprite;
}

#if DPS_MOVES || DPS_SHAPES
vec3 dps_finite_move(Sprite sprite) {
    vec3 move = dps_move(sprite);
    return dps_is_below(vec4(move, 0.0), 2139095040u) ? move : vec3(0.0);
}
#endif

// The normal of the triangle that is being drawn, on the viewer's side.
vec3 dps_face_at(vec3 at, vec3 to_eye) {
    vec3 face = cross(normalize(dFdx(at)), normalize(dFdy(at)));
    return dot(face, face) > 1e-12 ? normalize(face) * sign(dot(face, to_eye)) : normalize(to_eye);
}

// A corner of one of a box's six faces, from -0.5 to 0.5. Only those that face away from the viewer have an
// area, so they cover all that it holds even from within. `eye` is a point, or a direction if its w is 0.
vec3 dps_corner_of_box(int face, vec2 offset, vec4 eye) {
    vec3 own = vec3(float(face % 3 == 0), float(face % 3 == 1), float(face % 3 == 2));
    float side = face < 3 ? -1.0 : 1.0;
    bool is_far = side * dot(own, eye.xyz) < 0.5 * eye.w;
    return is_far ? 0.5 * side * own + own.zxy * offset.x + own.yzx * offset.y : vec3(0.0);
}

