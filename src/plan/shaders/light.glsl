// The scene's light, in view space. `lights.rs` describes the table.

#if DPS_SCENE_LIGHTS
uniform vec3 dps_to_sun, dps_sun, dps_ambient;
#else
// Over the viewer's left shoulder, so that whatever is seen is lit.
const vec3 dps_to_sun = vec3(-0.36, 0.66, 0.66), dps_sun = vec3(0.72), dps_ambient = vec3(0.27);
#endif

#if DPS_POINT_LIGHTS
uniform sampler2D dps_lights;
uniform int dps_light_count;

// The light that reaches a point from the one at this texel, and the way to that.
vec3 dps_point_light(int texel, vec3 at, out vec3 way) {
    vec4 place = dps_fetch(dps_lights, texel);
    way = place.xyz - at;
    float squared = dot(way, way), left = max(1.0 - squared * place.w, 0.0);
    way *= inversesqrt(squared + 1e-12);
    return dps_fetch(dps_lights, texel + 1).rgb * (left * left / (1.0 + 12.0 * squared * place.w));
}
#endif
