/*
 * The dps particle engine. docs/c.md is the manual. `./dev docs` writes this file from bindings/c/src.
 *
 * Each call returns DPS_OK, or another status and a message for dps_last_error. Text is UTF-8. A handle that is stale, zero
 * or of another kind is refused, and so is a null pointer. A scene may be used from any thread, but from one at a time.
 */

#ifndef DPS_H
#define DPS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// With the colour times alpha as the source: source + destination * (1 - alpha).
#define DPS_BLEND_ALPHA 0

// source + destination
#define DPS_BLEND_ADDITIVE 1

// As DPS_BLEND_ALPHA, but the vertex's colour is not multiplied by its alpha.
#define DPS_BLEND_PREMULTIPLIED 2

// source * destination + destination * (1 - alpha)
#define DPS_BLEND_MULTIPLY 3

// destination - source
#define DPS_BLEND_SUBTRACT 4

// Write only its depth, and no colour. With no depth buffer, leave it out.
#define DPS_BLEND_HOLDOUT 5

// The name is a path on disk.
#define DPS_FROM_DISK 0

// It is a path among those of dps_add_file and dps_set_reader.
#define DPS_FROM_MEMORY 1

// It is one of the effects that come with dps, such as "fireworks".
#define DPS_FROM_BUNDLE 2

// There is no more for now.
#define DPS_EVENT_NONE 0

// From dps.Emit.
#define DPS_EVENT_EMITTED 1

// This and the next two have their text as their one value.
#define DPS_EVENT_PRINT 2

#define DPS_EVENT_WARNING 3

// An instance or a mod has failed, and was taken out.
#define DPS_EVENT_ERROR 4

// Its living particles move with it.
#define DPS_START_LOCAL 1

// It has the seed that is given. Otherwise each instance has another.
#define DPS_START_SEEDED 2

// It stays until it is stopped, even with nothing to show.
#define DPS_START_KEEP 4

// The target holds linear light.
#define DPS_GL_LINEAR 1

// The projection gives what is nearer the greater depth. What glClipControl has set is followed, with or without this.
#define DPS_GL_REVERSED_DEPTH 2

// Replaces the viewport with a finished picture, as dps-run draws it. See dps_use_stage.
#define DPS_GL_FINISHED 4

#define DPS_NIL 0

#define DPS_BOOLEAN 1

#define DPS_NUMBER 2

#define DPS_TEXT 3

#define DPS_LIST 4

#define DPS_TABLE 5

// How a call went. Later versions may add more.
typedef enum DpsStatus {
  DPS_OK,
  DPS_NULL_POINTER,
  DPS_STALE_HANDLE,
  DPS_INVALID_UTF8,
  DPS_INVALID_ARGUMENT,
  DPS_FILE_ERROR,
  DPS_SCRIPT_ERROR,
  DPS_TIME_LIMIT,
  DPS_MEMORY_LIMIT,
  DPS_OPENGL_ERROR,
  // Another thread is using the scene, or this call came from within one of its callbacks.
  DPS_BUSY,
  // A fault in dps itself. Free the scene.
  DPS_INTERNAL_ERROR,
} DpsStatus;

// Any number of instances of any effects.
typedef uint64_t DpsScene;

// A camera, in OpenGL's conventions: the matrices go column by column, and it looks along -Z.
typedef struct DpsView {
  float view[16];
  float projection[16];
  // The picture's, in pixels.
  uint32_t width;
  uint32_t height;
} DpsView;

typedef struct DpsVertex {
  // In the world.
  float position[3];
  // (0, 0) is the corner of a texture's first pixel.
  float uv[2];
  // sRGB with straight alpha. It may be above 1.
  float color[4];
} DpsVertex;

// What erosion and shaders need of a vertex.
typedef struct DpsMaterialVertex {
  // Across the sprite itself, with no flipbook or scrolling.
  float uv[2];
  float age;
  float life;
  float inputs[8];
} DpsMaterialVertex;

typedef struct DpsTexture {
  // Equal for equal pixels, as a key for your copy.
  uint64_t id;
  uint32_t width;
  uint32_t height;
  // RGBA with straight alpha, row by row from the bottom of the picture.
  const uint8_t *pixels;
  // The same, times alpha, which filters with no dark fringes.
  const uint8_t *premultiplied;
  bool repeats;
  bool is_smooth;
} DpsTexture;

// Text that ends in a zero.
typedef const char *DpsText;

