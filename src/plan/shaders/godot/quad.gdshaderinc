// Sprites, ribbons and decals. `quad.vert` says why each step is taken.

uniform sampler2D dps_columns : filter_nearest;
uniform sampler2D dps_order : filter_nearest;
uniform int dps_first_slot;
uniform sampler2D dps_image0;
uniform vec4 dps_image0_rule;
#if DPS_IMAGES > 1
uniform sampler2D dps_image1;
uniform vec4 dps_image1_rule;
#endif
#if DPS_IMAGES > 2
uniform sampler2D dps_image2;
uniform vec4 dps_image2_rule;
#endif
#if DPS_IMAGES > 3
uniform sampler2D dps_image3;
uniform vec4 dps_image3_rule;
#endif
#if DPS_IMAGES > 4
uniform sampler2D dps_image4;
uniform vec4 dps_image4_rule;
#endif
#if DPS_IMAGES > 5
uniform sampler2D dps_image5;
uniform vec4 dps_image5_rule;
#endif
#if DPS_IMAGES > 6
uniform sampler2D dps_image6;
uniform vec4 dps_image6_rule;
#endif
#if DPS_IMAGES > 7
uniform sampler2D dps_image7;
uniform vec4 dps_image7_rule;
#endif

varying flat int dps_slot;
#if DPS_FLIPBOOK
// Its columns and rows, its cell with the share of the next, and its last mipmap.
varying flat vec4 dps_book;
#endif
#if DPS_DECAL
// The rows of the matrix from view space to its box.
varying flat vec4 dps_box_x;
varying flat vec4 dps_box_y;
varying flat vec4 dps_box_z;
#elif DPS_LIT
// Where it is on a ball of radius 1.
varying vec2 dps_ball;
#endif

const float STREAK = 2.0;
const float FLAT = 3.0;
const float UPRIGHT = 4.0;
const float FREE = 5.0;
const float AXIAL = 7.0;
const float SURFACE = 9.0;
const float MITRE = 0.5;

int dps_integer(float stored) {
    return floatBitsToInt(stored) - 8388608;
}

// Four channels. `head` is the chunk's record, its columns' stride, and a bit for each channel that has one.
vec4 dps_channels(ivec3 head, int group, inout int column) {
    vec4 values = dps_fetch(dps_records, head.x + 1 + group);
    int has = (head.z >> (4 * group)) & 15;
    for (int index = 0; has != 0 && index < 4; index++) {
        if (((has >> index) & 1) != 0) {
            values[index] = dps_fetch(dps_columns, column).r;
            column += head.y;
        }
    }
    return values;
}

vec4 dps_over_life(float start, float life) {
    return dps_integer(start) == 0 ? vec4(1.0) : dps_record_curve_at(dps_integer(start), life);
}

vec2 dps_seen(vec3 direction, vec3 at, bool perspective) {
    return direction.xy - (perspective ? at.xy * clamp(direction.z / at.z, -1.0, 1.0) : vec2(0.0));
}

vec2 dps_unit_or(vec2 direction, vec2 fallback) {
    float size = length(direction);
    return size > 1e-12 ? direction / size : fallback;
}

mat3 dps_tilted_axes(vec3 right, vec3 up, vec2 turn, vec2 tilts) {
    vec3 front = cross(right, up);
    front = length(front) > 1e-12 ? normalize(front) * length(right) : right;
    vec2 cosines = cos(tilts), sines = sin(tilts);
    vec3 across = right * cosines.y - front * sines.y, level = right * sines.y + front * cosines.y;
    vec3 upward = up * cosines.x + level * sines.x;
    return mat3(across * turn.x + upward * turn.y, upward * turn.x - across * turn.y, level * cosines.x - up * sines.x);
}

