-- dps for LÖVE 11, over the C library. docs/love.md is the manual.
-- The engine has Y up, so a point (x, y) here is (x, -y, 0) there.

local bit = require("bit")
local ffi = require("ffi")

-- The library calls back to read files and to ask your physics, which it may not do from compiled code.
jit.off(true, true)

-- `./dev docs` writes this from dps.h.
ffi.cdef([[
static const int DPS_BLEND_ALPHA = 0;
static const int DPS_BLEND_ADDITIVE = 1;
static const int DPS_BLEND_PREMULTIPLIED = 2;
static const int DPS_BLEND_MULTIPLY = 3;
static const int DPS_BLEND_SUBTRACT = 4;
static const int DPS_BLEND_HOLDOUT = 5;
static const int DPS_FROM_DISK = 0;
static const int DPS_FROM_MEMORY = 1;
static const int DPS_FROM_BUNDLE = 2;
static const int DPS_EVENT_NONE = 0;
static const int DPS_EVENT_EMITTED = 1;
static const int DPS_EVENT_PRINT = 2;
static const int DPS_EVENT_WARNING = 3;
static const int DPS_EVENT_ERROR = 4;
static const int DPS_START_LOCAL = 1;
static const int DPS_START_SEEDED = 2;
static const int DPS_START_KEEP = 4;
static const int DPS_GL_LINEAR = 1;
static const int DPS_GL_REVERSED_DEPTH = 2;
static const int DPS_GL_FINISHED = 4;
static const int DPS_NIL = 0;
static const int DPS_BOOLEAN = 1;
static const int DPS_NUMBER = 2;
static const int DPS_TEXT = 3;
static const int DPS_LIST = 4;
static const int DPS_TABLE = 5;
typedef enum DpsStatus { DPS_OK, DPS_NULL_POINTER, DPS_STALE_HANDLE, DPS_INVALID_UTF8, DPS_INVALID_ARGUMENT, DPS_FILE_ERROR, DPS_SCRIPT_ERROR, DPS_TIME_LIMIT, DPS_MEMORY_LIMIT, DPS_OPENGL_ERROR, DPS_BUSY, DPS_INTERNAL_ERROR, } DpsStatus;
typedef uint64_t DpsScene;
typedef struct DpsView { float view[16]; float projection[16]; uint32_t width; uint32_t height; } DpsView;
typedef struct DpsVertex { float position[3]; float uv[2]; float color[4]; } DpsVertex;
typedef struct DpsMaterialVertex { float uv[2]; float age; float life; float inputs[8]; } DpsMaterialVertex;
typedef struct DpsTexture { uint64_t id; uint32_t width; uint32_t height; const uint8_t *pixels; const uint8_t *premultiplied; bool repeats; bool is_smooth; } DpsTexture;
typedef const char *DpsText;
typedef struct DpsUniform { DpsText name; const struct DpsTexture *texture; const float *numbers; size_t count; uint32_t row; bool is_bool; } DpsUniform;
typedef struct DpsShader { uint64_t id; DpsText source; const struct DpsUniform *uniforms; size_t uniform_count; } DpsShader;
typedef struct DpsErosion { const struct DpsTexture *texture; float softness; float edge[4]; } DpsErosion;
typedef struct DpsCommand { uint32_t first_index; uint32_t index_count; const struct DpsTexture *texture; uint32_t blend; bool is_opaque; const struct DpsShader *shader; const struct DpsErosion *erosion; float time; float tint[4]; float softness; uint32_t first_sprite; uint32_t sprite_count; int64_t marker; } DpsCommand;
typedef struct DpsDrawList { const struct DpsVertex *vertices; const struct DpsMaterialVertex *material_vertices; size_t vertex_count; const uint32_t *indices; size_t index_count; const struct DpsCommand *const *commands; size_t command_count; } DpsDrawList;
typedef struct DpsSprite { float center[3]; float covers; float right[3]; float is_premultiplied; float up[3]; float softness; float uv[4]; float color[4]; } DpsSprite;
typedef struct DpsSlopes { float twist[4]; float color_right[4]; float color_up[4]; } DpsSlopes;
typedef struct DpsInstancedList { struct DpsDrawList list; const struct DpsSprite *sprites; const struct DpsSlopes *slopes; size_t sprite_count; } DpsInstancedList;
typedef const void *(*DpsReader)(void *user, const char *path, size_t *length);
typedef uint64_t DpsEffect;
typedef struct DpsValue { uint32_t kind; double number; DpsText text; const struct DpsValue *items; size_t count; } DpsValue;
typedef struct DpsParam { DpsText name; DpsText kind; struct DpsValue value; double min; double max; const struct DpsValue *choices; size_t choice_count; } DpsParam;
typedef struct DpsVector { float x; float y; float z; } DpsVector;
typedef struct DpsStage { struct DpsView view; struct DpsVector background; float pixels_per_unit; } DpsStage;
typedef uint64_t DpsInstance;
typedef struct DpsEvent { uint32_t kind; DpsText name; DpsInstance instance; DpsText mod_name; const struct DpsValue *values; size_t count; } DpsEvent;
typedef struct DpsRotation { float x; float y; float z; float w; } DpsRotation;
typedef struct DpsStart { struct DpsVector position; struct DpsRotation rotation; float scale; uint32_t flags; uint64_t seed; } DpsStart;
typedef struct DpsInput { DpsText name; float numbers[4]; uint32_t count; } DpsInput;
typedef struct DpsSurface { float friction; float resilience; bool kills; } DpsSurface;
typedef uint64_t DpsObject;
typedef void *(*DpsGlLoader)(const char *name);
typedef uint64_t DpsRenderer;
typedef void (*DpsMarkerDrawer)(void *user, size_t marker);
typedef struct DpsParticles { size_t count; const struct DpsVector *positions; const struct DpsVector *velocities; const float *colors; const float *sizes; const float *ages; } DpsParticles;
typedef struct DpsSegment { struct DpsVector from; struct DpsVector to; uint32_t mask; DpsInstance instance; } DpsSegment;
typedef struct DpsHit { bool is_hit; float fraction; struct DpsVector normal; struct DpsSurface surface; uint64_t collider; } DpsHit;
typedef void (*DpsPhysics)(void *user, const struct DpsSegment *segments, size_t count, struct DpsHit *hits);
typedef struct DpsImpact { DpsInstance instance; uint64_t collider; struct DpsVector position; struct DpsVector normal; float speed; } DpsImpact;
typedef uint64_t DpsSaved;
typedef struct DpsMarker { struct DpsVector position; int32_t layer; } DpsMarker;
typedef struct DpsLight { struct DpsVector position; float color[3]; float intensity; float radius; } DpsLight;
enum DpsStatus dps_get_draw_list(DpsScene scene, const struct DpsView *view, struct DpsDrawList *list);
enum DpsStatus dps_get_instanced_list(DpsScene scene, const struct DpsView *view, struct DpsInstancedList *list);
enum DpsStatus dps_add_file(DpsScene scene, DpsText path, const void *bytes, size_t length);
enum DpsStatus dps_set_reader(DpsScene scene, DpsReader reader, void *user);
enum DpsStatus dps_load(DpsScene scene, uint32_t from, DpsText name, const DpsText *params, size_t param_count, DpsEffect *effect);
enum DpsStatus dps_unload(DpsScene scene, DpsEffect effect);
enum DpsStatus dps_is_stale(DpsScene scene, DpsEffect effect, bool *is_stale);
enum DpsStatus dps_reload(DpsScene scene, DpsEffect effect);
enum DpsStatus dps_get_params(DpsScene scene, DpsEffect effect, const struct DpsParam **params, size_t *count);
enum DpsStatus dps_get_stage(DpsScene scene, DpsEffect effect, uint32_t width, uint32_t height, struct DpsStage *stage);
enum DpsStatus dps_use_stage(DpsScene scene, DpsEffect effect);
enum DpsStatus dps_next_event(DpsScene scene, struct DpsEvent *event);
enum DpsStatus dps_spawn(DpsScene scene, DpsEffect effect, const struct DpsStart *start, DpsInstance *instance);
enum DpsStatus dps_spawn_with_inputs(DpsScene scene, DpsEffect effect, const struct DpsStart *start, const struct DpsInput *inputs, size_t input_count, DpsInstance *instance);
enum DpsStatus dps_is_alive(DpsScene scene, DpsInstance instance, bool *is_alive);
enum DpsStatus dps_move(DpsScene scene, DpsInstance instance, struct DpsVector position);
enum DpsStatus dps_turn(DpsScene scene, DpsInstance instance, struct DpsRotation rotation);
enum DpsStatus dps_teleport(DpsScene scene, DpsInstance instance, struct DpsVector position, struct DpsRotation rotation);
enum DpsStatus dps_set_speed(DpsScene scene, DpsInstance instance, float speed);
enum DpsStatus dps_set_density(DpsScene scene, DpsInstance instance, float density);
enum DpsStatus dps_set_visible(DpsScene scene, DpsInstance instance, bool is_visible);
enum DpsStatus dps_set_input(DpsScene scene, DpsInstance instance, const struct DpsInput *input);
enum DpsStatus dps_set_tint(DpsScene scene, DpsInstance instance, float red, float green, float blue, float alpha);
enum DpsStatus dps_set_priority(DpsScene scene, DpsInstance instance, float priority);
enum DpsStatus dps_set_mask(DpsScene scene, DpsInstance instance, uint32_t mask);
enum DpsStatus dps_set_group(DpsScene scene, DpsInstance instance, uint32_t group);
enum DpsStatus dps_get_placement(DpsScene scene, DpsInstance instance, struct DpsStart *placement);
enum DpsStatus dps_set_param(DpsScene scene, DpsInstance instance, DpsText name, DpsText value);
enum DpsStatus dps_send(DpsScene scene, DpsInstance instance, DpsText name, const struct DpsValue *values, size_t count);
enum DpsStatus dps_stop(DpsScene scene, DpsInstance instance);
enum DpsStatus dps_remove(DpsScene scene, DpsInstance instance);
enum DpsStatus dps_add_plane(DpsScene scene, struct DpsVector point, struct DpsVector normal, struct DpsSurface surface, DpsObject *object);
enum DpsStatus dps_add_sphere(DpsScene scene, struct DpsVector center, float radius, struct DpsSurface surface, DpsObject *object);
enum DpsStatus dps_add_box(DpsScene scene, struct DpsVector a, struct DpsVector b, struct DpsSurface surface, DpsObject *object);
enum DpsStatus dps_add_triangles(DpsScene scene, const struct DpsVector *corners, size_t corner_count, struct DpsSurface surface, DpsObject *object);
enum DpsStatus dps_add_gravity(DpsScene scene, struct DpsVector acceleration, DpsObject *object);
enum DpsStatus dps_add_wind(DpsScene scene, struct DpsVector velocity, float drag, DpsObject *object);
enum DpsStatus dps_set_wind(DpsScene scene, DpsObject wind, struct DpsVector velocity);
enum DpsStatus dps_move_object(DpsScene scene, DpsObject object, struct DpsVector place, bool jump);
enum DpsStatus dps_turn_object(DpsScene scene, DpsObject object, struct DpsVector degrees, bool jump);
enum DpsStatus dps_set_object_mask(DpsScene scene, DpsObject object, uint32_t mask);
enum DpsStatus dps_set_collider_id(DpsScene scene, DpsObject object, uint64_t id);
enum DpsStatus dps_remove_object(DpsScene scene, DpsObject object);
enum DpsStatus dps_gl_new(DpsGlLoader loader, DpsRenderer *renderer);
enum DpsStatus dps_gl_use_textures(DpsRenderer renderer, uint32_t depth, uint32_t color);
enum DpsStatus dps_gl_use_drawer(DpsRenderer renderer, DpsMarkerDrawer drawer, void *user);
enum DpsStatus dps_gl_draw(DpsRenderer renderer, DpsScene scene, const struct DpsView *view, uint32_t flags);
enum DpsStatus dps_gl_free(DpsRenderer renderer);
enum DpsStatus dps_set_mesh(DpsScene scene, DpsInstance instance, DpsText source, const struct DpsVector *vertices, size_t vertex_count, const uint32_t *indices, size_t index_count);
enum DpsStatus dps_set_vertices(DpsScene scene, DpsInstance instance, DpsText source, const struct DpsVector *vertices, size_t vertex_count);
enum DpsStatus dps_get_particles(DpsScene scene, DpsInstance instance, DpsText system, struct DpsParticles *particles);
enum DpsStatus dps_set_physics(DpsScene scene, DpsPhysics physics, void *user);
enum DpsStatus dps_take_impacts(DpsScene scene, const struct DpsImpact **impacts, size_t *count);
enum DpsStatus dps_save(DpsScene scene, DpsSaved *saved);
enum DpsStatus dps_restore(DpsScene scene, DpsSaved saved);
enum DpsStatus dps_saved_free(DpsScene scene, DpsSaved saved);
enum DpsStatus dps_save_bytes(DpsScene scene, const void **bytes, size_t *length);
enum DpsStatus dps_load_bytes(DpsScene scene, const void *bytes, size_t length);
enum DpsStatus dps_scene_new(uint64_t seed, double time_limit, size_t memory_limit, DpsScene *scene);
enum DpsStatus dps_scene_free(DpsScene scene);
enum DpsStatus dps_advance(DpsScene scene, double seconds);
enum DpsStatus dps_tick(DpsScene scene);
enum DpsStatus dps_set_particle_budget(DpsScene scene, size_t particles);
enum DpsStatus dps_particle_count(DpsScene scene, size_t *count);
enum DpsStatus dps_set_viewer(DpsScene scene, const struct DpsVector *position);
enum DpsStatus dps_shift_origin(DpsScene scene, struct DpsVector origin);
const char *dps_last_error(void);
enum DpsStatus dps_use_groups(DpsScene scene, uint32_t groups);
enum DpsStatus dps_use_markers(DpsScene scene, const struct DpsMarker *markers, size_t count);
enum DpsStatus dps_get_lights(DpsScene scene, const struct DpsView *view, const struct DpsLight **lights, size_t *count);
]])