typedef struct DpsUniform {
  DpsText name;
  // Null unless it is a sampler, which takes the straight pixels.
  const struct DpsTexture *texture;
  // 1 for a float, 3 or 4 for a vector, or more for a sampler of float RGBA texels in rows of `row`.
  const float *numbers;
  size_t count;
  uint32_t row;
  bool is_bool;
} DpsUniform;

typedef struct DpsShader {
  // Equal for equal source.
  uint64_t id;
  // GLSL 3.30. Set its globals `vec3 dps_world` and `vec4 dps_inputs[2]`, and call `vec4 shade(Sprite sprite)`.
  DpsText source;
  const struct DpsUniform *uniforms;
  size_t uniform_count;
} DpsShader;

typedef struct DpsErosion {
  // What is left is where its red is above 1 - alpha.
  const struct DpsTexture *texture;
  float softness;
  float edge[4];
} DpsErosion;

// Triangles or sprites that are drawn alike, or else a marker. Later versions may add fields at its end, so the list holds pointers.
typedef struct DpsCommand {
  uint32_t first_index;
  uint32_t index_count;
  // Never null. It multiplies the colour.
  const struct DpsTexture *texture;
  // One of DPS_BLEND_*.
  uint32_t blend;
  // It writes depth. The rest only test it.
  bool is_opaque;
  // Either may be null. A back end that ignores them draws a plain sprite.
  const struct DpsShader *shader;
  const struct DpsErosion *erosion;
  // For the shader.
  float time;
  // It multiplies what the shader or erosion gives, as a straight colour.
  float tint[4];
  // The distance from solid geometry over which its triangles fade.
  float softness;
  // A command has either sprites or indices.
  uint32_t first_sprite;
  uint32_t sprite_count;
  // Unless this is -1 it has neither, and it is time to draw the thing that has this index in dps_use_markers.
  int64_t marker;
} DpsCommand;

typedef struct DpsDrawList {
  const struct DpsVertex *vertices;
  // As many, or null if no command has a shader or erosion.
  const struct DpsMaterialVertex *material_vertices;
  size_t vertex_count;
  const uint32_t *indices;
  size_t index_count;
  const struct DpsCommand *const *commands;
  size_t command_count;
} DpsDrawList;

// One quad. With x and y each from -0.5 to 0.5, a point of it is at center + x * right + y * up, and reads
// the premultiplied texel at uv.xy + (x, y) * uv.zw. Its premultiplied colour is that texel times
// (color.rgb * max(color.a, is_premultiplied), color.a * covers).
typedef struct DpsSprite {
  float center[3];
  float covers;
  float right[3];
  float is_premultiplied;
  float up[3];
  // The distance from solid geometry over which it fades.
  float softness;
  float uv[4];
  float color[4];
} DpsSprite;

// What a ribbon's segment or a lit sprite adds: x * y * twist to the place, and x * color_right + y * color_up
// to the colour.
typedef struct DpsSlopes {
  float twist[4];
  float color_right[4];
  float color_up[4];
} DpsSlopes;

typedef struct DpsInstancedList {
  // All the commands, and the triangles of meshes and of what has a shader or erosion.
  struct DpsDrawList list;
  const struct DpsSprite *sprites;
  // As many, or null if none is lit or of a ribbon.
  const struct DpsSlopes *slopes;
  size_t sprite_count;
} DpsInstancedList;

// Gives a file's bytes and sets their length, or gives null if there is no such file. They are copied at once. A path is relative,
// and has no "..". One that ends in "/" asks for the names in that folder, a line each, with "/" after those of folders.
typedef const void *(*DpsReader)(void *user, const char *path, size_t *length);

// A script that a scene has loaded.
typedef uint64_t DpsEffect;

typedef struct DpsValue {
  // From DPS_NIL to DPS_TABLE.
  uint32_t kind;
  // For a boolean, 0 or 1.
  double number;
  DpsText text;
  // A list's numbers; or a table's first key, that key's value, and so on.
  const struct DpsValue *items;
  size_t count;
} DpsValue;

typedef struct DpsParam {
  DpsText name;
  // "number", "boolean", "string", "color", "vector", "curve" or "gradient".
  DpsText kind;
  struct DpsValue value;
  // Infinite where the script has set none.
  double min;
  double max;
  // A list of all that it may be; empty for any.
  const struct DpsValue *choices;
  size_t choice_count;
} DpsParam;

