-- The fields that push a part's particles off their course.

local amount = require("dps.parts.amount")
local assets = require("dps.parts.assets")
local space = require("dps.parts.space")
local k = dps.kernel

---@class parts.Probe A particle, as a field sees it: in its own turned frame, and from its centre.
---@field place parts.Vector
---@field velocity parts.Vector
---@field dt any
---@field moment parts.Moment

---@class parts.FieldKind
---@field keys string
---@field is_world boolean? It acts in the effect's frame, and not in the parent's.
---@field is_flow boolean? It gives a velocity, and not a change in one.
---@field effect fun(field: table, probe: parts.Probe): parts.Vector

local fields = {}

--- Of each grid's picture, as a kernel cannot ask.
---@type table<integer, integer[]>
local sizes = {}

--- A tiling grid of vectors. Its picture has a slice for each Z, one above another. Each slice ends
--- with its first row again.
---@param texture integer
---@param place parts.Vector In tiles.
---@return parts.Vector
local function sample_grid(texture, place)
  local cells, rows = table.unpack(sizes[texture])
  local u = place[1] + 0.5 / cells
  local row = place[2] % 1 * cells + 0.5
  local depth = place[3] % 1 * cells
  local function slice(number)
    local r, g, b = k.sample(texture, u, (k.floor((number + 0.5) % cells) * (cells + 1) + row) / rows)
    return { r, g, b }
  end
  local near = k.floor(depth)
  return space.each(function(a, b)
    return 2 * k.mix(a, b, depth - near) - 1
  end, slice(near), slice(near + 1))
end

---@type table<string, parts.FieldKind>
local KINDS = {
  push = {
    keys = "strength fading",
    effect = function(field, probe)
      local fading = field.fading and (space.length(probe.place) + 1e-7) ^ field.fading or 1
      return space.scale(space.normalize(probe.place), field.strength * probe.dt / fading)
    end,
  },
  wind = {
    keys = "strength",
    effect = function(field, probe)
      return { 0, field.strength * probe.dt, 0 }
    end,
  },
  force = {
    keys = "acceleration",
    effect = function(field, probe)
      return space.scale(field.acceleration, probe.dt)
    end,
  },
  limit = {
    keys = "speed rate",
    effect = function(field, probe)
      local excess = k.max(1 - field.speed / k.max(space.length(probe.velocity), 1e-9), 0)
      return space.scale(probe.velocity, -excess * field.rate * probe.dt)
    end,
  },
  pace = {
    keys = "factor",
    is_flow = true,
    effect = function(field, probe)
      return space.scale(probe.velocity, field.factor - 1)
    end,
  },
  wander = {
    keys = "distance frequency",
    is_flow = true,
    effect = function(field, probe)
      local now = probe.moment.age
      return space.each(function(axis)
        local own = 100 * probe.moment.draw(-axis)
        local before = k.noise(own, axis + 0.5, (now - probe.dt) * field.frequency)
        return (k.noise(own, axis + 0.5, now * field.frequency) - before) * field.distance / probe.dt
      end, { 1, 2, 3 })
    end,
  },
  turbulence = {
    keys = "acceleration tile",
    effect = function(field, probe)
      local x, y, z = table.unpack(space.scale(probe.place, 1 / field.tile))
      local swirl = k.curl(x, y, z)
      return space.multiply({ swirl.x, swirl.y, swirl.z }, space.scale(field.acceleration, probe.dt))
    end,
  },
  drag = {
    keys = "rate",
    effect = function(field, probe)
      return space.scale(probe.velocity, -field.rate * probe.dt)
    end,
  },
  vortex = {
    keys = "spin speed",
    is_flow = true,
    effect = function(field, probe)
      local function chord(place)
        local spoke = { place[1], 0, place[3] }
        local spin = field.spin and field.spin * (math.pi / 180) or field.speed / k.max(space.length(spoke), 1e-6)
        local inward = k.clamp(spin * probe.dt / 2, -1, 1)
        local round = space.scale({ spoke[3], 0, -spoke[1] }, k.sqrt(1 - inward * inward))
        return space.scale(space.subtract(round, space.scale(spoke, inward)), spin)
      end
      -- It is felt where the particle is about to be.
      return chord(space.add(probe.place, space.scale(chord(probe.place), probe.dt)))
    end,
  },
  flow = {
    keys = "grid tile speed",
    is_flow = true,
    effect = function(field, probe)
      local place = space.scale(probe.place, 1 / field.tile)
      return space.scale(sample_grid(assets.texture(field.grid), place), field.speed)
    end,
  },
  gravity = {
    keys = "acceleration",
    is_world = true,
    effect = function(field, probe)
      return space.scale(field.acceleration, probe.dt)
    end,
  },
  attraction = {
    keys = "strength steering near far",
    is_world = true,
    effect = function(field, probe)
      local toward = space.normalize(space.scale(probe.place, -1))
      local pull = field.strength * probe.dt
      if field.far then
        local span = k.max(field.far - (field.near or 0), 1e-6)
        pull = pull * k.clamp((field.far - space.length(probe.place)) / span, 0, 1)
      end
      local velocity = space.add(probe.velocity, space.scale(toward, pull))
      local turning = space.subtract(space.scale(toward, space.length(velocity)), velocity)
      return space.subtract(space.add(velocity, space.scale(turning, field.steering or 0)), probe.velocity)
    end,
  },
}

