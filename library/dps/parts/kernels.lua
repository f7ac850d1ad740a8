-- The kernels that give a part's particles their pose, at birth and in each step.
--
-- What a particle follows always is the engine's to add, as it is attached to its carrier. What it
-- takes at birth is kept in attributes.

local amount = require("dps.parts.amount")
local fields = require("dps.parts.fields")
local pose = require("dps.parts.pose")
local space = require("dps.parts.space")
local k = dps.kernel

--- A particle is still seen at the very end of its life, so it lives this much longer.
local GRACE = 0.0005

--- The lifetime of one that has none, as curves need one.
local FOREVER = 1e9

local POSITION, VELOCITY = { "x", "y", "z" }, { "vx", "vy", "vz" }
local ANGLES, SCALE, COLOR = { "rx", "ry", "rotation" }, { "sx", "sy", "sz" }, { "r", "g", "b", "a" }

---@param name string
---@return string[]
local function vector_names(name)
  return { name .. "_x", name .. "_y", name .. "_z" }
end

local ORIGIN, UP, FRONT, EXTENT = table.unpack(space.each(vector_names, { "origin", "up", "front", "extent" }))
--- How far fields have taken it from its course, and how fast, in each frame in which they act.
local STRAY, DRIFT = vector_names("stray"), vector_names("drift")
local FALL, FALLING = vector_names("fall"), vector_names("falling")
local TINT = { "tint_r", "tint_g", "tint_b", "tint_a" }
local PARENT_TIME = { "parent_age", "parent_life" }

---@param names string[]
---@return any[]
local function read(p, names)
  return space.each(function(name)
    return p[name]
  end, names)
end

---@param names string[]
---@param values any[]
local function write(p, names, values)
  for index, name in ipairs(names) do
    p[name] = values[index]
  end
end

---@param part parts.Part
---@return boolean
local function is_attached(part)
  local follows = part.follows
  return follows.position == "always" or follows.rotation == "always" or follows.scale == "always"
end

--- The parent's frame as it was at birth. Of that, `links` says what to take.
---@param part parts.Part
---@param links table<parts.Link, boolean>
---@param source fun(names: string[]): parts.Vector
---@return parts.Frame
local function frame_of(part, links, source)
  local frame = { origin = space.ZERO, axes = space.UNTURNED, extent = space.ONE }
  -- The engine remembers where an attached particle was born.
  if links[part.follows.position] and (links.always or not is_attached(part)) then
    frame.origin = source(ORIGIN)
  end
  if links[part.follows.rotation] then
    local up, front = source(UP), source(FRONT)
    frame.axes = { space.cross(up, front), up, front }
  end
  if links[part.follows.scale] then
    frame.extent = source(EXTENT)
  end
  return frame
end

local TAKEN, WHOLE = { birth = true }, { birth = true, always = true }

--- One step under the fields that act in the parent's frame.
---@param part parts.Part
---@param moment parts.Moment
---@param course parts.Vector
---@return parts.Vector
local function stray(part, p, dt, moment, course)
  local drift = read(p, DRIFT)
  local ahead = space.add(read(p, STRAY), space.scale(drift, dt))
  local before = pose.course(part, pose.moment(part, moment.age - dt, k.seeded, moment.birth))
  local velocity = space.add(drift, space.scale(space.subtract(course, before), 1 / dt))
  local probe = { place = space.add(course, ahead), velocity = velocity, dt = dt, moment = moment }
  local push, flow = fields.act(part.fields, probe)
  local strayed = space.add(ahead, space.scale(space.add(push, flow), dt))
  write(p, DRIFT, space.add(drift, push))
  write(p, STRAY, strayed)
  return strayed
end

--- One step under the fields that act in the effect's frame.
---@param part parts.Part
---@param moment parts.Moment
---@param whole parts.Frame
---@param point parts.Vector
---@return parts.Vector # In the parent's frame.
local function fall(part, p, dt, moment, whole, point)
  local fallen, falling = read(p, FALL), read(p, FALLING)
  local place = space.add(pose.place(whole, point), fallen)
  local push = fields.act(part.world_fields, { place = place, velocity = falling, dt = dt, moment = moment })
  falling = space.add(falling, push)
  fallen = space.add(fallen, space.scale(falling, dt))
  write(p, FALLING, falling)
  write(p, FALL, fallen)
  return space.each(function(distance, extent)
    return extent == 1 and distance or k.select(k.gt(k.abs(extent), 1e-6), distance / extent, 0)
  end, space.turn_back(whole.axes, fallen), whole.extent)