// Y is up.
typedef struct DpsVector {
  float x;
  float y;
  float z;
} DpsVector;

// How a script shows itself when it plays alone.
typedef struct DpsStage {
  struct DpsView view;
  struct DpsVector background;
  // At what its camera looks at; 1 if it is in pixels.
  float pixels_per_unit;
} DpsStage;

// One playing of an effect.
typedef uint64_t DpsInstance;

typedef struct DpsEvent {
  // One of DPS_EVENT_*.
  uint32_t kind;
  // Of what was emitted, or of the effect or mod that has failed; or else empty.
  DpsText name;
  // Who emitted it. The mod's name is empty for the script itself.
  DpsInstance instance;
  DpsText mod_name;
  const struct DpsValue *values;
  size_t count;
} DpsEvent;

// A quaternion. All zeros is no turn.
typedef struct DpsRotation {
  float x;
  float y;
  float z;
  float w;
} DpsRotation;

// Where and how an instance starts. What is left at zero has its default.
typedef struct DpsStart {
  struct DpsVector position;
  struct DpsRotation rotation;
  float scale;
  // Any of DPS_START_*.
  uint32_t flags;
  uint64_t seed;
} DpsStart;

// A value for one of the inputs that a script has declared with dps.Input.
typedef struct DpsInput {
  DpsText name;
  float numbers[4];
  // 1 for a number, 3 for a vector or an opaque colour, or 4 for a colour.
  uint32_t count;
} DpsInput;

// What a collider does to the particles that meet it.
typedef struct DpsSurface {
  // The share of the speed along it that an impact takes, from 0 to 1.
  float friction;
  // The share of the speed into it that is given back.
  float resilience;
  // They die on it instead.
  bool kills;
} DpsSurface;

// A collider or a force.
typedef uint64_t DpsObject;

// Finds an OpenGL function by its name, as SDL_GL_GetProcAddress does.
typedef void *(*DpsGlLoader)(const char *name);

// It belongs to one context, and to the thread that made it.
typedef uint64_t DpsRenderer;

// Draws the thing that has this index in dps_use_markers. The context is as you gave it to dps_gl_draw.
typedef void (*DpsMarkerDrawer)(void *user, size_t marker);

// Arrays with an entry for each living particle, in the world.
typedef struct DpsParticles {
  size_t count;
  const struct DpsVector *positions;
  const struct DpsVector *velocities;
  // Four numbers each: sRGB and alpha, with no tint.
  const float *colors;
  const float *sizes;
  // In seconds.
  const float *ages;
} DpsParticles;

// The straight way of one particle, in the world.
typedef struct DpsSegment {
  struct DpsVector from;
  struct DpsVector to;
  // Its instance's, for you to choose colliders by.
  uint32_t mask;
  DpsInstance instance;
} DpsSegment;

// The first thing that a segment meets.
typedef struct DpsHit {
  bool is_hit;
  // How far along the segment, from 0 to 1.
  float fraction;
  // It may have any length above 0, and face either way.
  struct DpsVector normal;
  struct DpsSurface surface;
  // Your own id of the collider. Unless it is 0, an impact on it comes from dps_take_impacts.
  uint64_t collider;
} DpsHit;

// Fills in `hits[i]` for each `segments[i]` that meets something. The hits start as zeros.
typedef void (*DpsPhysics)(void *user, const struct DpsSegment *segments, size_t count, struct DpsHit *hits);

// A particle has struck a collider that has an id. Resting and sliding do not count.
typedef struct DpsImpact {
  DpsInstance instance;
  uint64_t collider;
  // In the world.
  struct DpsVector position;
  // It faces the particle.
  struct DpsVector normal;
  // Of the approach along the normal.
  float speed;
} DpsImpact;

// A scene at one moment, in memory.
typedef uint64_t DpsSaved;

// One of your own translucent things, such as a pane of glass.
typedef struct DpsMarker {
  struct DpsVector position;
  // As dps.Layer has it.
  int32_t layer;
} DpsMarker;

typedef struct DpsLight {
  struct DpsVector position;
  // sRGB, which `intensity` multiplies.
  float color[3];
  float intensity;
  // It fades to nothing at this distance.
  float radius;
} DpsLight;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// What a view sees as triangles, in the order in which to draw it. All of it is valid until the scene's next draw list.
enum DpsStatus dps_get_draw_list(DpsScene scene, const struct DpsView *view, struct DpsDrawList *list);