void vertex() {
    int quad = INSTANCE_ID * dps_each + (VERTEX_ID >> 2);
    int number = dps_integer(dps_fetch(dps_order, dps_first + min(quad, dps_count - 1) / (1 + 5 * DPS_DECAL)).r);
    vec2 corner = vec2(float(VERTEX_ID & 1), float((VERTEX_ID >> 1) & 1));
    vec2 offset = corner - 0.5;
    vec4 record = dps_fetch(dps_records, 8 * (number >> 9));
    ivec3 head = ivec3(8 * (number >> 9), dps_integer(record.y), dps_integer(record.z) >> 1);
    int column = dps_integer(record.x) + (number & 511);
    int other_end = column + 1 - int(corner.y);
    bool ribbon = DPS_GENERAL == 1 && (dps_integer(record.z) & 1) != 0;
    if (ribbon) {
        column += int(corner.y);
        corner.y = 0.5;
    }
    vec4 place = dps_channels(head, 0, column);
    vec4 color = dps_channels(head, 1, column);
    vec4 rest = dps_channels(head, 2, column);
    vec4 axis_and_cell = dps_channels(head, 3, column);
    int material = dps_integer(record.w) + 6 * int(rest.x);
    vec4 look = dps_fetch(dps_records, material);
    vec4 curves = dps_fetch(dps_records, material + 4);
    vec4 pivot_and_blend = dps_fetch(dps_records, material + 5);
    color = dps_working(color * dps_over_life(curves.x, rest.y));
    place.w = max(place.w * dps_over_life(curves.y, rest.y).x, 0.0);

    mat3 to_view = mat3(DPS_VIEW);
    vec3 at = (DPS_VIEW * vec4(place.xyz, 1.0)).xyz;
    vec3 to_eye = DPS_TO_EYE(at);
    float pixel = DPS_PIXEL(at);
    float least = pixel * (DPS_GLOW == 1 ? 2.5 : 1.0), size = max(place.w, least);
    vec2 wanted = vec2(place.w), sides = vec2(size);
#if DPS_SHAPED || DPS_INPUTS || DPS_SURFACE
    vec4 scale_and_tilt = dps_channels(head, 4, column);
#endif
#if DPS_SHAPED
    if (!ribbon) {
        vec2 scale = scale_and_tilt.xy * dps_over_life(curves.z, rest.y).xy;
        wanted *= abs(scale);
        sides = max(wanted, vec2(least));
        offset = (offset - pivot_and_blend.xy) * sign(scale);
    }
#endif
    vec2 cover = wanted / sides;
    vec2 turn = vec2(cos(rest.z), sin(rest.z));
    vec2 turned = mat2(turn, vec2(-turn.y, turn.x)) * (offset * sides);
    vec3 shift = vec3(turned, 0.0);
#if DPS_GENERAL
    vec4 height_and_stretch = dps_fetch(dps_records, material + 3);
    vec3 right = to_view * dps_fetch(dps_records, material + 2).xyz, up = to_view * height_and_stretch.xyz;
    vec3 axis = to_view * axis_and_cell.xyz;
    vec2 along = dps_seen(axis * height_and_stretch.w, at, DPS_PERSPECTIVE);
    vec2 ahead = dps_unit_or(along, vec2(0.0, 1.0));
    if (ribbon) {
        int first_column = other_end;
        vec3 segment = 2.0 * offset.y * (place.xyz - dps_channels(head, 0, first_column).xyz);
        vec2 own = dps_unit_or(dps_seen(to_view * segment, at, DPS_PERSPECTIVE), ahead);
        float cosine = dot(own, ahead);
        ahead = cosine > MITRE ? ahead / cosine : own;
        shift = vec3(vec2(ahead.y, -ahead.x) * offset.x * size, 0.0);
        if (look.x == FREE || look.x == AXIAL) {
            vec3 across = look.x == FREE ? axis : cross(axis, to_eye);
            shift = across / max(length(across), DPS_TINY) * (offset.x - pivot_and_blend.x) * size;
        }
        cover.y = 1.0;
        corner = curves.w == 0.0 ? corner : vec2(rest.z, 1.0 - corner.x);
    } else if (look.x == STREAK || look.x == SURFACE) {
        float stretch = length(along);
        shift = vec3(vec2(ahead.y, -ahead.x) * offset.x * sides.x + ahead * offset.y * (sides.y + stretch), 0.0);
        cover.y = (wanted.y + stretch) / (sides.y + stretch);
    } else if (look.x == FLAT) {
        shift = right * turned.x + up * turned.y;
    }
#if DPS_SHAPED
    if (!ribbon && look.x == FREE) {
        shift = dps_tilted_axes(right, up, turn, scale_and_tilt.zw) * vec3(offset * sides, 0.0);
    } else if (!ribbon && (look.x == UPRIGHT || look.x == AXIAL)) {
        bool is_axial = look.x == AXIAL;
        mat3 axes = dps_tilted_axes(right, up, is_axial ? turn : vec2(1.0, 0.0), is_axial ? scale_and_tilt.zw : vec2(0.0));
        vec3 across = cross(axes[1], to_eye);
        across = length(across) > 1e-12 ? normalize(across) * length(axes[0]) : axes[0];
        vec2 own = is_axial ? offset * sides : turned;
        shift = across * own.x + axes[1] * own.y;
    }
#endif
#endif
    dps_times = vec4(rest.wy, look.w, look.z);
#if DPS_INPUTS
    dps_first_inputs = dps_channels(head, 5, column);
    dps_last_inputs = dps_channels(head, 6, column);
#endif
#if DPS_SURFACE
    dps_motion = ribbon ? scale_and_tilt.xyz : mat3(dps_to_script) * axis_and_cell.xyz;
#endif
#if DPS_MOVES
    if (ribbon) {
        Sprite sprite = dps_sprite(at + shift, vec3(0.0), DPS_TO_EYE(at + shift), DPS_FROM_VIEW, corner, color, dps_times);
        sprite.velocity = dps_motion;
#if DPS_INPUTS
        sprite.inputs = mat4(dps_first_inputs, dps_last_inputs, vec4(0.0), vec4(0.0));
#endif
        shift += to_view * (inverse(mat3(dps_to_script)) * dps_finite_move(sprite));
    }
#endif

#if DPS_DECAL
    mat3 own_axes = dps_tilted_axes(right, up, turn, scale_and_tilt.zw);
    vec2 spans = sides * (2.0 * step(0.0, scale_and_tilt.xy) - 1.0);
    float depth = max(look.z < 0.0 ? 0.5 * place.w : look.z, 0.5 * pixel);
    mat3 box = mat3(own_axes[0] * spans.x, -own_axes[2] * spans.y, normalize(own_axes[1]) * 2.0 * depth);
    at -= box * vec3(pivot_and_blend.xy, 0.0);
    mat3 rows = transpose(inverse(box));
    dps_box_x = vec4(rows[0], -dot(rows[0], at));
    dps_box_y = vec4(rows[1], -dot(rows[1], at));
    dps_box_z = vec4(rows[2], -dot(rows[2], at));
    shift = box * dps_corner_of_box(quad % 6, corner - 0.5, vec4(DPS_TO_EYE(at) * rows, float(DPS_PERSPECTIVE)));
#elif DPS_LIT
    dps_ball = shift.xy / max(length(shift), DPS_TINY) * length(2.0 * (ribbon ? vec2(offset.x, 0.0) : offset));
#endif
    // The last instance has quads to spare.
    dps_at = quad < dps_count ? at + shift : vec3(0.0, 0.0, 1.0);
    DPS_PLACE(dps_at);
    dps_uv = corner;
    dps_slot = int(look.y) - dps_first_slot;
#if DPS_RICH
    dps_color = vec4(color.rgb, color.a * (DPS_ERODES == 1 ? 1.0 : cover.x * cover.y));
#else
    vec2 blend = DPS_MIXED == 1 ? pivot_and_blend.zw : vec2(1.0, 0.0);
    dps_color = vec4(color.rgb * max(color.a, blend.y), color.a * blend.x) * (cover.x * cover.y);
#endif
#if DPS_FLIPBOOK
    dps_book = vec4(dps_fetch(dps_records, material + 1).xy, axis_and_cell.w, dps_fetch(dps_records, material + 2).w);
#endif
}

