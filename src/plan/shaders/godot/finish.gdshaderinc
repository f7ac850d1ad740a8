// The end of `fragment`. It takes `at`, `normal`, `lit` and `kept`, and either `uv` or a gas's `color`.
#if DPS_IMAGES > 0
    vec2 place = uv - dps_scroll * dps_times.x;
    vec4 color = dps_color;
    vec4 texel = dps_sample(place);
#if DPS_ERODES
    float eaten = 1.0 - color.a;
    color.a = 1.0;
#endif
#if DPS_SOFT && !DPS_DECAL
    float gap = at.z - dps_solid_point(SCREEN_UV, INV_PROJECTION_MATRIX).z;
    kept *= dps_times.w > 0.0 ? clamp(gap / dps_times.w, 0.0, 1.0) : 1.0;
#endif
#if DPS_SHADED
    Sprite sprite = dps_sprite(at, facing, DPS_TO_EYE(at), DPS_FROM_VIEW, uv, color, dps_times);
    sprite.texel = vec4(texel.rgb / max(texel.a, 1e-6), texel.a);
#if DPS_INPUTS
    sprite.inputs = mat4(dps_first_inputs, dps_last_inputs, vec4(0.0), vec4(0.0));
#endif
#if DPS_SURFACE
    sprite.velocity = dps_motion;
#endif
#if DPS_SURFACE && DPS_SOFT && !DPS_DECAL
    sprite.depth_gap = clamp(gap * length(dps_to_script[2].xyz), 0.0, 1e6);
#elif DPS_DECAL
    sprite.depth_gap = 0.0;
#endif
    color = shade(sprite);
    color = dps_is_below(color, 2139095041u) ? clamp(color, vec4(0.0), vec4(vec3(60000.0), 1.0)) : vec4(0.0);
    color.rgb = DPS_LINEAR == 1 ? dps_to_linear(color.rgb) : color.rgb;
    texel = vec4(1.0);
#elif DPS_DISTORTS && !DPS_BY_COLOR
    texel = vec4(1.0);
#endif
#if DPS_RICH
    color = dps_premultiply(color);
#endif
    color *= texel;
#if DPS_ERODES
    float above = (dps_read(dps_erosion, dps_erosion_rule, uv).r - eaten + 2e-6 * float(eaten == 0.0)) / max(min(dps_erosion_softness, eaten), 1e-6);
    float edge = dps_erosion_edge.a * clamp(2.0 - above, 0.0, 1.0);
    color.rgb = mix(color.rgb, dps_erosion_edge.rgb * color.a, edge);
    color *= clamp(above, 0.0, 1.0);
    lit *= 1.0 - edge;
#endif
#if DPS_RICH
    color *= dps_premultiply(dps_tint);
#endif
    color *= kept;
    vec3 glow = color.rgb * (1.0 - lit);
    color.rgb *= lit;
#ifdef DPS_ONLY_SOLID
#if DPS_ONLY_SOLID || DPS_ONLY_CLEAR
    if ((color.a >= 0.998) != (DPS_ONLY_SOLID == 1)) discard;
#endif
#endif
#endif

    // From here on, `color` is what takes light, and `glow` is the rest.
    vec3 whole = color.rgb + glow;
    float cover = DPS_ADDS == 1 || DPS_HOLDOUT == 1 ? 0.0 : color.a;
#if DPS_DISTORTS
#if DPS_BY_COLOR
    vec2 by_x = dFdx(uv), by_y = dFdy(uv), amounts = 2.0 * whole.rg - color.a;
    vec2 along_u = vec2(by_y.y, -by_x.y), along_v = vec2(-by_y.x, by_x.x);
    vec2 shifted = amounts.x * along_u * inversesqrt(dot(along_u, along_u) + DPS_TINY) + amounts.y * along_v * inversesqrt(dot(along_v, along_v) + DPS_TINY);
    shifted *= (by_x.x * by_y.y < by_x.y * by_y.x ? -1.0 : 1.0) * dps_distortion * length(vec2(dFdx(at.y), dFdy(at.y))) / dot(dFdy(at.xy), dFdy(at.xy));
