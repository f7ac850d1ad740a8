-- Where a part's particles start, within their parent's frame.

local amount = require("dps.parts.amount")
local space = require("dps.parts.space")
local k = dps.kernel

---@alias parts.Spawn fun(moment: parts.Moment): parts.Vector, parts.Axes, parts.Vector? Its place, turn and velocity.

local X, Y, Z = table.unpack(space.UNTURNED)

--- Picks one of some evenly spaced `places`, from 0. With none, it picks any share of the whole.
---@param shape table
---@param draws parts.Draws
---@return fun(moment: parts.Moment): any
local function picker(shape, draws)
  local places = shape.places or 1
  local random = amount.number({ 0, places }, draws)
  return function(moment)
    if not shape.order then
      return shape.places and k.floor(random.at(moment)) or random.at(moment)
    end
    local place = (moment.birth.index + 0.5) % places - 0.5
    return shape.order == "backward" and places - 1 - place or place
  end
end

---@type table<string, fun(shape: table, draws: parts.Draws): parts.Spawn>
local SHAPES = {}

function SHAPES.box(shape, draws)
  amount.check_keys(shape, "within turn speed")
  local within = amount.list(shape.within, space.ZERO, draws)
  return function(moment)
    return within.at(moment), space.UNTURNED, Y
  end
end

function SHAPES.sphere(shape, draws)
  amount.check_keys(shape, "radius pitch yaw even turn speed")
  local tilt = shape.pitch or 0
  if shape.even then
    tilt = { math.cos(math.rad(tilt[1])), math.cos(math.rad(tilt[2])) }
  end
  local numbers = amount.list({ shape.radius or 0, tilt, shape.yaw or 0 }, space.ZERO, draws)
  return function(moment)
    local radius, pitch, yaw = table.unpack(numbers.at(moment))
    if shape.even then
      pitch = k.atan(k.sqrt(k.max(1 - pitch * pitch, 0)), pitch) * (180 / math.pi)
    end
    local axes = space.from_angles({ pitch, yaw, 0 })
    return space.scale(axes[2], radius), axes, axes[2]
  end
end

function SHAPES.circle(shape, draws)
  amount.check_keys(shape, "axis radius from to jitter places order turn speed")
  local planes = { x = { X, Z }, y = { Y, X }, z = { Z, Y } }
  local axis, spoke = table.unpack(planes[shape.axis or "z"] or error("an axis is 'x', 'y' or 'z'", 0))
  local given = { shape.radius or 0, shape.from or 0, shape.to or 360, shape.jitter or 0 }
  local numbers = amount.list(given, { 0, 0, 0, 0 }, draws)
  local pick = picker(shape, draws)
  return function(moment)
    local radius, from, to, jitter = table.unpack(numbers.at(moment))
    local axes = space.about(axis, k.mix(from, to, pick(moment) / (shape.places or 1)) + jitter)
    local outward = space.turn(axes, spoke)
    return space.scale(outward, radius), axes, outward
  end
end

function SHAPES.cone(shape, draws)
  amount.check_keys(shape, "radius angle inner yaw turn speed")
  local numbers = amount.list({ { (shape.inner or 0) ^ 2, 1 }, shape.yaw or { 0, 360 } }, { 0, 0 }, draws)
  return function(moment)
    local area, yaw = table.unpack(numbers.at(moment))
    local share = k.sqrt(area)
    local axes = space.from_angles({ share * (shape.angle or 0), yaw, 0 })
    local outward = space.scale(space.about(Y, yaw)[3], share)
    local heading = { axes[2][1] * share, axes[2][2], axes[2][3] * share }
    return space.scale(outward, shape.radius or 0), axes, heading
  end
end

function SHAPES.line(shape, draws)
  amount.check_keys(shape, "from to jitter places order turn speed")
  local from, to = amount.list(shape.from, space.ZERO, draws), amount.list(shape.to, space.ZERO, draws)
  local jitter = amount.number(shape.jitter or 0, draws)
  local pick = picker(shape, draws)
  return function(moment)
    local start = from.at(moment)
    local way = space.subtract(to.at(moment), start)
    local heading = space.heading(way)
    local along = heading[2]
    local distance = space.length(way) * pick(moment) / math.max((shape.places or 1) - 1, 1) + jitter.at(moment)
    return space.add(start, space.scale(along, distance)), { along, space.scale(heading[1], -1), heading[3] }, along
  end
end

---@param shape table?
---@param draws parts.Draws
---@return parts.Spawn
return function(shape, draws)
  shape = shape or { "box" }
  local make = SHAPES[shape[1]] or error("a spawn starts with 'box', 'sphere', 'circle', 'cone' or 'line'", 0)
  local place = make(shape, draws)
  local speed = amount.number(shape.speed or 0, draws)
  return function(moment)
    local point, axes, heading = place(moment)
    return point, shape.turn and axes or space.UNTURNED, space.scale(heading, speed.at(moment))
  end
end