// The same, but with one record for each sprite and for each segment of a ribbon, and with their textures
// in an atlas. It has few commands, however textures and blends are mixed.
enum DpsStatus dps_get_instanced_list(DpsScene scene, const struct DpsView *view, struct DpsInstancedList *list);

// Copies a script, a pack, a mod or an asset into the scene, under a relative path. It replaces one with that path.
enum DpsStatus dps_add_file(DpsScene scene, DpsText path, const void *bytes, size_t length);

// Has the reader asked for each file that was not added, from within any call that runs a script. Null takes it away.
enum DpsStatus dps_set_reader(DpsScene scene, DpsReader reader, void *user);

// Loads a script or a pack, with its mods. `from` is one of DPS_FROM_*. Each of the params is as after --set, such as "rate=2.5".
enum DpsStatus dps_load(DpsScene scene,
                        uint32_t from,
                        DpsText name,
                        const DpsText *params,
                        size_t param_count,
                        DpsEffect *effect);

// Its instances play on.
enum DpsStatus dps_unload(DpsScene scene, DpsEffect effect);

// Whether a file that it has read has changed on disk, or any has been added. A reader's files are for you to watch.
enum DpsStatus dps_is_stale(DpsScene scene, DpsEffect effect, bool *is_stale);

// Reads its files again, and restarts its instances where they are. If the script fails, they go on as they were.
enum DpsStatus dps_reload(DpsScene scene, DpsEffect effect);

// An effect's parameters. They are valid until the next call of this for the scene.
enum DpsStatus dps_get_params(DpsScene scene, DpsEffect effect, const struct DpsParam **params, size_t *count);

// The camera and the background that an effect's top level has set, for a picture of this size.
enum DpsStatus dps_get_stage(DpsScene scene, DpsEffect effect, uint32_t width, uint32_t height, struct DpsStage *stage);

// Draws the whole scene with this effect's draw order, lighting, shadows and fog, and for DPS_GL_FINISHED its background, bloom and tone map.
enum DpsStatus dps_use_stage(DpsScene scene,
                             DpsEffect effect);

// Takes the oldest message, or else the oldest emitted event. It is valid until the next call of this for the scene.
enum DpsStatus dps_next_event(DpsScene scene, struct DpsEvent *event);

// Starts an instance, which goes when it has finished. `start` may be null, and so may `instance`.
enum DpsStatus dps_spawn(DpsScene scene, DpsEffect effect, const struct DpsStart *start, DpsInstance *instance);

// The same, with values for some of its inputs, which it has from its very start.
enum DpsStatus dps_spawn_with_inputs(DpsScene scene,
                                     DpsEffect effect,
                                     const struct DpsStart *start,
                                     const struct DpsInput *inputs,
                                     size_t input_count,
                                     DpsInstance *instance);

enum DpsStatus dps_is_alive(DpsScene scene, DpsInstance instance, bool *is_alive);

// It travels there as time next passes, so its sources leave an even trail.
enum DpsStatus dps_move(DpsScene scene, DpsInstance instance, struct DpsVector position);

enum DpsStatus dps_turn(DpsScene scene, DpsInstance instance, struct DpsRotation rotation);

// Puts it there at once, with no trail between.
enum DpsStatus dps_teleport(DpsScene scene, DpsInstance instance, struct DpsVector position, struct DpsRotation rotation);

// The factor on its time, from 0 to 1,000.
enum DpsStatus dps_set_speed(DpsScene scene, DpsInstance instance, float speed);

// The factor on its births, from 0 to 1,000.
enum DpsStatus dps_set_density(DpsScene scene, DpsInstance instance, float density);

enum DpsStatus dps_set_visible(DpsScene scene, DpsInstance instance, bool is_visible);

// It is cheap enough for every instance in every frame.
enum DpsStatus dps_set_input(DpsScene scene, DpsInstance instance, const struct DpsInput *input);

// The colour that multiplies all that it draws, and its lights.
enum DpsStatus dps_set_tint(DpsScene scene, DpsInstance instance, float red, float green, float blue, float alpha);

// Under a budget, the births of lower priorities thin first. It starts as 0.
enum DpsStatus dps_set_priority(DpsScene scene, DpsInstance instance, float priority);

// See dps_set_object_mask.
enum DpsStatus dps_set_mask(DpsScene scene, DpsInstance instance, uint32_t mask);

