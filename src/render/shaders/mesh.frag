uniform sampler2D dps_image;
uniform float dps_time, dps_softness, dps_gloss;

vec4 dps_sample(vec2 at) {
    return DPS_TEXTURED == 1 ? texture(dps_image, at) : vec4(1.0);
}

// Adds one light's share to what the surface scatters, and to its highlight.
void dps_shine(vec3 light, vec3 way, vec3 normal, vec3 to_eye, inout vec3 scattered, inout vec3 highlight) {
    light *= max(dot(normal, way), 0.0);
    scattered += light;
#if DPS_GLOSSY
    float sharpness = exp2(3.0 + 5.0 * dps_gloss);
    highlight += light * (dps_gloss * exp2(sharpness * (dot(normal, normalize(way + to_eye + 1e-6)) - 1.0)));
#endif
}

void main() {
    vec3 light = vec3(1.0), highlight = vec3(0.0);
    float squared = dot(dps_normal, dps_normal);
    if (DPS_LIT == 1 && squared > 1e-12) {
        // Both faces are lit as if they were the front. Triangles are wound so that their normals are
        // on the front, and lines and points have no faces.
        vec3 to_eye = normalize(dps_to_eye(dps_at)), way;
        bool is_front = DPS_FACES == 1 ? gl_FrontFacing == (dps_handedness > 0.0) : dot(dps_normal, to_eye) >= 0.0;
        vec3 normal = dps_normal * ((is_front ? 1.0 : -1.0) * inversesqrt(squared));
        light = dps_ambient + (DPS_SCENE_LIGHTS == 1 ? 0.0 : 0.07 * normal.y);
        dps_shine(dps_sun, dps_to_sun, normal, to_eye, light, highlight);
#if DPS_POINT_LIGHTS
        ivec2 tile = min(ivec2((gl_FragCoord.xy - dps_origin) / dps_viewport * vec2(DPS_TILES_X, DPS_TILES_Y)), ivec2(DPS_TILES_X, DPS_TILES_Y) - 1);
        ivec2 list = ivec2(dps_fetch(dps_lights, tile.y * DPS_TILES_X + tile.x).xy);
        for (int index = 0; index < list.y; index++) {
            vec3 own = dps_point_light(list.x + 2 * index, dps_at, way);
            dps_shine(own, way, normal, to_eye, light, highlight);
        }
#endif
        // The fixed light looks about the same in either space.
        light *= DPS_LINEAR == 1 && DPS_SCENE_LIGHTS == 0 ? light : vec3(1.0);
    }
#if DPS_RICH
    vec4 color = dps_material(dps_uv, dps_color, light, dps_time);
#else
    vec4 color = dps_premultiply(vec4(dps_color.rgb * light, dps_color.a)) * dps_sample(dps_uv);
#endif
    color.rgb += highlight * color.a;
#if DPS_ONLY_SOLID || DPS_ONLY_CLEAR
    if ((color.a >= 0.998) != (DPS_ONLY_SOLID == 1)) discard;
#endif
#if DPS_SOFT
    color *= dps_softened(dps_softness);
#endif
    dps_result = DPS_POINT_LIGHTS == 1 ? min(color, 60000.0) : color;
}
