// The passes: PICK the bright light, BLUR it, SCALE it into eight bits, and compose the picture,
// with any of BLOOM, TONE_MAP and TRANSPARENT.

uniform sampler2D source;
uniform sampler2D bloom;
uniform vec2 spread;
uniform float weight;
uniform vec3 background;

in vec2 uv;
out vec4 result;

// Light up to here passes the tone map unchanged.
const float KNEE = 0.7;

float peak(vec3 color) {
    return max(color.r, max(color.g, color.b));
}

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

void main() {
#if defined(PICK)
    // A soft threshold, as a small spark has been averaged with the dark round it.
    vec3 color = min(four_taps(), 64.0);
    result = vec4(color * peak(color) / (peak(color) + 0.35), 0.0);
#elif defined(BLUR)
    result = vec4(weight * four_taps(), 0.0);
#elif defined(SCALE)
    result = weight * texelFetch(source, ivec2(gl_FragCoord.xy), 0);
#else
    vec4 scene = min(texelFetch(source, ivec2(gl_FragCoord.xy), 0), vec4(vec3(60000.0), 1.0));
#ifdef BLOOM
    scene.rgb += texture(bloom, uv).rgb;
#endif
#ifdef TONE_MAP
    vec3 color = eased(scene.rgb);
#else
    vec3 color = min(scene.rgb, 1.0);
#endif
#ifdef TRANSPARENT
    // Light that covers nothing gets the least alpha that carries it.
    float alpha = max(scene.a, peak(color));
    result = vec4(color / max(alpha, 1e-6), alpha);
#else
    result = vec4(color + background * (1.0 - scene.a), 1.0);
#endif
#endif
}
