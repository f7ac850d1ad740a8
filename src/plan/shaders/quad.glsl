// What the two stages of a quad pass between them.

#if DPS_GENERAL
DPS_VARYING vec4 dps_color;
#else
flat DPS_VARYING vec4 dps_color;
#endif
#if DPS_POINTS
// From the point's own coordinates to the sprite's: a turn in xy, after a shift in zw.
flat DPS_VARYING vec4 dps_point;
#elif DPS_DECAL
// From view space to its box, which is from -0.5 to 0.5 along its width, its height and its normal.
flat DPS_VARYING vec4 dps_to_box[3];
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
#define DPS_PLACED (DPS_FOG + DPS_SURFACE + DPS_SOLID_SHADOWS + DPS_SMOKE_SHADOWS + DPS_CASTS + DPS_BALLS + DPS_PASS > 0 && DPS_DECAL == 0)
#if DPS_PLACED
// Its place in view space, and half its size.
DPS_VARYING vec4 dps_at;
#endif

#if DPS_PASS
// Its velocity in view space, or where it is on a ball of radius 1.
DPS_VARYING vec3 dps_for_pass;
#endif

uniform float dps_lit;
#if DPS_LIT && !DPS_DECAL
// Where it is on a ball of radius 1, and the parts of the light. They meet the normal only in each pixel,
// as a corner lies outside the ball, where a lamp's share would be below 0.
DPS_VARYING vec2 dps_ball;
DPS_VARYING vec3 dps_even_light;
DPS_VARYING mat3 dps_light_by_axis;
#endif
#if DPS_RICH
flat DPS_VARYING float dps_time;
#endif
#if DPS_IMAGES > 1
flat DPS_VARYING int dps_slot;
#endif
#if DPS_SOFT
flat DPS_VARYING float dps_softness;
#endif
