// The surface of the portal: arms of light that wind into a dark centre.
vec4 shade(Sprite sprite) {
    vec2 at = 2.0 * sprite.uv - 1.0;
    float radius = length(at);
    float angle = atan(at.y, at.x) + 2.6 * log(radius + 0.02);
    float arms = 0.5 + 0.5 * sin(3.0 * angle - 2.4 * sprite.time + 0.9 * sin(7.0 * angle + 1.3 * sprite.time));
    float light = radius * (0.2 + 0.8 * arms * arms) + pow(min(radius, 1.0), 10.0);
    return vec4(sprite.color.rgb * light + 0.25 * light * light, 1.0 - smoothstep(0.93, 1.0, radius));
}
