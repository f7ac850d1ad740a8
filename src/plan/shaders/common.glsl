// What quads and meshes share, in both stages. DPS_VARYING is `out` in one and `in` in the other.
// A script's shader is compiled with all this, so every name that it could meet starts with dps_ or DPS_.

uniform mat4 dps_view;
uniform mat4 dps_projection;
uniform vec2 dps_viewport;
uniform vec2 dps_origin;

#define DPS_SOFT (DPS_OWN_DEPTH + DPS_GAME_DEPTH)

// What DPS_PASS is when an export has something drawn in place of colour.
#define DPS_NORMAL 1
#define DPS_MOTION 2
#define DPS_DEPTH 3

#if DPS_RICH
DPS_VARYING vec2 dps_age_and_life;
#endif
#if DPS_SHADED && DPS_DECAL
// It is found in each pixel.
vec3 dps_world;
#elif DPS_SHADED
DPS_VARYING vec3 dps_world;
#endif
#if DPS_INPUTS
DPS_VARYING vec4 dps_inputs[2];
#endif

vec4 dps_fetch(sampler2D table, int texel) {
    return texelFetch(table, ivec2(texel & ((1 << DPS_ROW_BITS) - 1), texel >> DPS_ROW_BITS), 0);
}

// From a point in view space toward the viewer.
vec3 dps_to_eye(vec3 at) {
    return dps_projection[2][3] != 0.0 ? -at : vec3(0.0, 0.0, 1.0);
}

#if DPS_SHADED
struct Sprite { vec2 uv; vec4 color; vec4 texel; float age; float life; float time; };

// What a traced shader may read, in the script's coordinates.
vec3 dps_position, dps_facing, dps_sight, dps_eye, dps_forward, dps_velocity;
float dps_depth_gap = 1e6;
#endif

#if DPS_SURFACE
// From view space.
uniform mat4 dps_to_script;
DPS_VARYING vec3 dps_motion;

void dps_find_surface(vec3 at, vec3 normal) {
    dps_position = (dps_to_script * vec4(at, 1.0)).xyz;
    dps_facing = normalize(mat3(dps_to_script) * normal);
    dps_sight = normalize(mat3(dps_to_script) * dps_to_eye(at));
    dps_eye = dps_to_script[3].xyz;
    dps_forward = -normalize(dps_to_script[2].xyz);
    dps_velocity = dps_motion;
}
#endif

// A colour as the fragment stage wants it. A script's shader works in sRGB.
vec4 dps_working(vec4 color) {
    color = clamp(color, vec4(0.0), vec4(vec3(60000.0), 1.0));
    return DPS_LINEAR == 1 && DPS_SHADED == 0 ? vec4(dps_to_linear(color.rgb), color.a) : color;
}