local function open_library()
  local file = ({ Windows = "dps.dll", OSX = "libdps.dylib" })[ffi.os] or "libdps.so"
  local source = love.filesystem.getSource()
  local causes = {}
  for _, path in ipairs({
    os.getenv("DPS_LIBRARY") or source .. "/" .. file,
    love.filesystem.getSourceBaseDirectory() .. "/" .. file,
    file,
  }) do
    local is_open, library = pcall(ffi.load, path)
    if is_open and ffi.os == "Windows" then
      -- Its thread for the time limit outlives a restart of LÖVE, so it must stay loaded.
      ffi.cdef("void *LoadLibraryA(const char *name);")
      ffi.C.LoadLibraryA(path)
    end
    if is_open then
      return library
    end
    causes[#causes + 1] = library
  end
  error(("dps needs %s beside main.lua, or beside the game:\n%s"):format(file, table.concat(causes, "\n")), 0)
end

local C = open_library()
local graphics = love.graphics

---@class dps.Module
---@field watches boolean Whether saved files are reloaded. It is on, except in a fused game.
---@field onEvent fun(name: string, instance: dps.Instance, ...)|nil Hears what effects send with `dps.Emit`.
---@field onImpact fun(id: integer, instance: dps.Instance, x: number, y: number, nx: number, ny: number, speed: number)|nil
---@field onMessage fun(kind: "print"|"warning"|"error", text: string) Hears what they print, and their mistakes.
local dps = { watches = not love.filesystem.isFused() }

function dps.onMessage(kind, text)
  text = text:gsub("[%z\1-\8\11-\31\127]", "?"):gsub("\194[\128-\159]", "?")
  print(kind == "print" and text or ("dps %s: %s"):format(kind, text))
end

local function check(status)
  if status ~= C.DPS_OK then
    error(ffi.string(C.dps_last_error()), 3)
  end
end

local handle = ffi.new("uint64_t[1]")
check(C.dps_scene_new(0, 0, 0, handle))
local scene = handle[0]
-- Frees the scene when LÖVE restarts.
dps.finalizer = ffi.gc(ffi.new("char[1]"), function()
  C.dps_scene_free(scene)
end)

-- Files ---------------------------------------------------------------------------------------------------------------

--- What each file or folder was like when it was read.
local stamps = {}
local last_read = nil

local function listing(folder)
  local names = love.filesystem.getDirectoryItems(folder)
  for index, name in ipairs(names) do
    names[index] = love.filesystem.getInfo(folder .. name, "directory") and name .. "/" or name
  end
  return table.concat(names, "\n")
end

local function stamp(path)
  if path:sub(-1) == "/" then
    return listing(path)
  end
  local info = love.filesystem.getInfo(path)
  if not info or not info.size then
    return ""
  end
  -- Times are in whole seconds, so small files are told apart by what they hold.
  return info.size < 65536 and love.filesystem.read(path) or info.size .. " " .. tostring(info.modtime)
end

check(C.dps_set_reader(scene, function(_, name, length)
  local path = ffi.string(name)
  stamps[path] = stamps[path] or stamp(path)
  last_read = path:sub(-1) == "/" and listing(path) or love.filesystem.read(path)
  length[0] = last_read and #last_read or 0
  return last_read and ffi.cast("const void *", last_read)
end, nil))

-- Values --------------------------------------------------------------------------------------------------------------

local function from_c(value)
  if value.kind == C.DPS_BOOLEAN then
    return value.number ~= 0
  end
  if value.kind == C.DPS_NUMBER then
    return value.number
  end
  if value.kind == C.DPS_TEXT then
    return ffi.string(value.text)
  end
  if value.kind == C.DPS_NIL then
    return nil
  end
  local result = {}
  local is_list = value.kind == C.DPS_LIST
  for index = 0, tonumber(value.count) - 1, is_list and 1 or 2 do
    result[is_list and index + 1 or from_c(value.items[index])] = from_c(value.items[is_list and index or index + 1])
  end
  return result
end

--- `kept` holds the arrays until the call is over, and `within` the tables on the way down.
local function to_c(list, count, kept, within)
  local values = ffi.new("DpsValue[?]", count)
  kept[#kept + 1] = values
  for index = 1, count do
    local item = list[index]
    local value = values[index - 1]
    if type(item) == "boolean" then
      value.kind = C.DPS_BOOLEAN
      value.number = item and 1 or 0
    elseif type(item) == "number" then
      value.kind = C.DPS_NUMBER
      value.number = item
    elseif type(item) == "string" then
      value.kind = C.DPS_TEXT
      value.text = item
    elseif type(item) == "table" then
      assert(not within[item], "a table that holds itself cannot be sent")
      local entries = {}
      for key, inner in pairs(item) do
        entries[#entries + 1], entries[#entries + 2] = key, inner
      end
      within[item] = true
      value.kind = C.DPS_TABLE
      value.items = to_c(entries, #entries, kept, within)
      value.count = #entries
      within[item] = nil
    end
  end
  return values
end

---@alias dps.ParamValue number|boolean|string|number[]

local function text_of(value)
  return type(value) == "table" and table.concat(value, ",") or tostring(value)
end
local function point(x, y, z)
  return { x, -y, z or 0 }
end
local function rotation(angle)
  return { 0, 0, -math.sin(angle / 2), math.cos(angle / 2) }
end

-- Instances -----------------------------------------------------------------------------------------------------------

--- One playing of an effect. Once it has finished, its methods do nothing.
---@class dps.Instance
---@field private id number
local Instance = {}
Instance.__index = Instance
local instances = setmetatable({}, { __mode = "v" })

--- The one object for an id, for as long as the game keeps it.
---@param id integer From `instance:getId()`.
---@return dps.Instance
function dps.getInstance(id)
  local instance = instances[id] or setmetatable({ id = id }, Instance)
  instances[id] = instance
  return instance
end

--- It holds in a saved game too.
---@return integer
function Instance:getId()
  return self.id
end

local placement = ffi.new("DpsStart", { scale = 1 })

--- It is valid until the next call.
local function placement_of(instance)
  C.dps_get_placement(scene, instance.id, placement)
  return placement
end

--- A list of two numbers is a place in pixels, from the instance and in its own axes.
local function input_of(name, value, scale)
  if type(value) == "number" then
    return { name, { value }, 1 }
  end
  if #value == 2 then
    return { name, point(value[1] / scale, value[2] / scale), 3 }
  end
  return { name, { unpack(value, 1, math.min(#value, 4)) }, #value }
end

local function vertices_of(numbers, scale)
  if #numbers % 2 ~= 0 then
    error("vertices: each needs an x and a y", 3)
  end
  local vertices = ffi.new("DpsVector[?]", #numbers / 2)
  for index = 1, #numbers / 2 do
    vertices[index - 1] = point(numbers[2 * index - 1] / scale, numbers[2 * index] / scale)
  end
  return vertices, #numbers / 2
end

local function steer(instance, call, ...)
  local status = call(scene, instance.id, ...)
  if status ~= C.DPS_STALE_HANDLE and status ~= C.DPS_OK then
    error(ffi.string(C.dps_last_error()), 3)
  end
end

--- It travels there as time next passes, and leaves an even trail.
---@param x number
---@param y number
function Instance:move(x, y)
  steer(self, C.dps_move, point(x, y))
end

---@param x number
---@param y number
function Instance:teleport(x, y)
  steer(self, C.dps_teleport, point(x, y), placement_of(self).rotation)
end

---@param angle number In radians, clockwise.
function Instance:turn(angle)
  steer(self, C.dps_turn, rotation(angle))
end

---@param speed number A factor on its time.
function Instance:setSpeed(speed)
  steer(self, C.dps_set_speed, speed)
end

---@param density number A factor on its births.
function Instance:setDensity(density)
  steer(self, C.dps_set_density, density)
end

---@param is_visible boolean
function Instance:setVisible(is_visible)
  steer(self, C.dps_set_visible, is_visible)
end

---@param name string
---@param value dps.ParamValue
function Instance:setParam(name, value)
  steer(self, C.dps_set_param, name, text_of(value))
end

--- Changes one of its inputs, with no restart.
---@param name string
---@param value number|number[] A number, a place `{x, y}` in pixels from the instance, a vector or a colour.
function Instance:setInput(name, value)
  steer(self, C.dps_set_input, ffi.new("DpsInput", input_of(name, value, placement_of(self).scale)))
end

--- It multiplies all that the instance draws.
---@param red number
---@param green number
---@param blue number
---@param alpha? number
function Instance:setTint(red, green, blue, alpha)
  steer(self, C.dps_set_tint, red, green, blue, alpha or 1)
end

---@param priority number Under a budget, the births of lower priorities thin first.
function Instance:setPriority(priority)
  steer(self, C.dps_set_priority, priority)
end

---@param mask integer It meets the colliders whose masks share a bit with this.
function Instance:setMask(mask)
  steer(self, C.dps_set_mask, mask % 2 ^ 32)
end

---@param group integer From 0 to 31, for `dps.draw`.
function Instance:setGroup(group)
  steer(self, C.dps_set_group, group)
end

--- Has a named source give birth on your own triangles.
---@param source string
---@param vertices number[] The x and the y of each, in pixels from the instance.
---@param indices integer[] Three for each triangle, counted from 1, as `Mesh:setVertexMap` takes them.
function Instance:setMesh(source, vertices, indices)
  local places, count = vertices_of(vertices, placement_of(self).scale)
  local corners = ffi.new("uint32_t[?]", #indices)
  for place, index in ipairs(indices) do
    corners[place - 1] = index - 1
  end
  steer(self, C.dps_set_mesh, source, places, count, corners, #indices)
end

--- Gives that mesh as many new vertices.
---@param source string
---@param vertices number[]
function Instance:setVertices(source, vertices)
  steer(self, C.dps_set_vertices, source, vertices_of(vertices, placement_of(self).scale))
end

---@alias dps.Particle { x: number, y: number, vx: number, vy: number, size: number, age: number, color: number[] }

---@param system? string The name of one of its systems. Without it, you get all its particles.
---@return dps.Particle[]
function Instance:getParticles(system)
  local slices = ffi.new("DpsParticles")
  steer(self, C.dps_get_particles, system, slices)
  local particles = {}
  for index = 0, tonumber(slices.count) - 1 do
    local color = slices.colors + 4 * index
    particles[index + 1] = {
      x = slices.positions[index].x,
      y = -slices.positions[index].y,
      vx = slices.velocities[index].x,
      vy = -slices.velocities[index].y,
      size = slices.sizes[index],
      age = slices.ages[index],
      color = { color[0], color[1], color[2], color[3] },
    }
  end
  return particles
end

--- Runs its handlers for an event whose name has a colon.
---@param name string
---@param ... any
function Instance:send(name, ...)
  local kept = {}
  local count = select("#", ...)
  steer(self, C.dps_send, name, to_c({ ... }, count, kept, {}), count)
end

--- Turns off its sources, so that it finishes.
function Instance:stop()
  steer(self, C.dps_stop)
end

function Instance:remove()
  steer(self, C.dps_remove)
end

---@return boolean
function Instance:isAlive()
  local is_alive = ffi.new("bool[1]")
  check(C.dps_is_alive(scene, self.id, is_alive))
  return is_alive[0]
end

-- Effects -------------------------------------------------------------------------------------------------------------

---@class dps.Effect
---@field scale number The pixels in one of its units.
---@field private id ffi.cdata*
local Effect = {}
Effect.__index = Effect
local effects = {}

--- Unless `scale` is given, an effect is as large as its own camera shows it in a picture 600 pixels high.
---@param path string A script or a pack, or the name of an effect that comes with dps.
---@param options? { scale?: number, params?: table<string, dps.ParamValue> }
---@return dps.Effect
function dps.load(path, options)
  local params = {}
  local stage = ffi.new("DpsStage")
  for name, value in pairs(options and options.params or {}) do
    params[#params + 1] = name .. "=" .. text_of(value)
  end
  local from = (path:find("%.") or love.filesystem.getInfo(path)) and C.DPS_FROM_MEMORY or C.DPS_FROM_BUNDLE
  check(C.dps_load(scene, from, path, ffi.new("DpsText[?]", #params, params), #params, handle))
  check(C.dps_get_stage(scene, handle[0], 800, 600, stage))
  local effect = setmetatable({ id = handle[0], scale = options and options.scale or stage.pixels_per_unit }, Effect)
  effects[effect] = true
  return effect
end

--- With `attached`, its living particles move with it.
---@param x number
---@param y number
---@param options? { angle?: number, scale?: number, seed?: integer, attached?: boolean, inputs?: table }
---@return dps.Instance
function Effect:spawn(x, y, options)
  options = options or {}
  local flags = (options.attached and C.DPS_START_LOCAL or 0) + (options.seed and C.DPS_START_SEEDED or 0)
  local scale = self.scale * (options.scale or 1)
  local start = ffi.new("DpsStart", { point(x, y), rotation(options.angle or 0), scale, flags, options.seed or 0 })
  local inputs = {}
  for name, value in pairs(options.inputs or {}) do
    inputs[#inputs + 1] = input_of(name, value, scale)
  end
  check(C.dps_spawn_with_inputs(scene, self.id, start, ffi.new("DpsInput[?]", #inputs, inputs), #inputs, handle))
  return dps.getInstance(tonumber(handle[0]))
end

---@return table<string, any> values What it has declared with `dps.Param`.
function Effect:getParams()
  local params = ffi.new("const DpsParam *[1]")
  local count = ffi.new("size_t[1]")
  local values = {}
  check(C.dps_get_params(scene, self.id, params, count))
  for index = 0, tonumber(count[0]) - 1 do
    values[ffi.string(params[0][index].name)] = from_c(params[0][index].value)
  end
  return values
end

--- Draws all effects with this one's draw order and light.
function Effect:useStage()
  check(C.dps_use_stage(scene, self.id))
end

--- Its instances play on.
function Effect:release()
  check(C.dps_unload(scene, self.id))
  effects[self] = nil
end

-- The level -----------------------------------------------------------------------------------------------------------

---@alias dps.Surface { friction?: number, bounce?: number, kills?: boolean, id?: integer, mask?: integer }

---@class dps.Collider
---@field private id integer
local Collider = {}
Collider.__index = Collider

---@param id integer From `collider:getId()`.
---@return dps.Collider
function dps.getCollider(id)
  return setmetatable({ id = id }, Collider)
end

--- It holds in a saved game too.
---@return integer
function Collider:getId()
  return self.id
end

--- It pushes the particles on its way.
---@param x number Of its centre.
---@param y number
function Collider:move(x, y)
  check(C.dps_move_object(scene, self.id, point(x, y), false))
end

function Collider:remove()
  check(C.dps_remove_object(scene, self.id))
end

local function surface_of(surface)
  return { surface.friction or 0.1, surface.bounce or 0.4, surface.kills or false }
end

local function collider(add, a, b, surface)
  surface = surface or {}
  check(add(scene, a, b, surface_of(surface), handle))
  check(C.dps_set_collider_id(scene, handle[0], surface.id or 0))
  check(C.dps_set_object_mask(scene, handle[0], (surface.mask or -1) % 2 ^ 32))
  return dps.getCollider(tonumber(handle[0]))
end

---@param y number
---@param surface? dps.Surface
---@return dps.Collider
function dps.addGround(y, surface)
  return collider(C.dps_add_plane, point(0, y), { 0, 1, 0 }, surface)
end

---@param x number
---@param y number
---@param width number
---@param height number
---@param surface? dps.Surface
---@return dps.Collider
function dps.addRectangle(x, y, width, height, surface)
  return collider(C.dps_add_box, point(x, y, -2000), point(x + width, y + height, 2000), surface)
end

---@param x number
---@param y number
---@param radius number
---@param surface? dps.Surface
---@return dps.Collider
function dps.addBall(x, y, radius, surface)
  return collider(C.dps_add_sphere, point(x, y), radius, surface)
end

local wind

--- In pixels a second. Particles approach that at the rate `drag`; with 0 there is no wind.
---@param x number
---@param y number
---@param drag number
function dps.setWind(x, y, drag)
  if drag > 0 then
    check(C.dps_add_wind(scene, point(x, y), drag, handle))
  end
  if wind then
    check(C.dps_remove_object(scene, wind))
  end
  wind = drag > 0 and tonumber(handle[0])
end

---@alias dps.Physics fun(x1: number, y1: number, x2: number, y2: number, mask: integer): number?, number?, number?, dps.Surface?

local physics = nil
local physics_error = nil

local function answer(segments, count, hits)
  for index = 0, tonumber(count) - 1 do
    local from = segments[index].from
    local to = segments[index].to
    local fraction, normal_x, normal_y, surface = physics(from.x, -from.y, to.x, -to.y, segments[index].mask)
    if fraction then
      surface = surface or {}
      hits[index] = { true, fraction, point(normal_x, normal_y), surface_of(surface), surface.id or 0 }
    end
  end
end

-- An error must not pass through the library, so it waits until that has returned.
local ask_physics = ffi.cast("DpsPhysics", function(_, segments, count, hits)
  local is_sound, message = pcall(answer, segments, count, hits)
  if not is_sound then
    physics_error = physics_error or message
  end
end)

--- Lets your own physics answer collisions. It is given the way of each particle, and returns nothing, or how far
--- along that it hits, the normal there, and a surface.
---@param cast dps.Physics|nil
function dps.setPhysics(cast)
  check(C.dps_set_physics(scene, cast and ask_physics, nil))
  physics = cast
end

---@param particles integer|nil There are never more than this. With nil there is no budget.
function dps.setBudget(particles)
  check(C.dps_set_particle_budget(scene, particles or 0))
end

--- Effects that call `dps.Detail` thin with their distance from here. With no place, none does.
---@param x? number
---@param y? number
function dps.setViewer(x, y)
  check(C.dps_set_viewer(scene, x and ffi.new("DpsVector", point(x, y))))
end

--- Makes a place the new origin, with no jump in any particle.
---@param x number
---@param y number
function dps.shiftOrigin(x, y)
  check(C.dps_shift_origin(scene, point(x, y)))
end

---@return integer
function dps.getParticleCount()
  local count = ffi.new("size_t[1]")
  check(C.dps_particle_count(scene, count))
  return tonumber(count[0])
end

-- Saving --------------------------------------------------------------------------------------------------------------

--- Before the scene's own bytes come the wind's handle, and its complement as a check.
local HEADER = "<dd"

local function header_of(wind_handle)
  return love.data.pack("string", HEADER, wind_handle, -1 - wind_handle)
end

--- All instances and colliders, for `dps.restore` in any run of the game and on any platform.
---@return string
function dps.save()
  local bytes = ffi.new("const void *[1]")
  local length = ffi.new("size_t[1]")
  check(C.dps_save_bytes(scene, bytes, length))
  return header_of(wind or 0) .. ffi.string(bytes[0], length[0])
end

--- Load the same effects first. If it raises an error, all stays as it was.
---@param saved string
function dps.restore(saved)
  local size = love.data.getPackedSize(HEADER)
  local wind_handle = #saved >= size and love.data.unpack(HEADER, saved)
  if not wind_handle or saved:sub(1, size) ~= header_of(wind_handle) then
    error("the saved scene is damaged, or is not from dps.save", 2)
  end
  check(C.dps_load_bytes(scene, saved:sub(size + 1), #saved - size))
  wind = wind_handle ~= 0 and wind_handle
end

-- Time ----------------------------------------------------------------------------------------------------------------

local next_look = 0
local event = ffi.new("DpsEvent")
local KINDS = { [C.DPS_EVENT_PRINT] = "print", [C.DPS_EVENT_WARNING] = "warning", [C.DPS_EVENT_ERROR] = "error" }

local function reload_saved()
  local has_changed = false
  for path, before in pairs(stamps) do
    stamps[path] = stamp(path)
    has_changed = has_changed or stamps[path] ~= before
  end
  for effect in pairs(has_changed and effects or {}) do
    if C.dps_reload(scene, effect.id) ~= C.DPS_OK then
      dps.onMessage("error", ffi.string(C.dps_last_error()))
    end
  end
end

local function report_impacts()
  local impacts = ffi.new("const DpsImpact *[1]")
  local count = ffi.new("size_t[1]")
  check(C.dps_take_impacts(scene, impacts, count))
  -- A handler may call `dps.update`, which takes the library's array away.
  local own = ffi.new("DpsImpact[?]", count[0])
  ffi.copy(own, impacts[0], ffi.sizeof(own))
  for index = 0, dps.onImpact and tonumber(count[0]) - 1 or -1 do
    local impact = own[index]
    local instance = dps.getInstance(tonumber(impact.instance))
    local at = impact.position
    dps.onImpact(tonumber(impact.collider), instance, at.x, -at.y, impact.normal.x, -impact.normal.y, impact.speed)
  end
end

---@param dt number
function dps.update(dt)
  if dps.watches and love.timer.getTime() >= next_look then
    next_look = love.timer.getTime() + 0.25
    reload_saved()
  end
  physics_error = nil
  check(C.dps_advance(scene, dt))
  if physics_error then
    error(physics_error, 0)
  end
  report_impacts()
  while C.dps_next_event(scene, event) == C.DPS_OK and event.kind ~= C.DPS_EVENT_NONE do
    local values = {}
    local count = tonumber(event.count)
    for index = 1, count do
      values[index] = from_c(event.values[index - 1])
    end
    if KINDS[event.kind] then
      dps.onMessage(KINDS[event.kind], values[1])
    elseif dps.onEvent then
      dps.onEvent(ffi.string(event.name), dps.getInstance(tonumber(event.instance)), unpack(values, 1, count))
    end
  end
end

-- Drawing -------------------------------------------------------------------------------------------------------------

local SHARED = [[
#pragma language glsl3
#undef number
varying vec4 dps_tint, dps_own, dps_first, dps_last;
varying vec3 dps_place;
]]

local LIGHT = [[
uniform bool dps_multiplies;
// With `gammacorrect`, a colour becomes light before its alpha weighs it.
vec4 dps_light_of(vec4 premultiplied) {
#ifdef LOVE_GAMMA_CORRECT
  float weight = max(premultiplied.a, 1e-6);
  premultiplied.rgb = gammaCorrectColor(premultiplied.rgb / weight) * weight;
#endif
  return premultiplied;
}
vec4 dps_finish(vec4 color, vec4 tint) {
  color *= vec4(tint.rgb * tint.a, tint.a);
  return dps_multiplies ? vec4(color.rgb + 1.0 - color.a, 1.0) : color;
}
]]

--- LÖVE cannot draw a range of instances, so each vertex reads its sprite from an image, with so many in a row.
local ROW = 256

local SPRITE_SHARED = [[
#pragma language glsl3
varying vec4 dps_color;
varying vec2 dps_uv;
]]

local SPRITE_VERTEX = SPRITE_SHARED
  .. ("const int ROW = %d;"):format(ROW)
  .. [[
uniform Image dps_sprites, dps_slopes;
uniform bool dps_has_slopes;
vec4 part(Image records, int parts, int index) {
  int sprite = love_VertexID / 4;
  return texelFetch(records, ivec2(sprite % ROW * parts + index, sprite / ROW), 0);
}
vec4 position(mat4 transform, vec4 unused) {
  vec2 corner = vec2(love_VertexID & 1, love_VertexID >> 1 & 1) - 0.5;
  vec4 center = part(dps_sprites, 5, 0), right = part(dps_sprites, 5, 1);
  vec4 uv = part(dps_sprites, 5, 3), color = part(dps_sprites, 5, 4);
  vec2 at = center.xy + corner.x * right.xy + corner.y * part(dps_sprites, 5, 2).xy;
  if (dps_has_slopes) {
    at += corner.x * corner.y * part(dps_slopes, 3, 0).xy;
    color += corner.x * part(dps_slopes, 3, 1) + corner.y * part(dps_slopes, 3, 2);
  }
  dps_uv = uv.xy + corner * uv.zw;
  dps_color = vec4(gammaCorrectColor(max(color.rgb, 0.0)) * max(color.a, right.w), color.a * center.w);
  return transform * vec4(at.x, -at.y, unused.x, 1.0);
}]]

local SPRITE_PIXEL = SPRITE_SHARED
  .. LIGHT
  .. [[
vec4 effect(vec4 tint, Image image, vec2 uv, vec2 pixel) {
  return dps_finish(dps_color * dps_light_of(Texel(image, dps_uv)), tint);
}]]

local VERTEX = SHARED
  .. [[
attribute vec4 DpsColor, DpsOwn, DpsFirst, DpsLast;
vec4 position(mat4 transform, vec4 at) {
  dps_tint = DpsColor, dps_own = DpsOwn, dps_first = DpsFirst, dps_last = DpsLast, dps_place = at.xyz;
  return transform * vec4(at.x, -at.y, 0.0, 1.0);
}]]

local PIXEL = LIGHT
  .. [[
uniform bool dps_is_premultiplied, dps_erodes;
uniform Image dps_erosion;
uniform vec4 dps_edge, dps_last_tint;
uniform float dps_softness, dps_time;
vec4 effect(vec4 tint, Image image, vec2 uv, vec2 pixel) {
  vec4 color = dps_tint, texel = Texel(image, uv);
  float eaten = 1.0 - color.a;
  if (dps_erodes) color.a = 1.0;
#ifdef DPS_INTERVALS
  dps_world = dps_place, dps_inputs[0] = dps_first, dps_inputs[1] = dps_last;
  color = shade(Sprite(dps_own.xy, color, vec4(texel.rgb / max(texel.a, 1e-6), texel.a), dps_own.z, dps_own.w, dps_time));
  color = clamp(color, vec4(0.0), vec4(vec3(60000.0), 1.0)), texel = vec4(1.0);
#endif
  color = vec4(gammaCorrectColor(color.rgb) * (dps_is_premultiplied ? 1.0 : color.a), color.a) * dps_light_of(texel);
  if (dps_erodes) {
    float above = (Texel(dps_erosion, dps_own.xy).r - eaten + 2e-6 * float(eaten == 0.0)) / max(min(dps_softness, eaten), 1e-6);
    color.rgb = mix(color.rgb, gammaCorrectColor(dps_edge.rgb) * color.a, dps_edge.a * clamp(2.0 - above, 0.0, 1.0));
    color *= clamp(above, 0.0, 1.0);
  }
  color *= vec4(gammaCorrectColor(dps_last_tint.rgb) * (dps_is_premultiplied ? 1.0 : dps_last_tint.a), dps_last_tint.a);
  return dps_finish(color, tint);
}]]

local MODES =
  { [C.DPS_BLEND_ADDITIVE] = "add", [C.DPS_BLEND_MULTIPLY] = "multiply", [C.DPS_BLEND_SUBTRACT] = "subtract" }
local FORMAT = { { "VertexPosition", "float", 3 }, { "VertexTexCoord", "float", 2 }, { "DpsColor", "float", 4 } }
local MATERIAL_FORMAT = { { "DpsOwn", "float", 4 }, { "DpsFirst", "float", 4 }, { "DpsLast", "float", 4 } }

--- Images and shaders stay for as long as they are used once in this many draws.
local KEPT_DRAWS = 600
local recent = {}
local older = {}
local draws = 0

local function cached(key, make, ...)
  recent[key] = recent[key] or older[key] or make(...)
  return recent[key]
end

local function new_image(width, height, format, pixels, has_mipmaps)
  local data = love.image.newImageData(width, height, format)
  ffi.copy(data:getFFIPointer(), pixels, data:getSize())
  local image = graphics.newImage(data, { mipmaps = has_mipmaps, linear = true })
  if image:getMipmapCount() > 1 then
    image:setMipmapFilter("nearest")
  else
    image:setFilter("nearest")
  end
  return image
end

local function image_of(texture, field)
  local image =
    cached(field .. tostring(texture.id), new_image, texture.width, texture.height, "rgba8", texture[field], true)
  image:setWrap(texture.repeats and "repeat" or "clamp")
  image:setFilter(texture.is_smooth and "linear" or "nearest")
  return image
end

local function plain_shader()
  return graphics.newShader(SHARED .. PIXEL, VERTEX)
end

local function new_shader(source)
  local is_sound, shader = pcall(graphics.newShader, SHARED .. ffi.string(source) .. PIXEL, VERTEX)
  if not is_sound then
    dps.onMessage("error", shader)
  end
  return is_sound and shader or cached("plain", plain_shader)
end

local function use_material(command)
  local own = command.shader
  local erosion = command.erosion
  local shader = own ~= nil and cached(tostring(own.id), new_shader, own.source) or cached("plain", plain_shader)
  local function send(name, value)
    if shader:hasUniform(name) then
      shader:send(name, value)
    end
  end
  for index = 0, own ~= nil and tonumber(own.uniform_count) - 1 or -1 do
    local uniform = own.uniforms[index]
    local value = {}
    local count = tonumber(uniform.count)
    if uniform.texture ~= nil then
      value = image_of(uniform.texture, "pixels")
    elseif uniform.row > 0 then
      value = cached(
        "curves" .. tostring(own.id),
        new_image,
        uniform.row,
        count / 4 / uniform.row,
        "rgba32f",
        uniform.numbers,
        false
      )
    elseif uniform.is_bool then
      value = uniform.numbers[0] ~= 0
    elseif count == 1 then
      value = uniform.numbers[0]
    else
      for part = 1, count do
        value[part] = uniform.numbers[part - 1]
      end
    end
    send(ffi.string(uniform.name), value)
  end
  send("dps_time", command.time)
  send("dps_last_tint", { command.tint[0], command.tint[1], command.tint[2], command.tint[3] })
  send("dps_is_premultiplied", command.blend == C.DPS_BLEND_PREMULTIPLIED)
  send("dps_multiplies", command.blend == C.DPS_BLEND_MULTIPLY)
  send("dps_erodes", erosion ~= nil)
  if erosion ~= nil then
    send("dps_erosion", image_of(erosion.texture, "pixels"))
    send("dps_softness", erosion.softness)
    send("dps_edge", { erosion.edge[0], erosion.edge[1], erosion.edge[2], erosion.edge[3] })
  end
  graphics.setShader(shader)
end

local mesh, material_mesh

local function send_bytes(pointer, size, send)
  local data = love.data.newByteData(size)
  ffi.copy(data:getFFIPointer(), pointer, size)
  send(data)
  data:release()
end

local function upload_triangles(list)
  local count = tonumber(list.vertex_count)
  if not mesh or mesh:getVertexCount() < count then
    mesh = graphics.newMesh(FORMAT, 2 * count, "triangles", "stream")
    material_mesh = graphics.newMesh(MATERIAL_FORMAT, 2 * count, "triangles", "stream")
    for _, attribute in ipairs(MATERIAL_FORMAT) do
      mesh:attachAttribute(attribute[1], material_mesh)
    end
  end
  send_bytes(list.vertices, count * ffi.sizeof("DpsVertex"), function(data)
    mesh:setVertices(data)
  end)
  if list.material_vertices ~= nil then
    send_bytes(list.material_vertices, count * ffi.sizeof("DpsMaterialVertex"), function(data)
      material_mesh:setVertices(data)
    end)
  end
  send_bytes(list.indices, 4 * tonumber(list.index_count), function(data)
    mesh:setVertexMap(data, "uint32")
  end)
end

--- Returns a function that puts an array of some type of record in an image, and gives that.
local function record_store(type_name)
  local size = ffi.sizeof(type_name)
  local data, image
  return function(records, count)
    local rows = math.ceil(count / ROW)
    if not data or data:getHeight() < rows or data:getHeight() > 4 * rows + 8 then
      data = love.image.newImageData(ROW * size / 16, math.ceil(1.25 * rows), "rgba32f")
      image = graphics.newImage(data, { linear = true })
      image:setFilter("nearest")
    end
    ffi.copy(data:getFFIPointer(), records, count * size)
    image:replacePixels(data)
    return image
  end
end

local store_sprites = record_store("DpsSprite")
local store_slopes = record_store("DpsSlopes")
local quads, sprite_shader

local function new_quads(count)
  local new = graphics.newMesh({ { "VertexPosition", "float", 1 } }, 4 * count, "triangles", "static")
  local data = love.data.newByteData(24 * count)
  local indices = ffi.cast("uint32_t *", data:getFFIPointer())
  for corner, offset in ipairs({ 0, 1, 2, 2, 1, 3 }) do
    for quad = 0, count - 1 do
      indices[6 * quad + corner - 1] = 4 * quad + offset
    end
  end
  new:setVertexMap(data, "uint32")
  return new
end

local function upload_sprites(all)
  local count = tonumber(all.sprite_count)
  if not quads or quads:getVertexCount() < 4 * count then
    quads = new_quads(2 * count)
  end
  sprite_shader = sprite_shader or graphics.newShader(SPRITE_PIXEL, SPRITE_VERTEX)
  sprite_shader:send("dps_sprites", store_sprites(all.sprites, count))
  sprite_shader:send("dps_has_slopes", all.slopes ~= nil)
  if all.slopes ~= nil then
    sprite_shader:send("dps_slopes", store_slopes(all.slopes, count))
  end
end

local function draw_command(command)
  if command.blend == C.DPS_BLEND_HOLDOUT then
    return
  end
  local drawn = command.sprite_count > 0 and quads or mesh
  if drawn == quads then
    sprite_shader:send("dps_multiplies", command.blend == C.DPS_BLEND_MULTIPLY)
    graphics.setShader(sprite_shader)
    quads:setDrawRange(6 * command.first_sprite + 1, 6 * command.sprite_count)
  else
    use_material(command)
    mesh:setDrawRange(command.first_index + 1, command.index_count)
  end
  graphics.setBlendMode(MODES[command.blend] or "alpha", "premultiplied")
  drawn:setTexture(image_of(command.texture, "premultiplied"))
  graphics.draw(drawn)
end

--- A square that holds all of the target, as LÖVE's transform has it now; nothing if that is flat.
local function current_view()
  local canvas = graphics.getCanvas()
  local width, height = (type(canvas) == "userdata" and canvas.getDimensions or graphics.getDimensions)(canvas)
  local x, y = graphics.inverseTransformPoint(width / 2, height / 2)
  local function reach(corner_x, corner_y)
    return math.sqrt((corner_x - x) ^ 2 + (corner_y - y) ^ 2)
  end
  local radius = math.max(reach(graphics.inverseTransformPoint(0, 0)), reach(graphics.inverseTransformPoint(width, 0)))
  local side = math.sqrt(width ^ 2 + height ^ 2)
    * (type(canvas) == "userdata" and canvas:getDPIScale() or graphics.getDPIScale())
  if radius > 1e-20 and radius < 1e20 then
    local view = { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, y, 0, 1 }
    return ffi.new(
      "DpsView",
      { view, { 1 / radius, 0, 0, 0, 0, 1 / radius, 0, 0, 0, 0, -1e-6, 0, 0, 0, 0, 1 }, side, side }
    )
  end
end

---@alias dps.Marker { draw: fun(), layer?: integer, z?: number }

local function choose(groups, markers)
  local bits = groups and 0 or -1
  for _, group in ipairs(groups or {}) do
    bits = bit.bor(bits, bit.lshift(1, group))
  end
  check(C.dps_use_groups(scene, bits % 2 ^ 32))
  local places = ffi.new("DpsMarker[?]", #markers)
  for index, marker in ipairs(markers) do
    places[index - 1] = { point(0, 0, marker.z), marker.layer or 0 }
  end
  check(C.dps_use_markers(scene, places, #markers))
end

local is_drawing = false

local function draw_all(list, markers)
  graphics.push("all")
  for index = 0, tonumber(list.command_count) - 1 do
    local command = list.commands[index]
    if command.marker < 0 then
      graphics.setMeshCullMode("none")
      draw_command(command)
    else
      graphics.pop()
      is_drawing = true
      local is_sound, message = pcall(markers[tonumber(command.marker) + 1].draw)
      is_drawing = false
      if not is_sound then
        error(message, 0)
      end
      graphics.push("all")
    end
  end
  graphics.pop()
end

--- Draws the instances, under LÖVE's transform, colour, scissor and canvas. With `groups`, it draws only those. It
--- calls each marker's `draw` where a sprite of that layer and depth would be drawn.
---@param options? { groups?: integer[], markers?: dps.Marker[] }
function dps.draw(options)
  if is_drawing then
    error("a marker cannot call dps.draw", 2)
  end
  local markers = options and options.markers or {}
  local view = current_view()
  local all = ffi.new("DpsInstancedList")
  if view then
    choose(options and options.groups, markers)
    check(C.dps_get_instanced_list(scene, view, all))
  end
  draws = draws + 1
  if draws % KEPT_DRAWS == 0 then
    recent, older = {}, recent
  end
  if all.list.index_count > 0 then
    upload_triangles(all.list)
  end
  if all.sprite_count > 0 then
    upload_sprites(all)
  end
  draw_all(all.list, markers)
end

return dps
