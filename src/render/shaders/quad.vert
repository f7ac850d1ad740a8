// A record is four texels, laid out as `frame::Sprite`. A look is two: its kind, texture slot and
// softness; and its flipbook's columns, rows and insets.
uniform usamplerBuffer records;
uniform usamplerBuffer order;
uniform samplerBuffer looks;
uniform int first;
uniform int first_ribbon;
uniform int first_slot;
uniform mat4 view;
uniform float height;

const float STREAK = 2.0;
const float FLAT = 3.0;

// The part of a direction that the camera sees, at a point in view space. The clamp keeps a streak
// that passes the camera from sweeping across the picture.
vec2 seen(vec3 direction, vec3 at) {
    bool perspective = projection[2][3] != 0.0;
    return direction.xy - (perspective ? at.xy * clamp(direction.z / at.z, -1.0, 1.0) : vec2(0.0));
}

void main() {
#if POINTS
    int index = int(texelFetch(order, first + gl_VertexID).r);
    vec2 corner = vec2(0.5);
#else
    int index = int(texelFetch(order, first + (gl_VertexID >> 2)).r);
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1 & 1);
#endif
    vec2 offset = corner - 0.5;
#if GENERAL
    // A ribbon's quad runs from its record to the next.
    bool ribbon = index >= first_ribbon;
    if (ribbon) {
        index += int(corner.y);
        corner.y = 0.5;
    }
#endif
    vec4 place = uintBitsToFloat(texelFetch(records, 4 * index));
    vec4 color = uintBitsToFloat(texelFetch(records, 4 * index + 1));
    vec4 axis = uintBitsToFloat(texelFetch(records, 4 * index + 2));
    uvec4 rest = texelFetch(records, 4 * index + 3);
    vec4 look = texelFetch(looks, 2 * int(rest.w));
    vec4 book = texelFetch(looks, 2 * int(rest.w) + 1);

    // What is narrower than a pixel would flicker, so it is drawn a pixel wide and fainter.
    vec4 at = view * vec4(place.xyz, 1.0);
    float pixel = 2.0 * abs((projection * at).w / projection[1][1]) / height;
    // The computed glow has no mipmaps, and needs more pixels to be steady.
    float size = max(place.w, pixel * (GLOW == 1 ? 2.5 : 1.0));
    vec2 cover = vec2(place.w / size);
    vec2 turn = vec2(cos(axis.w), sin(axis.w));
    vec2 turned = size * vec2(turn.x * offset.x - turn.y * offset.y, turn.y * offset.x + turn.x * offset.y);
    vec3 shift = vec3(turned, 0.0);
#if GENERAL
    vec2 along = seen(mat3(view) * axis.xyz, at.xyz);
    float stretch = length(along);
    vec2 ahead = stretch > 1e-12 ? along / stretch : vec2(0.0, 1.0);
    vec2 across = vec2(ahead.y, -ahead.x) * offset.x * size;
    if (ribbon) {
        shift = vec3(across, 0.0);
        cover.y = 1.0;
    } else if (look.x == STREAK) {
        shift = vec3(across + ahead * offset.y * (size + stretch), 0.0);
        cover.y = (place.w + stretch) / (size + stretch);
    } else if (look.x == FLAT) {
        shift = mat3(view) * vec3(turned.x, 0.0, -turned.y);
    }
#endif
    gl_Position = projection * (at + vec4(shift, 0.0));

    color = vec4(min(color.rgb, 60000.0), color.a * cover.x * cover.y);
    v_color = SHADED == 1 ? color : vec4(color.rgb * color.a, color.a);
    float row = floor((float(rest.z) + 0.5) / book.x);
    vec2 cell = vec2(float(rest.z) - row * book.x, book.y - 1.0 - row);
    vec4 frame = vec4(cell + book.zw, 1.0 - 2.0 * book.zw) / book.xyxy;
#if POINTS
    // A turned sprite needs a larger point to lie in.
    float room = abs(turn.x) + abs(turn.y);
    gl_PointSize = room * size / pixel;
    v_turn = turn * room;
    v_cell = frame;
#else
    v_texture = frame.xy + corner * frame.zw;
#endif
#if SHADED
    v_sprite = vec4(corner, uintBitsToFloat(rest.xy));
#endif
#if IMAGES > 1
    v_slot = int(look.y) - first_slot;
#endif
#if SOFT
    v_softness = look.z;
#endif
}
