// The move that a script's shader gives a vertex.

#if DPS_MOVES || DPS_SHAPES
// The script's function comes last.
vec3 dps_move(Sprite sprite);

vec3 dps_finite_move(vec2 uv, vec4 color, vec2 age_and_life, float time) {
    vec3 move = dps_move(Sprite(uv, color, vec4(1.0), age_and_life.x, age_and_life.y, time));
    // By its bits, as a driver may take `isnan` to be false.
    bool is_finite = all(lessThan(floatBitsToUint(move) & 0x7fffffffu, uvec3(0x7f800000u)));
    return is_finite ? move : vec3(0.0);
}
#endif

#if DPS_MOVES
// From a vertex in view space to where it has moved. `dps_motion` must have been set.
vec3 dps_moved(vec3 at, vec3 normal, vec2 uv, vec4 color, vec2 age_and_life, float time) {
    dps_find_surface(at, dot(normal, normal) > 1e-12 ? normal : dps_to_eye(at));
    return at + inverse(mat3(dps_to_script)) * dps_finite_move(uv, color, age_and_life, time);
}
#endif
