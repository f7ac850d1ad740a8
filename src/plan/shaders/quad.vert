// `frame/packed.rs` describes the columns, and `records.rs` the records.
uniform sampler2D dps_columns;
uniform sampler2D dps_order;
uniform int dps_first;
uniform int dps_first_slot;

const float STREAK = 2.0;
const float FLAT = 3.0;
const float UPRIGHT = 4.0;
const float FREE = 5.0;
const float AXIAL = 7.0;
const float SURFACE = 9.0;
// The cosine of half the sharpest turn at which a ribbon is mitred.
const float MITRE = 0.5;

#define fetch dps_fetch

int integer(float stored) {
    return floatBitsToInt(stored) - 0x800000;
}

// The sprite's chunk: its record, its columns' stride, and a bit for each channel that has one.
int chunk, stride, has_column;
// The sprite's place in the next column.
int place_in_columns;

// The next four channels. `may_vary` is a constant, so that no program fetches what it cannot have.
vec4 channels(int group, bool may_vary) {
    vec4 values = fetch(dps_records, chunk + 1 + group);
    for (int index = 0; may_vary && index < 4; index++) {
        if ((has_column >> (4 * group + index) & 1) != 0) {
            values[index] = fetch(dps_columns, place_in_columns).r;
            place_in_columns += stride;
        }
    }
    return values;
}

vec3 position_at(int place) {
    return vec3(fetch(dps_columns, place).r, fetch(dps_columns, place + stride).r, fetch(dps_columns, place + 2 * stride).r);
}

// A curve that starts at 0 is none.
vec4 curve_at(int start, float life) {
    return start == 0 ? vec4(1.0) : dps_curve_at(start, life);
}

// The part of a direction that the camera sees, at a point in view space. The clamp keeps a streak
// that passes the camera from sweeping across the picture.
vec2 seen(vec3 direction, vec3 at) {
    bool perspective = dps_projection[2][3] != 0.0;
    return direction.xy - (perspective ? at.xy * clamp(direction.z / at.z, -1.0, 1.0) : vec2(0.0));
}

vec2 unit_or(vec2 direction, vec2 fallback) {
    float size = length(direction);
    return size > 1e-12 ? direction / size : fallback;
}

#if DPS_SHAPED
// Takes a sprite's own axes to view space: it is turned about Z by `turn`, and then by its tilts about X and Y.
mat3 tilted_axes(int material, vec2 turn, vec2 tilts) {
    vec3 right = mat3(dps_view) * fetch(dps_records, material + 2).xyz, up = mat3(dps_view) * fetch(dps_records, material + 3).xyz;
    vec3 front = cross(right, up);
    front = length(front) > 1e-12 ? normalize(front) * length(right) : right;
    vec2 cosines = cos(tilts), sines = sin(tilts);
    vec3 across = right * cosines.y - front * sines.y, level = right * sines.y + front * cosines.y;
    vec3 upward = up * cosines.x + level * sines.x;
    return mat3(across * turn.x + upward * turn.y, upward * turn.x - across * turn.y, level * cosines.x - up * sines.x);
}
#endif

#if DPS_DECAL
// The nearest distance that is drawn.
uniform float dps_near;

// A corner of the face of a box that is across this axis and on the viewer's side. Between them, three such
// cover all that the box holds. If the viewer is too near for that, the first covers the whole picture.
vec4 corner_of_box(vec3 center, mat3 sides, int axis, vec2 offset) {
    mat3 to_box = transpose(inverse(sides));
    for (int row = 0; row < 3; row++) dps_to_box[row] = vec4(to_box[row], -dot(to_box[row], center));

    bool perspective = dps_projection[2][3] != 0.0;
    vec3 reach = 0.5 * (abs(sides[0]) + abs(sides[1]) + abs(sides[2]));
    if (center.z + reach.z > -dps_near) {
        vec2 lens = abs(vec2(dps_projection[0][0], dps_projection[1][1]));
        vec2 widest = perspective ? (1.0 + abs(dps_projection[2].xy)) * (reach.z - center.z) : 1.0 + abs(dps_projection[3].xy);
        bool is_seen = center.z - reach.z < -dps_near && all(lessThan((abs(center.xy) - reach.xy) * lens, widest));
        vec4 nearest = dps_projection * vec4(0.0, 0.0, -dps_near - 1e-3 * abs(dps_near), 1.0);
        return vec4(axis == 0 && is_seen ? 2.0 * offset * nearest.w : vec2(0.0), nearest.zw);
    }

    vec3 own = vec3(equal(ivec3(0, 1, 2), ivec3(axis)));
    float eye = dot(own, perspective ? -center * to_box : vec3(to_box[0].z, to_box[1].z, to_box[2].z));
    vec3 corner = own * 0.5 * sign(eye) + own.zxy * offset.x + own.yzx * offset.y;
    return dps_projection * vec4(center + sides * (perspective && abs(eye) <= 0.5 ? vec3(0.0) : corner), 1.0);
}
#endif

