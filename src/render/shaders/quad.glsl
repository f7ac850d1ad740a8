// What the two stages of a quad pass between them. DPS_VARYING is `out` in one and `in` in the other.
// A script's shader is compiled with them, so every name that it could meet starts with dps_ or DPS_.

uniform mat4 dps_projection;

#if DPS_GENERAL
DPS_VARYING vec4 dps_color;
#else
flat DPS_VARYING vec4 dps_color;
#endif
#if DPS_POINTS
// From the point's own coordinates to the sprite's: a turn in xy, after a shift in zw.
flat DPS_VARYING vec4 dps_point;
#else
DPS_VARYING vec2 dps_uv;
#endif
#if DPS_FLIPBOOK
// The cell's column and row, and how many there are of each.
flat DPS_VARYING vec4 dps_cell;
// The texture's width and height, and its last mipmap level.
flat DPS_VARYING vec3 dps_atlas;
#endif
#if DPS_BLENDS
// The next cell's column and row, and its share.
flat DPS_VARYING vec3 dps_next_cell;
#endif
#if DPS_SHADED
DPS_VARYING vec2 dps_age_and_life;
flat DPS_VARYING float dps_time;
#endif
#if DPS_IMAGES > 1
flat DPS_VARYING int dps_slot;
#endif
#if DPS_SOFT
flat DPS_VARYING float dps_softness;
#endif