#else
    vec2 nudge = vec2(1.0 / 64.0, 0.0);
    vec2 slope = 32.0 * vec2(dps_sample(place + nudge).a - dps_sample(place - nudge).a, dps_sample(place + nudge.yx).a - dps_sample(place - nudge.yx).a);
    vec2 shifted = vec2(dot(slope, dFdx(place)), dot(slope, dFdy(place)));
    shifted *= color.a * dps_distortion * DPS_SIZE.y * inversesqrt(dot(shifted, shifted) + DPS_TINY) * length(slope) * inversesqrt(dot(slope, slope) + 9.0);
#endif
    if (!(dot(shifted, shifted) > 1e-4)) discard;
    whole = textureLod(dps_behind, SCREEN_UV + shifted / DPS_SIZE, 0.0).rgb;
    cover = 1.0;
#elif DPS_HOLDOUT
    whole = vec3(0.0);
#elif DPS_MULTIPLIES
    whole += 1.0 - color.a;
    glow += 1.0 - color.a;
    cover = 1.0;
#elif DPS_SUBTRACTS
    cover = 1.0;
#elif DPS_CARVES
    if (color.a <= 0.0) discard;
#endif

#if DPS_SHADOW
    if (color.a * dps_shadow <= fract(52.9829 * fract(dot(FRAGCOORD.xy, vec2(0.0671106, 0.00583715))))) discard;
#elif DPS_CANVAS
#if DPS_LIT && !DPS_DISTORTS
    whole = glow + color.rgb * usual_light;
#endif
    // It comes as its node's `modulate`.
#if DPS_MULTIPLIES
    COLOR = vec4(mix(vec3(1.0), whole, COLOR.a), 1.0);
#elif DPS_DISTORTS + DPS_SUBTRACTS > 0
    COLOR = vec4(whole, COLOR.a);
#else
    COLOR = vec4(whole * COLOR.rgb, cover) * COLOR.a;
#endif
#else
    // Godot lights and fogs a straight colour, and then multiplies it by this.
    float factor = 1.0;
#if DPS_BLENDED
    ALPHA = cover;
#if DPS_DISTORTS + DPS_MULTIPLIES + DPS_SUBTRACTS == 0
    float amount = clamp(max(cover, dps_peak(whole)), 1e-6, 1.0);
#if CURRENT_RENDERER != RENDERER_FORWARD_PLUS
    // There the factor does not compile, so the fog is premultiplied too.
    vec3 fog = DPS_LINEAR == 1 ? dps_to_linear(dps_fog.rgb) * amount : dps_to_linear(dps_fog.rgb * amount);
    FOG = vec4(fog, dps_fog_at(length(at), (INV_VIEW_MATRIX * vec4(at, 1.0)).y));
#else
    factor = amount;
    PREMUL_ALPHA_FACTOR = factor;
#endif
#endif
#endif
#if DPS_LIT && !DPS_DISTORTS
#if !DPS_LINEAR
    // Compatibility adds the glow in linear light, where it would drown the rest. So that is raised to what it adds in sRGB.
    float expected = DPS_BLENDED == 1 ? usual_light : 1.0;
    vec3 added = dps_light_shown_as(glow + color.rgb * expected) - dps_light_shown_as(glow);
    color.rgb = dps_color_read_as(added / dps_to_linear(vec3(expected)));
    glow = dps_color_read_as(dps_light_shown_as(glow) * dps_presence(whole));
#endif
    ALBEDO = color.rgb / factor;
    EMISSION = glow / factor;
    NORMAL = normal;
    LIGHT_VERTEX = at;
    ROUGHNESS = 1.0 - 0.8 * dps_gloss;
    SPECULAR = DPS_GLOSSY == 1 ? 0.5 : 0.0;
#elif !DPS_LINEAR
    ALBEDO = dps_color_read_as(dps_light_shown_as(whole) * dps_presence(whole));
#else
    ALBEDO = whole / factor;
#endif
#endif
