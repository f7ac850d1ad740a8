// What the two stages of a quad pass between them. VARYING is `out` in one and `in` in the other.

uniform mat4 projection;

#if GENERAL
VARYING vec4 v_color;
#else
flat VARYING vec4 v_color;
#endif
#if POINTS
// From the point's own coordinates to the sprite's, and from those to the texture's.
flat VARYING vec2 v_turn;
flat VARYING vec4 v_cell;
#else
VARYING vec2 v_texture;
#endif
#if SHADED
VARYING vec4 v_sprite;
#endif
#if IMAGES > 1
flat VARYING int v_slot;
#endif
#if SOFT
flat VARYING float v_softness;
#endif
