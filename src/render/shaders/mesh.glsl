// What the two stages of a mesh pass between them.

DPS_VARYING vec3 dps_normal;
DPS_VARYING vec3 dps_at;
flat DPS_VARYING float dps_handedness;
DPS_VARYING vec2 dps_uv;
DPS_VARYING vec4 dps_color;
