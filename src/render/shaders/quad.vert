// A record is four texels, laid out as `frame::Sprite`. A look is four, as `look_record` writes them.
uniform sampler2D dps_records;
uniform sampler2D dps_order;
uniform sampler2D dps_looks;
uniform int dps_first;
uniform int dps_first_ribbon;
uniform int dps_first_slot;
uniform mat4 dps_view;
uniform vec2 dps_viewport;

const float STREAK = 2.0;
const float FLAT = 3.0;
// The cosine of half the sharpest turn at which a ribbon is mitred.
const float MITRE = 0.5;

vec4 fetch(sampler2D table, int texel) {
    return texelFetch(table, ivec2(texel & ((1 << DPS_ROW_BITS) - 1), texel >> DPS_ROW_BITS), 0);
}

int integer(float stored) {
    return floatBitsToInt(stored) & 0x1fffffff;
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

void main() {
#if DPS_POINTS
    int index = integer(fetch(dps_order, dps_first + gl_VertexID).r);
    vec2 corner = vec2(0.5);
#else
    int index = integer(fetch(dps_order, dps_first + (gl_VertexID >> 2)).r);
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1 & 1);
#endif
    vec2 offset = corner - 0.5;
#if DPS_GENERAL
    // A ribbon's quad runs from its record to the next.
    bool ribbon = index >= dps_first_ribbon;
    int other_end = index + 1 - int(corner.y);
    if (ribbon) {
        index += int(corner.y);
        corner.y = 0.5;
    }
#endif
    vec4 place = fetch(dps_records, 4 * index);
    vec4 color = fetch(dps_records, 4 * index + 1);
    vec4 axis = fetch(dps_records, 4 * index + 2);
    vec4 rest = fetch(dps_records, 4 * index + 3);
    int first_of_look = 4 * integer(rest.w);
    vec4 look = fetch(dps_looks, first_of_look);

    // What is narrower than a pixel would flicker, so it is drawn a pixel wide and fainter.
    vec4 at = dps_view * vec4(place.xyz, 1.0);
    float pixel = 2.0 * abs((dps_projection * at).w / dps_projection[1][1]) / dps_viewport.y;
    // The computed glow has no mipmaps, and needs more pixels to be steady.
    float size = max(place.w, pixel * (DPS_GLOW == 1 ? 2.5 : 1.0));
    vec2 cover = vec2(place.w / size);
    vec2 turn = vec2(cos(axis.w), sin(axis.w));
    vec2 turned = size * vec2(turn.x * offset.x - turn.y * offset.y, turn.y * offset.x + turn.x * offset.y);
    vec3 shift = vec3(turned, 0.0);
#if DPS_GENERAL
    vec2 along = seen(mat3(dps_view) * axis.xyz, at.xyz);
    vec2 ahead = unit_or(along, vec2(0.0, 1.0));
    if (ribbon) {
        // Across a joint, a ribbon must be wider for its segments to keep their width. Where it
        // turns too sharply for that, each segment ends square.
        vec3 segment = 2.0 * offset.y * (place.xyz - fetch(dps_records, 4 * other_end).xyz);
        vec2 own = unit_or(seen(mat3(dps_view) * segment, at.xyz), ahead);
        float cosine = dot(own, ahead);
        ahead = cosine > MITRE ? ahead / cosine : own;
        shift = vec3(vec2(ahead.y, -ahead.x) * offset.x * size, 0.0);
        cover.y = 1.0;
    } else if (look.x == STREAK) {
        float stretch = length(along);
        shift = vec3(vec2(ahead.y, -ahead.x) * offset.x * size + ahead * offset.y * (size + stretch), 0.0);
        cover.y = (place.w + stretch) / (size + stretch);
    } else if (look.x == FLAT) {
        mat2x3 plane = mat2x3(fetch(dps_looks, first_of_look + 2).xyz, fetch(dps_looks, first_of_look + 3).xyz);
        shift = mat3(dps_view) * (plane * turned);
    }
#endif
    gl_Position = dps_projection * (at + vec4(shift, 0.0));

    color = vec4(min(color.rgb, 60000.0), color.a * cover.x * cover.y);
    dps_color = DPS_SHADED == 1 ? color : vec4(color.rgb * color.a, color.a);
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
#else
    dps_uv = corner;
#endif
#if DPS_FLIPBOOK
    vec4 book = fetch(dps_looks, first_of_look + 1);
    int cell = integer(rest.z), columns = int(book.x);
    dps_cell = vec4(float(cell % columns), book.y - 1.0 - float(cell / columns), book.xy);
    dps_atlas = vec3(book.zw, fetch(dps_looks, first_of_look + 2).w);
#endif
#if DPS_SHADED
    dps_age_and_life = rest.xy;
    dps_time = look.w;
#endif
#if DPS_IMAGES > 1
    dps_slot = int(look.y) - dps_first_slot;
#endif
#if DPS_SOFT
    dps_softness = look.z;
#endif
}
