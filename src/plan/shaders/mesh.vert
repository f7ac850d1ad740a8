in vec3 position;
in vec3 normal;
in vec2 uv;
in vec4 color;

#ifdef DPS_COPY_TABLE
// Each copy is eight texels, as `MeshCopy` has them.
uniform sampler2D dps_copies;
uniform int dps_first;
#define DPS_COPY(texel) dps_fetch(dps_copies, 8 * (dps_first + gl_InstanceID) + texel)
#else
in mat3 columns;
in vec3 place;
in vec4 tint;
in vec3 age_life_and_cell;
in vec4 first_inputs;
in vec4 last_inputs;
in vec3 velocity;
#endif

uniform float dps_time;

#if DPS_CUTOUT
uniform float dps_kept_alpha;
#endif

#if DPS_FLIPBOOK
// Cells are counted row by row from the top left.
vec2 place_of(int cell) {
    ivec2 book = ivec2(dps_book);
    return vec2(cell % book.x, book.y - 1 - cell / book.x % book.y);
}
#endif

void main() {
#ifdef DPS_COPY_TABLE
    mat3 columns = mat3(DPS_COPY(0), DPS_COPY(1), DPS_COPY(2).x);
    vec3 place = DPS_COPY(2).yzw, age_life_and_cell = DPS_COPY(6).xyz, velocity = vec3(DPS_COPY(6).w, DPS_COPY(7).xy);
    vec4 tint = DPS_COPY(3), first_inputs = DPS_COPY(4), last_inputs = DPS_COPY(5);
#endif
    vec3 world = columns * position + place;
    vec4 at = dps_view * vec4(world, 1.0);
    // The inverse transpose but for scale, which exists even for a flattened mesh.
    mat3 for_normals = mat3(cross(columns[1], columns[2]), cross(columns[2], columns[0]), cross(columns[0], columns[1]));
    vec3 turned = mat3(dps_view) * (for_normals * normal);
    dps_normal = turned / max(length(turned), 1e-30);
    dps_at = at.xyz;
    // A camera that mirrors the picture reverses the winding of what faces it.
    dps_handedness = determinant(mat3(dps_view)) * dps_projection[0][0] * dps_projection[1][1];
    dps_uv = uv;
#if DPS_CUTOUT
    dps_coverage = color.a;
    dps_color = dps_working(vec4(color.rgb, dps_kept_alpha) * tint);
#else
    dps_color = dps_working(color * tint);
#endif
#if DPS_FLIPBOOK
    int cell = int(age_life_and_cell.z);
    dps_cells = vec4(place_of(cell), place_of(cell + 1));
    dps_share_of_next = fract(age_life_and_cell.z);
#endif
#if DPS_RICH
    dps_age_and_life = age_life_and_cell.xy;
#endif
#if DPS_SHADED
    dps_world = world;
#endif
#if DPS_INPUTS
    dps_inputs[0] = first_inputs;
    dps_inputs[1] = last_inputs;
#endif
#if DPS_SURFACE
    dps_motion = velocity;
#endif
#if DPS_PASS == DPS_MOTION
    dps_for_pass = mat3(dps_view) * velocity;
#endif
#if DPS_CULLS
    dps_mirroring = determinant(columns) < 0.0 ? -1.0 : 1.0;
#endif
#if DPS_SHAPES
#if DPS_SURFACE
    dps_find_surface(at.xyz, dot(dps_normal, dps_normal) > 1e-12 ? dps_normal : dps_to_eye(at.xyz));
    dps_position = position;
#endif
    dps_world = position;
    dps_world = world + columns * dps_finite_move(uv, color * tint, age_life_and_cell.xy, dps_time);
    at = dps_view * vec4(dps_world, 1.0);
    dps_at = at.xyz;
#elif DPS_MOVES
    // The inverse transpose of a mirror turns normals inward.
    vec3 outward = dps_normal * sign(determinant(columns));
    at.xyz = dps_moved(at.xyz, outward, uv, color * tint, age_life_and_cell.xy, dps_time);
    dps_world += inverse(mat3(dps_view)) * (at.xyz - dps_at);
    dps_at = at.xyz;
#endif
    gl_Position = dps_projection * at;
    gl_PointSize = max(2.0, dps_viewport.y / 360.0);
}