end

---@param bounds table
---@param place parts.Vector
---@return any
local function is_lost(bounds, place)
  amount.check_keys(bounds, "center radius half normal inverted")
  local offset = space.subtract(place, bounds.center or space.ZERO)
  local beyond
  if bounds.half then
    beyond = k.max(table.unpack(space.subtract(
      space.each(function(x)
        return k.abs(x)
      end, offset),
      bounds.half
    )))
  else
    beyond = bounds.normal and space.dot(offset, bounds.normal) or space.length(offset) - bounds.radius
  end
  return bounds.inverted and k.le(beyond, 0) or k.gt(beyond, 0)
end

--- What a particle's colour is multiplied by, from its parent.
---@param part parts.Part
---@param source fun(names: string[]): any[]
---@return any[]
local function tint_of(part, source, age)
  local parent = part.parent
  if not (parent and part.given.tint) then
    return amount.WHITE
  elseif part.given.tint == "birth" then
    return source(TINT)
  end
  local born, life = table.unpack(source(PARENT_TIME))
  local now = k.min(born + age, life)
  local moment = { age = now, life = life, share = now / life, draw = k.seeded, birth = { time = 0 } }
  local above = parent.parent and parent.given.tint and source(TINT) or amount.WHITE
  return space.multiply(above, space.multiply(pose.color(parent, moment), parent.core.at(moment)))
end

--- What a particle has from its parent at birth, by the attributes that can keep it.
---@param part parts.Part
---@return fun(names: string[]): any[]
local function inheritance(part, p)
  local function vector(name)
    return read(p.parent[name], POSITION)
  end
  return function(names)
    if names == ORIGIN then
      return read(part.parent and p.parent or p, POSITION)
    elseif names == TINT and part.given.tint == "birth" then
      return space.multiply(
        read(p.parent, COLOR),
        part.parent.core.at(pose.moment(part.parent, p.parent.age, k.seeded))
      )
    elseif names == TINT then
      return read(p.parent, TINT)
    elseif names == PARENT_TIME then
      return { p.parent.age, p.parent.lifetime - GRACE }
    end
    return vector(names == UP and "up" or names == FRONT and "front" or "extent")
  end
end

---@class parts.Plan What of a pose must be worked out again in each step.
---@field place boolean
---@field turn boolean
---@field scale boolean
---@field color boolean
---@field kept string[][] The attributes that this needs.

