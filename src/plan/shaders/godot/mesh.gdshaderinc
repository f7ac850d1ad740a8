// Meshes. A corner is three texels, and a copy is eight, as `Vertex` and `MeshCopy` have them.

uniform sampler2D dps_corners : filter_nearest;
uniform sampler2D dps_copies : filter_nearest;
uniform sampler2D dps_image;
uniform vec4 dps_image_rule;
uniform vec2 dps_book;
uniform vec3 dps_atlas;
uniform vec2 dps_repeats;
uniform float dps_time;
uniform float dps_softness;
uniform float dps_shown_side;
uniform float dps_cutoff;
uniform float dps_kept_alpha;
uniform bool dps_is_closed;

varying vec3 dps_normal;
varying float dps_coverage;
// Its flipbook's cell, and -1 if its copy of the mesh is mirrored.
varying flat vec2 dps_cell_and_mirroring;

void vertex() {
    vec4 corner[3];
    for (int index = 0; index < 3; index++) corner[index] = dps_fetch(dps_corners, 3 * VERTEX_ID + index);
    vec4 copy[8];
    for (int index = 0; index < 8; index++) copy[index] = dps_fetch(dps_copies, 8 * (dps_first + INSTANCE_ID) + index);
    vec3 position = corner[0].xyz;
    mat3 columns = mat3(copy[0].xyz, vec3(copy[0].w, copy[1].xy), vec3(copy[1].zw, copy[2].x));
    vec3 world = columns * position + copy[2].yzw;
    vec3 at = (DPS_VIEW * vec4(world, 1.0)).xyz;
    // The inverse transpose but for scale, which exists even for a flattened mesh.
    mat3 for_normals = mat3(cross(columns[1], columns[2]), cross(columns[2], columns[0]), cross(columns[0], columns[1]));
    vec3 turned = mat3(DPS_VIEW) * (for_normals * vec3(corner[0].w, corner[1].xy));
    dps_normal = turned / max(length(turned), DPS_TINY);
    dps_uv = corner[1].zw;
    dps_coverage = corner[2].a;
    dps_color = dps_working(vec4(corner[2].rgb, DPS_CUTOUT == 1 ? dps_kept_alpha : corner[2].a) * copy[3]);
#if !DPS_RICH
    dps_color = dps_premultiply(dps_color);
#endif
    dps_times = vec4(copy[6].xy, dps_time, dps_softness);
    dps_cell_and_mirroring = vec2(copy[6].z, determinant(columns) < 0.0 ? -1.0 : 1.0);
#if DPS_INPUTS
    dps_first_inputs = copy[4];
    dps_last_inputs = copy[5];
#endif
#if DPS_SURFACE
    dps_motion = vec3(copy[6].w, copy[7].xy);
#endif
#if DPS_MOVES || DPS_SHAPES
    vec3 outward = dps_normal * (DPS_MOVES == 1 ? dps_cell_and_mirroring.y : 1.0);
    Sprite sprite = dps_sprite(at, outward, DPS_TO_EYE(at), DPS_FROM_VIEW, dps_uv, corner[2] * copy[3], dps_times);
    sprite.velocity = vec3(copy[6].w, copy[7].xy);
    sprite.inputs = mat4(copy[4], copy[5], vec4(0.0), vec4(0.0));
#if DPS_SHAPES
    sprite.position = position;
    sprite.world = position;
    at += mat3(DPS_VIEW) * (columns * dps_finite_move(sprite));
#else
    at += mat3(DPS_VIEW) * (inverse(mat3(dps_to_script)) * dps_finite_move(sprite));
#endif
#endif
    dps_at = at;
    DPS_PLACE(at);
#if !DPS_CANVAS
    NORMAL = dot(turned, turned) > DPS_TINY ? dps_normal : vec3(0.0, 0.0, 1.0);
#endif
}

vec4 dps_texel(vec2 place) {
#if DPS_FLIPBOOK
    float cell = dps_cell_and_mirroring.x;
    float level = dps_level(place * dps_atlas.xy / dps_book, min(dps_atlas.z, dps_image_rule.w));
    vec2 within = place - dps_repeats * floor(place);
    vec4 own = dps_read_cell(dps_image, dps_image_rule, level, dps_book, int(cell), within);
    return mix(own, dps_read_cell(dps_image, dps_image_rule, level, dps_book, int(cell) + 1, within), fract(cell));
#elif DPS_TEXTURED
    return dps_read(dps_image, dps_image_rule, place);
#else
    return vec4(1.0);
#endif
}

vec4 dps_sample(vec2 place) {
    vec4 texel = dps_texel(place);
    return DPS_CUTOUT == 1 ? vec4(texel.rgb / max(texel.a, 1e-6), 1.0) : texel;
}

void fragment() {
    vec3 at = dps_at;
    vec2 uv = dps_uv;
    float kept = 1.0;
    vec3 to_eye = normalize(DPS_TO_EYE(at));
    vec3 face = DPS_FACES == 1 ? dps_face_at(at, to_eye) : to_eye;
    // Both faces are lit as if they were the front.
    float squared = dot(dps_normal, dps_normal);
    bool is_front = dot(dps_normal, face) >= 0.0;
    vec3 normal = squared > 1e-12 ? dps_normal * ((is_front ? 1.0 : -1.0) * inversesqrt(squared)) : face;
    vec3 facing = normal + to_eye * max(1e-4 - dot(normal, to_eye), 0.0);
    float lit = float(squared > 1e-12);
    float usual_light = 0.27 + 0.07 * normal.y + 0.72 * max(dot(normal, vec3(-0.36, 0.66, 0.66)), 0.0);
#if DPS_CUTOUT
    if (dps_texel(uv - dps_scroll * dps_times.x).a * dps_coverage < dps_cutoff * 0.99999) discard;
#endif
#if DPS_CULLS && DPS_FACES
    if (is_front != (dps_shown_side * dps_cell_and_mirroring.y > 0.0)) discard;
#elif DPS_CANVAS && !DPS_BLENDED
    // With no depth buffer, the far side of a closed solid would show through.
    if (dps_is_closed && is_front != (dps_cell_and_mirroring.y > 0.0)) discard;
#endif
DPS_FINISH
}