vec4 dps_read_sprite(sampler2D image, vec4 rule, vec2 place) {
#if DPS_FLIPBOOK
    float level = dps_level(place * vec2(textureSize(image, 0)) / dps_book.xy, min(dps_book.w, rule.w));
    vec2 within = DPS_SCROLLS == 1 ? fract(place) : place;
    vec4 texel = dps_read_cell(image, rule, level, dps_book.xy, int(dps_book.z), within);
#if DPS_BLENDS
    texel = mix(texel, dps_read_cell(image, rule, level, dps_book.xy, int(dps_book.z) + 1, within), fract(dps_book.z));
#endif
    return texel;
#else
    return dps_read(image, rule, place);
#endif
}

vec4 dps_sample(vec2 place) {
#if DPS_GLOW
    float squared = dot(2.0 * place - 1.0, 2.0 * place - 1.0);
    float body = max(1.0 - squared, 0.0);
    return vec4(body * body / (1.0 + 5.0 * squared));
#else
#if DPS_IMAGES > 1
    if (dps_slot == 1) return dps_read_sprite(dps_image1, dps_image1_rule, place);
#endif
#if DPS_IMAGES > 2
    if (dps_slot == 2) return dps_read_sprite(dps_image2, dps_image2_rule, place);
#endif
#if DPS_IMAGES > 3
    if (dps_slot == 3) return dps_read_sprite(dps_image3, dps_image3_rule, place);
#endif
#if DPS_IMAGES > 4
    if (dps_slot == 4) return dps_read_sprite(dps_image4, dps_image4_rule, place);
#endif
#if DPS_IMAGES > 5
    if (dps_slot == 5) return dps_read_sprite(dps_image5, dps_image5_rule, place);
#endif
#if DPS_IMAGES > 6
    if (dps_slot == 6) return dps_read_sprite(dps_image6, dps_image6_rule, place);
#endif
#if DPS_IMAGES > 7
    if (dps_slot == 7) return dps_read_sprite(dps_image7, dps_image7_rule, place);
#endif
    return dps_read_sprite(dps_image0, dps_image0_rule, place);
#endif
}

