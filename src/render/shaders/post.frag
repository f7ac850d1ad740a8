// The passes: PICK the bright light, BLUR it, FINISH it in eight bits, and compose the picture,
// with any of BLOOM, EXPOSED, EASED or FILMIC, and TRANSPARENT or a BACKDROP in the scene. The scene
// may be LINEAR. A transparent picture may have LINEAR_ALPHA, or be laid over SQUARES.
// A RAW one is premultiplied linear light with no tone map, unless it holds an EXTRA, which stays as it is.

uniform sampler2D source;
uniform sampler2D bloom;
uniform vec2 spread;
uniform float weight, strength;
uniform vec3 background;
uniform vec2 greys;

in vec2 uv;
out vec4 result;

// Light up to here passes the tone map unchanged.
const float KNEE = 0.7;
// 255 times the most light that is still black in eight bits of sRGB.
const float FAINTEST = 0.5 / 12.92;

#define peak dps_peak

vec3 four_taps() {
    vec2 other = vec2(spread.x, -spread.y);
    vec4 sum = texture(source, uv + spread) + texture(source, uv - spread);
    return 0.25 * (sum + texture(source, uv + other) + texture(source, uv - other)).rgb;
}

vec3 eased(vec3 color) {
    // Very bright light of one colour spills into the others, as it does on film.
    color += 0.2 * max(peak(color) - 1.0, 0.0);
    vec3 over = max(color - KNEE, 0.0) / (1.0 - KNEE);
    return min(color, KNEE) + (1.0 - KNEE) * over / (1.0 + over);
}

// The brightest channel eases toward 1 and the others keep their shares of it, until there is so
// much light that all go to white. In linear light.
vec3 filmic(vec3 light) {
    const float SHOULDER = 0.5;
    float most = max(peak(light), 1e-6), over = max(most - SHOULDER, 0.0) / (1.0 - SHOULDER);
    float mapped = min(most, SHOULDER) + (1.0 - SHOULDER) * over / (1.0 + over), excess = most - mapped;
    return mix(light * (mapped / most), vec3(mapped), excess * excess / (excess * (excess + 2.0) + 14.0));
}

void main() {
#if defined(PICK)
    // A soft threshold, as a small spark has been averaged with the dark round it.
#ifdef HALVED
    // One tap, between four pixels, is their mean.
    vec3 color = texture(source, uv).rgb;
#else
    vec3 color = four_taps();
#endif
    color = clamp(color - background, 0.0, 64.0);
    result = vec4(color * peak(color) / (peak(color) + 0.35), 0.0);
#elif defined(BLUR)
    result = vec4(weight * four_taps(), 0.0);
#elif defined(FINISH)
    result = vec4(strength * (texelFetch(bloom, ivec2(gl_FragCoord.xy), 0).rgb + weight * four_taps()), 0.0);
#ifdef LINEAR
    // Eight bits of linear light would band in the dark. The pattern hides what steps are left.
    result = sqrt(result) + (fract(dot(gl_FragCoord.xy, vec2(0.7549, 0.5698))) - 0.5) / 256.0;
#endif
#elif defined(EXTRA)
    result = texelFetch(source, ivec2(gl_FragCoord.xy), 0);
#else
    vec4 scene = clamp(texelFetch(source, ivec2(uv * vec2(textureSize(source, 0))), 0), vec4(0.0), vec4(vec3(60000.0), 1.0));
    vec3 color = scene.rgb;
#if defined(BLOOM) && defined(LINEAR)
    vec3 glow = texture(bloom, uv).rgb;
    color += glow * glow;
#elif defined(BLOOM)
    color += texture(bloom, uv).rgb;
#endif
#ifdef RAW
#ifndef LINEAR
    // The conversion is for a colour, and not for that times its alpha.
    float cover = max(scene.a, min(peak(color), 1.0));
    color = dps_to_linear(color / max(cover, 1e-6)) * cover;
#endif
    color *= weight;
#if !defined(TRANSPARENT) && !defined(BACKDROP)
    color += dps_to_linear(background) * (1.0 - scene.a);
#endif
#ifndef TRANSPARENT
    scene.a = 1.0;
#endif
    result = vec4(min(color, 60000.0), scene.a);
    return;
#endif
#if !defined(LINEAR) && (defined(EXPOSED) || defined(FILMIC))
#define CONVERTED
    color = dps_to_linear(color);
#endif
    color *= weight;
#if defined(FILMIC)
    color = filmic(color);
#elif defined(EASED)
    color = eased(color);
#else
    color = min(color, 1.0);
#endif
#ifdef CONVERTED
    color = dps_to_srgb(color);
#endif
#if !defined(TRANSPARENT) && !defined(BACKDROP)
    color += background * (1.0 - scene.a);
#endif
    // Alpha is divided out in the space in which the picture will be blended.
#if defined(LINEAR) && !defined(LINEAR_ALPHA)
    color = dps_to_srgb(color);
#elif defined(LINEAR_ALPHA) && !defined(LINEAR)
    color = dps_to_linear(color);
#endif
    // Light that covers nothing gets the least alpha that carries it.
#if defined(LINEAR_ALPHA)
    // One step of alpha is much light here, so it is rounded up before the division.
    float alpha = max(round(255.0 * scene.a), ceil(255.0 * peak(color) - FAINTEST)) / 255.0;
    result = vec4(dps_to_srgb(min(color / max(alpha, 1e-6), 1.0)) * float(alpha > 0.0), alpha);
#elif defined(TRANSPARENT)
    float alpha = max(scene.a, peak(color));
    result = vec4(color / max(alpha, 1e-6), alpha);
#else
    result = vec4(color, 1.0);
#endif
#ifdef SQUARES
    ivec2 square = ivec2(gl_FragCoord.xy) / 16;
    result = vec4(mix(vec3(greys[(square.x + square.y) & 1]), result.rgb, result.a), 1.0);
#endif
#endif
}
