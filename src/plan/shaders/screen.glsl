// For what covers the picture with one triangle, and finds its own depth in each pixel.

// Toward a point of the picture: where the ray is at depth 0, and how far it goes for each unit of depth.
void dps_ray(vec2 pixel, out vec3 origin, out vec3 way) {
    vec2 seen = 2.0 * (pixel - dps_origin) / dps_viewport - 1.0;
    vec2 lens = vec2(dps_projection[0][0], dps_projection[1][1]);
    bool perspective = dps_projection[2][3] != 0.0;
    origin = vec3(perspective ? vec2(0.0) : (seen - dps_projection[3].xy) / lens, 0.0);
    way = vec3(perspective ? (seen + dps_projection[2].xy) / lens : vec2(0.0), -1.0);
}