void fragment() {
    float lit = dps_lit;
#if DPS_DECAL
    vec3 at = dps_solid_point(SCREEN_UV, INV_PROJECTION_MATRIX);
    vec3 within = vec3(dot(dps_box_x, vec4(at, 1.0)), dot(dps_box_y, vec4(at, 1.0)), dot(dps_box_z, vec4(at, 1.0)));
    vec2 uv = clamp(within.xy + 0.5, -1.0, 2.0);
    float kept = step(dps_peak(abs(within)), 0.5);
    vec3 facing = normalize(dps_box_z.xyz) * (dot(dps_box_z.xyz, DPS_TO_EYE(at)) < 0.0 ? -1.0 : 1.0);
    vec3 normal = facing;
    at = kept > 0.0 ? at : dps_at;
#else
    vec3 at = dps_at;
    vec2 uv = dps_uv;
    float kept = 1.0;
    vec3 facing = DPS_SURFACE == 1 ? dps_face_at(at, DPS_TO_EYE(at)) : vec3(0.0, 0.0, 1.0);
#if DPS_LIT
    float squared = dot(dps_ball, dps_ball);
    vec3 normal = vec3(dps_ball * inversesqrt(max(squared, 1.0)), sqrt(max(1.0 - squared, 0.0)));
#endif
#endif
    float usual_light = 1.0;
DPS_FINISH
}

#if DPS_LIT && DPS_DECAL + DPS_CANVAS + DPS_SHADOW + DPS_DISTORTS == 0
// Light wraps round a soft ball.
void light() {
    DIFFUSE_LIGHT += LIGHT_COLOR * (ATTENUATION * (0.5 + 0.5 * dot(NORMAL, LIGHT)) / PI);
}
#endif