#if DPS_LIT && !DPS_DECAL
// Light wraps round a soft ball, by half of 1 plus the cosine. So any number of lights add up to one
// part that is the same everywhere, and one along each axis of the normal.
void light_ball(vec3 at, vec2 ball) {
    vec3 even = dps_ambient + 0.5 * dps_sun, way;
    mat3 by_axis = outerProduct(0.5 * dps_sun, dps_to_sun);
#if DPS_POINT_LIGHTS
    for (int index = 0; index < dps_light_count; index++) {
        vec3 light = 0.5 * dps_point_light(DPS_TILES_X * DPS_TILES_Y + 2 * index, at, way);
        even += light;
        // Some light from behind passes through.
        by_axis += outerProduct(light, way.z < 0.0 ? way * vec3(1.0, 1.0, 0.5) : way);
    }
#endif
    dps_ball = ball;
    dps_even_light = mix(vec3(1.0), even, dps_lit);
    dps_light_by_axis = by_axis * dps_lit;
}
#endif

void main() {
#if DPS_POINTS
    int number = integer(fetch(dps_order, dps_first + gl_VertexID).r);
    vec2 corner = vec2(0.5);
#else
    // A decal is three quads.
    int number = integer(fetch(dps_order, dps_first + (gl_VertexID >> 2) / (1 + 2 * DPS_DECAL)).r);
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1 & 1);
#endif
    vec2 offset = corner - 0.5;
    chunk = 8 * (number >> 9);
    vec4 head = fetch(dps_records, chunk);
    place_in_columns = integer(head.x) + (number & 511);
    stride = integer(head.y);
    has_column = integer(head.z) >> 1;
bool ribbon = DPS_GENERAL == 1 && (integer(head.z) & 1) != 0;
#if DPS_GENERAL
    // A ribbon's quad runs from its lane to the next.
    int other_end = place_in_columns + 1 - int(corner.y);
    if (ribbon) {
        place_in_columns += int(corner.y);
        corner.y = 0.5;
    }
#endif
    vec4 place = channels(0, true);
    vec4 color = channels(1, DPS_COLUMNS_1 == 1);
    // The material, life, rotation and age.
    vec4 rest = channels(2, DPS_COLUMNS_2 == 1);
    vec4 axis_and_cell = channels(3, DPS_COLUMNS_3 == 1);
    int material = integer(head.w) + 6 * int(rest.x);
    vec4 look = fetch(dps_records, material);
#if DPS_CURVES
    vec4 curves = fetch(dps_records, material + 4);
    color *= curve_at(integer(curves.x), rest.y);
    place.w *= curve_at(integer(curves.y), rest.y).x;
#endif
    color = dps_working(color);
    place.w = max(place.w, 0.0);

    // What is narrower than a pixel would flicker, so it is drawn a pixel wide and fainter.
    vec4 at = dps_view * vec4(place.xyz, 1.0);
    float pixel = 2.0 * abs((dps_projection * at).w / dps_projection[1][1]) / dps_viewport.y;
    // The computed glow has no mipmaps, and needs more pixels to be steady.
    float least = pixel * (DPS_GLOW == 1 ? 2.5 : 1.0), size = max(place.w, least);
    vec2 wanted = vec2(place.w), sides = vec2(size);