---@param part parts.Part
---@param turning parts.Turning
---@return parts.Plan
local function plan_for(part, turning)
  local given, follows = part.given, part.follows
  local has_fields = #part.fields + #part.world_fields > 0
  local turns = part.rotation.varies or part.angle.varies
  local plan = {
    place = part.position.bends or has_fields or given.bounds ~= nil,
    turn = (turning == "own" or turning == "roll") and turns,
    scale = part.scale.varies or part.size.varies or turns and follows.scale == "birth" or given.stretch ~= nil,
    color = part.color.varies or (given.fade_in or given.fade_out) ~= nil or given.tint == "always",
    kept = {},
  }
  local function keep(names)
    table.insert(plan.kept, names)
    return names
  end
  if plan.place or plan.turn or plan.scale then
    frame_of(part, (#part.world_fields > 0 or given.bounds) and WHOLE or TAKEN, function(names)
      keep(names)
      return space.ZERO
    end)
  end
  if part.parent and given.tint then
    keep(TINT)
    if given.tint == "always" then
      keep(PARENT_TIME)
    end
  end
  return plan
end

--- Writes a particle's orientation, as its look wants it.
---@param part parts.Part
---@param turning parts.Turning
---@param moment parts.Moment
---@param frame parts.Frame
local function orient(part, turning, moment, frame, p)
  if turning == "motion" then
    write(p, ANGLES, space.to_angles(space.heading(read(p, VELOCITY))))
  elseif turning == "roll" then
    p.rotation = part.rotation.at(moment)[3]
  elseif turning == "own" and part.has.rotation then
    write(p, ANGLES, pose.angles(part, moment, frame))
  end
end

---@param part parts.Part
---@param moment parts.Moment
---@param frame parts.Frame
local function resize(part, moment, frame, p)
  local scale = pose.scale(part, moment, frame)
  if part.given.stretch then
    scale[2] = scale[2] + part.given.stretch * space.length(read(p, VELOCITY)) * scale[1]
  end
  write(p, SCALE, scale)
end

local kernels = {}

---@param part parts.Part
---@param turning parts.Turning
---@param plan parts.Plan
local function be_born(part, turning, plan, p)
  local source = inheritance(part, p)
  local frame = frame_of(part, TAKEN, source)
  local age = part.given.age or 0
  local birth = { index = p.index, time = part.reads_birth and (part.parent and p.parent.age or p.time) }
  local moment = pose.moment(part, age, k.seeded, birth)
  for _, names in ipairs(plan.kept) do
    local is_used = names ~= TINT or part.given.tint == "birth" or part.parent.given.tint
    write(p, names, is_used and source(names) or amount.WHITE)
  end
  if part.given.spawn and part.given.spawn.order then
    p.user = p.index
  end
  if part.reads_birth then
    p.born = birth.time
  end
  if part.is_mortal and part.life.is_random then
    p.lifetime = k.min(moment.life, part.longest) + GRACE
  end
  local course = pose.course(part, moment)
  local strayed = age > 0 and #part.fields > 0 and stray(part, p, age, moment, course) or space.ZERO
  write(p, POSITION, pose.place(frame, space.add(course, strayed)))
  if part.flies then
    -- Over a whole second less is lost in rounding, but only a straight course allows that.
    local span = part.position.bends and 1 / 60 or 1
    local travel = space.subtract(pose.course(part, pose.moment(part, age + span, k.seeded, birth)), course)
    write(p, VELOCITY, space.turn(frame.axes, space.multiply(frame.extent, space.scale(travel, 1 / span))))
  end
  if part.given.chance then
    p.dead = k.ge(k.random(), part.chance.at(moment))
  end
  orient(part, turning, moment, frame, p)
  if part.has.scale or plan.scale then
    resize(part, moment, frame, p)
  end
  write(p, COLOR, space.multiply(pose.color(part, moment), tint_of(part, source, age)))
end

---@param part parts.Part
---@param turning parts.Turning
---@param plan parts.Plan
local function step(part, turning, plan, p, dt)
  local function source(names)
    return read(p, names)
  end
  local moment = pose.moment(part, p.age + dt, k.seeded, { index = p.user, time = part.reads_birth and p.born })
  local frame = (plan.place or plan.turn or plan.scale) and frame_of(part, TAKEN, source)
  if plan.place then
    local point = pose.course(part, moment)
    if #part.fields > 0 then
      point = space.add(point, stray(part, p, dt, moment, point))
    end
    if #part.world_fields > 0 then
      point = space.add(point, fall(part, p, dt, moment, frame_of(part, WHOLE, source), point))
    end
    if part.given.bounds then
      p.dead = is_lost(part.given.bounds, pose.place(frame_of(part, WHOLE, source), point))
    end
    local velocity = space.scale(space.subtract(pose.place(frame, point), read(p, POSITION)), 1 / k.max(dt, 1e-9))
    write(p, VELOCITY, velocity)
  end
  if plan.turn or plan.place and turning == "motion" then
    orient(part, turning, moment, frame, p)
  end
  if plan.scale then
    resize(part, moment, frame, p)
  end
  if plan.color then
    write(p, COLOR, space.multiply(pose.color(part, moment), tint_of(part, source, moment.age)))
  end
end

--- Puts a part's birth kernel, lifetime and attributes in the state.
---@param part parts.Part
---@param turning parts.Turning What its look needs of its orientation.
---@return integer? forces The set that steps it, if it needs one.
function kernels.set(part, turning)
  local plan = plan_for(part, turning)
  local attributes = table.move(plan.kept, 1, #plan.kept, 1, {})
  if #part.fields > 0 then
    table.move({ STRAY, DRIFT }, 1, 2, #attributes + 1, attributes)
  end
  if #part.world_fields > 0 then
    table.move({ FALL, FALLING }, 1, 2, #attributes + 1, attributes)
  end
  if part.reads_birth then
    table.insert(attributes, { "born" })
  end
  for _, names in ipairs(attributes) do
    for _, name in ipairs(names) do
      dps.Attribute(name, 0)
    end
  end
  dps.Agef(part.given.age or 0)
  dps.Lifetimef(math.min(part.longest, FOREVER) + GRACE)
  dps.BirthKernel(function(p)
    be_born(part, turning, plan, p)
  end)
  if not (plan.place or plan.turn or plan.scale or plan.color) then
    return nil
  end
  local forces = dps.GenForceSet()
  dps.NewForceSet(forces)
  dps.NewKernel(function(p, dt)
    step(part, turning, plan, p, dt)
  end)
  dps.EndForceSet()
  return forces
end

return kernels