--- The factor of one limit on a field's reach: `{ least, greatest, power }`.
local function within(limit, measure, fading)
  local is_inside = k.both(k.ge(measure, limit[1]), k.le(measure, limit[2]))
  return k.select(is_inside, k.max(1 + fading, 1e-6) ^ -(limit[3] or 0), 0)
end

---@param reach table
---@param place parts.Vector
---@return any
local function falloff(reach, place)
  amount.check_keys(reach, "distance radius angle")
  local distance = space.length(place)
  local radius = space.length({ place[1], 0, place[3] })
  local is_ball = not (reach.radius or reach.angle)
  local factor = reach.distance and within(reach.distance, distance, distance - (is_ball and reach.distance[1] or 0))
  if reach.radius then
    factor = (factor or 1) * within(reach.radius, radius, radius - reach.radius[1])
  end
  if reach.angle then
    local angle = k.atan(radius, place[2]) * (180 / math.pi)
    local least, greatest = table.unpack(reach.angle)
    factor = (factor or 1) * within(reach.angle, angle, (angle - least) / (greatest - least + 1e-6))
  end
  return factor or 1
end

--- Sorts a part's fields by the frame in which they act.
---@param list table[]?
---@param draws parts.Draws
---@return table[] own
---@return table[] world
function fields.sort(list, draws)
  local own, world = {}, {}
  for _, field in ipairs(list or {}) do
    local kind = KINDS[field[1]] or error(("there is no field of the kind '%s'"):format(field[1]), 0)
    amount.check_keys(field, kind.keys .. " center rotation reach")
    local amounts = {}
    for key in kind.keys:gmatch("%S+") do
      if key == "acceleration" then
        amounts[key] = amount.list(field[key], space.ZERO, draws)
      elseif key ~= "grid" and field[key] then
        amounts[key] = amount.number(field[key], draws)
      end
    end
    table.insert(kind.is_world and world or own, { given = field, amounts = amounts })
    if field.grid then
      local texture = assets.texture(field.grid)
      sizes[texture] = { dps.GetSize(texture) }
    end
  end
  return own, world
end

--- What some fields do to a particle in one step.
---@param list table[]
---@param probe parts.Probe In the frame in which they act.
---@return parts.Vector push The change in its velocity.
---@return parts.Vector flow A velocity for this step alone.
function fields.act(list, probe)
  local push, flow = space.ZERO, space.ZERO
  for _, own in ipairs(list) do
    local field = setmetatable({}, { __index = own.given })
    for key in KINDS[field[1]].keys:gmatch("%S+") do
      field[key] = own.amounts[key] and own.amounts[key].at(probe.moment)
    end
    local kind = KINDS[field[1]]
    local axes = space.from_angles(field.rotation or space.ZERO)
    local place = space.subtract(space.turn_back(axes, probe.place), field.center or space.ZERO)
    local velocity = space.turn_back(axes, space.add(probe.velocity, push))
    local effect = kind.effect(field, { place = place, velocity = velocity, dt = probe.dt, moment = probe.moment })
    effect = space.turn(axes, space.scale(effect, field.reach and falloff(field.reach, place) or 1))
    if kind.is_flow then
      flow = space.add(flow, effect)
    else
      push = space.add(push, effect)
    end
  end
  return push, flow
end

return fields