#if DPS_SHAPED || DPS_INPUTS || DPS_SURFACE || DPS_PASS
    vec4 scale_and_tilt = channels(4, DPS_COLUMNS_4 == 1);
#endif
#if DPS_SHAPED
if (!ribbon) {
        vec2 scale = scale_and_tilt.xy * curve_at(integer(fetch(dps_records, material + 4).z), rest.y).xy;
        wanted *= abs(scale);
        sides = max(wanted, least);
        offset = (offset - fetch(dps_records, material + 5).xy) * sign(scale);
    }
#endif
    vec2 cover = wanted / sides;
    vec2 turn = vec2(cos(rest.z), sin(rest.z));
    vec2 turned = mat2(turn, -turn.y, turn.x) * (offset * sides);
    vec3 shift = vec3(turned, 0.0);
#if DPS_GENERAL
    vec4 height_and_stretch = fetch(dps_records, material + 3);
    vec2 along = seen(mat3(dps_view) * axis_and_cell.xyz * height_and_stretch.w, at.xyz);
    vec2 ahead = unit_or(along, vec2(0.0, 1.0));
    if (ribbon) {
        // Across a joint, a ribbon must be wider for its segments to keep their width. Where it
        // turns too sharply for that, each segment ends square.
        vec3 segment = 2.0 * offset.y * (place.xyz - position_at(other_end));
        vec2 own = unit_or(seen(mat3(dps_view) * segment, at.xyz), ahead);
        float cosine = dot(own, ahead);
        ahead = cosine > MITRE ? ahead / cosine : own;
        shift = vec3(vec2(ahead.y, -ahead.x) * offset.x * size, 0.0);
        if (look.x == FREE || look.x == AXIAL) {
            vec3 axis = mat3(dps_view) * axis_and_cell.xyz;
            vec3 across = look.x == FREE ? axis : cross(axis, dps_to_eye(at.xyz));
            shift = across / max(length(across), 1e-30) * (offset.x - fetch(dps_records, material + 5).x) * size;
        }
        cover.y = 1.0;
        corner = fetch(dps_records, material + 4).w == 0.0 ? corner : vec2(rest.z, 1.0 - corner.x);
    } else if (look.x == STREAK || look.x == SURFACE) {
        float stretch = length(along);
        shift = vec3(vec2(ahead.y, -ahead.x) * offset.x * sides.x + ahead * offset.y * (sides.y + stretch), 0.0);
        cover.y = (wanted.y + stretch) / (sides.y + stretch);
    } else if (look.x == FLAT) {
        mat2x3 plane = mat2x3(fetch(dps_records, material + 2).xyz, height_and_stretch.xyz);
        shift = mat3(dps_view) * (plane * turned);
    }
#if DPS_SHAPED
    else if (look.x == FREE) {
        shift = tilted_axes(material, turn, scale_and_tilt.zw) * vec3(offset * sides, 0.0);
    } else if (look.x == UPRIGHT || look.x == AXIAL) {
        bool is_axial = look.x == AXIAL;
        mat3 axes = tilted_axes(material, is_axial ? turn : vec2(1.0, 0.0), is_axial ? scale_and_tilt.zw : vec2(0.0));
        vec3 across = cross(axes[1], dps_to_eye(at.xyz));
        across = length(across) > 1e-12 ? normalize(across) * length(axes[0]) : axes[0];
        shift = mat2x3(across, axes[1]) * (is_axial ? offset * sides : turned);
    }
#endif
#endif
#if DPS_INPUTS
    dps_inputs[0] = channels(5, true);
    dps_inputs[1] = channels(6, true);
#endif
#if DPS_SURFACE
    // A ribbon's axis is its direction, and its velocity has the place of a scale and a tilt.
    dps_motion = ribbon ? scale_and_tilt.xyz : mat3(dps_to_script) * (mat3(dps_view) * axis_and_cell.xyz);
#endif
#if DPS_MOVES
    dps_world = place.xyz + inverse(mat3(dps_view)) * shift;
    if (ribbon) shift = dps_moved(at.xyz + shift, vec3(0.0), corner, color, rest.wy, look.w) - at.xyz;