// From 0 to 31, for dps_use_groups. It starts in group 0.
enum DpsStatus dps_set_group(DpsScene scene, DpsInstance instance, uint32_t group);

// Gives the position, the rotation and the scale that it was last told to have. The rest is 0.
enum DpsStatus dps_get_placement(DpsScene scene, DpsInstance instance, struct DpsStart *placement);

// The value is text, as after --set. If the script has no "param" handler, the instance starts again.
enum DpsStatus dps_set_param(DpsScene scene, DpsInstance instance, DpsText name, DpsText value);

// Runs its handlers for an event whose name has a colon, such as "game:hit".
enum DpsStatus dps_send(DpsScene scene, DpsInstance instance, DpsText name, const struct DpsValue *values, size_t count);

// Turns off its sources and timers, so that it finishes.
enum DpsStatus dps_stop(DpsScene scene, DpsInstance instance);

// Takes it out at once.
enum DpsStatus dps_remove(DpsScene scene, DpsInstance instance);

// In each dps_add_*, `object` may be null.
enum DpsStatus dps_add_plane(DpsScene scene,
                             struct DpsVector point,
                             struct DpsVector normal,
                             struct DpsSurface surface,
                             DpsObject *object);

enum DpsStatus dps_add_sphere(DpsScene scene,
                              struct DpsVector center,
                              float radius,
                              struct DpsSurface surface,
                              DpsObject *object);

// Between two opposite corners.
enum DpsStatus dps_add_box(DpsScene scene, struct DpsVector a, struct DpsVector b, struct DpsSurface surface, DpsObject *object);

// A level. Each three corners are a triangle.
enum DpsStatus dps_add_triangles(DpsScene scene,
                                 const struct DpsVector *corners,
                                 size_t corner_count,
                                 struct DpsSurface surface,
                                 DpsObject *object);

enum DpsStatus dps_add_gravity(DpsScene scene, struct DpsVector acceleration, DpsObject *object);

// Particles approach its velocity, at the rate `drag`.
enum DpsStatus dps_add_wind(DpsScene scene, struct DpsVector velocity, float drag, DpsObject *object);

enum DpsStatus dps_set_wind(DpsScene scene, DpsObject wind, struct DpsVector velocity);

// A collider pushes the particles on its way, unless it is to `jump`.
enum DpsStatus dps_move_object(DpsScene scene, DpsObject object, struct DpsVector place, bool jump);

// In degrees, as dps.TurnTo has them.
enum DpsStatus dps_turn_object(DpsScene scene, DpsObject object, struct DpsVector degrees, bool jump);

// A force or a collider meets an instance only if their masks share a bit. All bits start set.
enum DpsStatus dps_set_object_mask(DpsScene scene, DpsObject object, uint32_t mask);

// Gives a collider your own id, so that each impact on it comes from dps_take_impacts. With 0, none does.
enum DpsStatus dps_set_collider_id(DpsScene scene, DpsObject object, uint64_t id);

enum DpsStatus dps_remove_object(DpsScene scene, DpsObject object);

// For the current context, which has OpenGL 3.3. It tests depth if the framebuffer that is bound now has a depth buffer.
// In each dps_gl_* call that context must be current, and its state is put back as it was.
enum DpsStatus dps_gl_new(DpsGlLoader loader, DpsRenderer *renderer);

// From now on, Softness and Distort see your scene's depth, and Distort shifts this picture of it in place of
// a copy of the target. Each is the name of a GL_TEXTURE_2D that lies over the framebuffer pixel for pixel
// and is not attached to it, or 0 for none.
enum DpsStatus dps_gl_use_textures(DpsRenderer renderer, uint32_t depth, uint32_t color);

// From now on, dps_gl_draw calls this when it is time to draw a marker, except with DPS_GL_FINISHED. Null takes it away.
enum DpsStatus dps_gl_use_drawer(DpsRenderer renderer, DpsMarkerDrawer drawer, void *user);

// Draws what a view sees into the bound framebuffer and the viewport, over its colour and behind its depth. `flags` are any of DPS_GL_*.
enum DpsStatus dps_gl_draw(DpsRenderer renderer,
                           DpsScene scene,
                           const struct DpsView *view,
                           uint32_t flags);

enum DpsStatus dps_gl_free(DpsRenderer renderer);

