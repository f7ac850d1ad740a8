// What the two stages of a mesh pass between them.

DPS_VARYING vec3 dps_normal;
DPS_VARYING vec3 dps_at;
flat DPS_VARYING float dps_handedness;
DPS_VARYING vec2 dps_uv;
DPS_VARYING vec4 dps_color;
#if DPS_PASS == DPS_MOTION
DPS_VARYING vec3 dps_for_pass;
#endif
#if DPS_FLIPBOOK
// The columns and rows of cells.
uniform vec2 dps_book;
// The column and row, from the bottom left, of the cell that shows and of the next.
flat DPS_VARYING vec4 dps_cells;
flat DPS_VARYING float dps_share_of_next;
#endif
#if DPS_CUTOUT
DPS_VARYING float dps_coverage;
#endif
#if DPS_CULLS
// Below 0 if its copy of the mesh is mirrored.
flat DPS_VARYING float dps_mirroring;
#endif