#endif
#if DPS_PASS == DPS_MOTION
    dps_for_pass = mat3(dps_view) * (ribbon ? scale_and_tilt.xyz : axis_and_cell.xyz);
#elif DPS_PASS
    dps_for_pass = vec3(shift.xy / max(length(shift), 1e-30) * length(2.0 * (ribbon ? vec2(offset.x, 0.0) : offset)), 0.0);
#endif
#if DPS_PLACED
    dps_at = vec4(at.xyz + shift, 0.5 * min(sides.x, sides.y));
#endif

#if DPS_DECAL
    mat3 axes = tilted_axes(material, turn, scale_and_tilt.zw);
    vec2 spans = sides * mix(vec2(1.0), vec2(-1.0), lessThan(scale_and_tilt.xy, vec2(0.0)));
    float depth = max(look.z < 0.0 ? 0.5 * place.w : look.z, 0.5 * pixel);
    mat3 box = mat3(axes[0] * spans.x, -axes[2] * spans.y, normalize(axes[1]) * 2.0 * depth);
    vec3 center = at.xyz - box * vec3(fetch(dps_records, material + 5).xy, 0.0);
    gl_Position = corner_of_box(center, box, (gl_VertexID >> 2) % 3, corner - 0.5);
#else
    gl_Position = dps_projection * (at + vec4(shift, 0.0));
#endif

    #if DPS_RICH
    dps_color = vec4(color.rgb, color.a * (DPS_ERODES == 1 ? 1.0 : cover.x * cover.y));
#else
    // Whether it covers what is behind it, and whether its colour is premultiplied already.
    vec2 blend = DPS_MIXED == 1 ? fetch(dps_records, material + 5).zw : vec2(1.0, 0.0);
    dps_color = vec4(color.rgb * max(color.a, blend.y), color.a * blend.x) * (cover.x * cover.y);
#endif
#if DPS_LIT && !DPS_DECAL
    light_ball(at.xyz + 0.5 * shift, shift.xy / max(length(shift), 1e-30) * length(2.0 * (ribbon ? vec2(offset.x, 0.0) : offset)));
#endif
#if DPS_POINTS
    // A turned sprite needs a larger point to lie in.
    float room = abs(turn.x) + abs(turn.y);
    float side = room * size / pixel;
    gl_PointSize = side;
    // Many drivers drop a point whose centre is outside, so one that reaches in is moved to the edge.
    vec2 centre = gl_Position.xy / gl_Position.w;
    vec2 inside = clamp(centre, -0.9999, 0.9999);
    vec2 moved = 0.5 * (inside - centre) * dps_viewport / side;
    bool reaches = gl_Position.w > 0.0 && max(abs(moved.x), abs(moved.y)) < 0.5;
    gl_Position.xy = reaches ? inside * gl_Position.w : gl_Position.xy;
    dps_point = vec4(turn * room, (reaches ? moved : vec2(0.0)) + vec2(-0.5, 0.5));
#elif !DPS_DECAL
    dps_uv = corner;
#endif
#if DPS_FLIPBOOK
    vec4 book = fetch(dps_records, material + 1);
    int cell = int(axis_and_cell.w), columns = int(book.x);
    dps_cell = vec4(float(cell % columns), book.y - 1.0 - float(cell / columns), book.xy);
    dps_atlas = vec3(book.zw, fetch(dps_records, material + 2).w);
#endif
#if DPS_BLENDS
    int next = (cell + 1) % (columns * int(book.y));
    dps_next_cell = vec3(float(next % columns), book.y - 1.0 - float(next / columns), fract(axis_and_cell.w));
#endif
#if DPS_RICH
    dps_age_and_life = rest.wy;
    dps_time = look.w;
#endif
#if DPS_SHADED
    dps_world = place.xyz + inverse(mat3(dps_view)) * shift;
#endif
#if DPS_IMAGES > 1
    dps_slot = int(look.y) - dps_first_slot;
#endif
#if DPS_SOFT
    dps_softness = look.z;
#endif
}