// Has a source that the script has named with dps.Name give birth on your mesh, in place of its shape.
// The vertices move and turn with the instance. Each three indices are a triangle, which faces the side
// from which its corners run anticlockwise.
enum DpsStatus dps_set_mesh(DpsScene scene,
                            DpsInstance instance,
                            DpsText source,
                            const struct DpsVector *vertices,
                            size_t vertex_count,
                            const uint32_t *indices,
                            size_t index_count);

// Gives that mesh as many new vertices. They travel there as time next passes, and with the source's
// `inherit`, births take the velocity of the surface.
enum DpsStatus dps_set_vertices(DpsScene scene,
                                DpsInstance instance,
                                DpsText source,
                                const struct DpsVector *vertices,
                                size_t vertex_count);

// The particles of the system that the script has named with dps.Name, or with null all of them. They
// are valid until the next call of this for the scene.
enum DpsStatus dps_get_particles(DpsScene scene, DpsInstance instance, DpsText system, struct DpsParticles *particles);

// Lets your own physics answer collisions, from within dps_advance and dps_tick. Null takes it away. If
// a hit makes no sense its particle flies on, and that call fails once it has finished its work.
enum DpsStatus dps_set_physics(DpsScene scene, DpsPhysics physics, void *user);

// Takes the impacts since the last call, oldest first. They are valid until the next call of this for the scene.
enum DpsStatus dps_take_impacts(DpsScene scene, const struct DpsImpact **impacts, size_t *count);

// Copies all that is needed to go on from this moment with the same bits. Each instance must be of a
// pooled script. The copy counts against the scene's memory until it is freed.
enum DpsStatus dps_save(DpsScene scene, DpsSaved *saved);

// Goes back to a moment that this scene has saved. That can be done any number of times.
enum DpsStatus dps_restore(DpsScene scene, DpsSaved saved);

enum DpsStatus dps_saved_free(DpsScene scene, DpsSaved saved);

// As dps_save, but as bytes for any process and platform. They are valid until the next call of this for the scene.
enum DpsStatus dps_save_bytes(DpsScene scene, const void **bytes, size_t *length);

// Puts a saved scene's instances and objects in place of its own, with the handles that they had. First
// load the same scripts, and add the same triangles. Bytes that are damaged, or for other scripts, are
// refused, and the scene stays as it was.
enum DpsStatus dps_load_bytes(DpsScene scene, const void *bytes, size_t length);

// The time limit is in seconds, for one script's load, tick or frame; the memory limit is in bytes, for the whole scene.
// With 0 they are 5 s and 2 GiB. The first scene starts one thread, which keeps the time limit. All else runs in your calls.
enum DpsStatus dps_scene_new(uint64_t seed, double time_limit, size_t memory_limit, DpsScene *scene);

enum DpsStatus dps_scene_free(DpsScene scene);

// Lets time pass, by running the ticks of 1/60 s that fall due, but no more than four.
enum DpsStatus dps_advance(DpsScene scene, double seconds);

// Runs exactly one tick.
enum DpsStatus dps_tick(DpsScene scene);

// The scene never has more particles than this. Births thin as it nears that, first in instances of
// lower priority. With 0 there is no budget.
enum DpsStatus dps_set_particle_budget(DpsScene scene, size_t particles);

enum DpsStatus dps_particle_count(DpsScene scene, size_t *count);

// Instances whose scripts call dps.Detail thin with their distance from here. With null, none does.
enum DpsStatus dps_set_viewer(DpsScene scene, const struct DpsVector *position);

// Makes a point of the world its new origin, with no jump in any particle, trail or frame.
enum DpsStatus dps_shift_origin(DpsScene scene, struct DpsVector origin);

// Why this thread's last failed call failed. It is valid until another fails, and is never null.
const char *dps_last_error(void);

// From now on, only the instances of some groups are drawn: group n, if this has the bit 1 << n. All bits start set.
enum DpsStatus dps_use_groups(DpsScene scene, uint32_t groups);

// From now on, these are sorted among the sprites. A command of the draw list, or a DpsMarkerDrawer, says
// when to draw each by its index here.
enum DpsStatus dps_use_markers(DpsScene scene, const struct DpsMarker *markers, size_t count);

// The point lights that may fall on what a view sees, for your own geometry. They are valid until the
// next call of this for the scene.
enum DpsStatus dps_get_lights(DpsScene scene, const struct DpsView *view, const struct DpsLight **lights, size_t *count);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* DPS_H */
