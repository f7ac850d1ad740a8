// The light on a solid, or on a decal that lies on one.

// The normal of the triangle that is being drawn, on the viewer's side.
vec3 dps_face_at(vec3 at) {
    vec3 face = cross(normalize(dFdx(at)), normalize(dFdy(at))), to_eye = dps_to_eye(at);
    return dot(face, face) > 1e-12 ? normalize(face) * sign(dot(face, to_eye)) : normalize(to_eye);
}

#if DPS_POINT_LIGHTS
// Where the list of the lights that can reach this pixel starts, and how many it has.
ivec2 dps_lights_here() {
    ivec2 tile = min(ivec2((gl_FragCoord.xy - dps_origin) / dps_viewport * vec2(DPS_TILES_X, DPS_TILES_Y)), ivec2(DPS_TILES_X, DPS_TILES_Y) - 1);
    return ivec2(dps_fetch(dps_lights, tile.y * DPS_TILES_X + tile.x).xy);
}
#endif

#if DPS_LIT
uniform float dps_gloss;

// Adds one light's share to what the surface scatters, and to its highlight.
void dps_shine(vec3 light, vec3 way, vec3 normal, vec3 to_eye, inout vec3 scattered, inout vec3 highlight) {
    light *= max(dot(normal, way), 0.0);
    scattered += light;
#if DPS_GLOSSY
    float sharpness = exp2(3.0 + 5.0 * dps_gloss);
    highlight += light * (dps_gloss * exp2(sharpness * (dot(normal, normalize(way + to_eye + 1e-6)) - 1.0)));
#endif
}

// All are in view space. `face` is the surface's true normal, which `normal` may only stand for.
vec3 dps_light_on(vec3 at, vec3 normal, vec3 face, inout vec3 highlight) {
    vec3 to_eye = normalize(dps_to_eye(at)), sun = dps_sun, way;
    vec3 light = dps_ambient + (DPS_SCENE_LIGHTS == 1 ? 0.0 : 0.07 * normal.y);
#if DPS_SHADOWS
    // Light that only grazes it fades, as no map can tell that from a shadow.
    sun *= dps_sunlight(at, face, 0.0, true) * smoothstep(0.0, 0.04, dot(normal, dps_to_sun));
#endif
    dps_shine(sun, dps_to_sun, normal, to_eye, light, highlight);
#if DPS_POINT_LIGHTS
    ivec2 list = dps_lights_here();
    for (int index = 0; index < list.y; index++) {
        vec3 own = dps_point_light(list.x + 2 * index, at, way);
        dps_shine(own, way, normal, to_eye, light, highlight);
    }
#endif
    // The fixed light looks about the same in either space.
    return DPS_LINEAR == 1 && DPS_SCENE_LIGHTS == 0 ? light * light : light;
}
#endif
