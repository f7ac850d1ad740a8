vec4 shade(Sprite sprite) {
    float radius = length(2.0 * sprite.uv - 1.0);
    return vec4(sprite.color.rgb, (0.5 + 0.5 * cos(6.283 * count * radius)) * max(1.0 - radius, 0.0));
}
