-- A particle's place, turn, scale and colour at a moment.

local amount = require("dps.parts.amount")
local space = require("dps.parts.space")
local k = dps.kernel

---@class parts.Frame
---@field origin parts.Vector
---@field axes parts.Axes
---@field extent parts.Vector

local pose = {}

---@type parts.Frame
pose.NOWHERE = { origin = space.ZERO, axes = space.UNTURNED, extent = space.ONE }

---@param part parts.Part
---@param draw fun(n: integer): any
---@param birth parts.Birth?
---@return parts.Moment
function pose.moment(part, age, draw, birth)
  local moment = { age = age, draw = draw, birth = birth or { index = 0, time = 0 } }
  moment.life = k.max(part.life.at(moment), 1e-6)
  moment.share = age / moment.life
  return moment
end

--- Where its own motion has taken it, in its parent's frame.
---@param part parts.Part
---@param moment parts.Moment
---@return parts.Vector
function pose.course(part, moment)
  local point, axes, velocity = part.spawn(moment)
  point = space.add(point, space.scale(velocity, moment.age))
  return space.add(point, space.turn(axes, part.position.at(moment)))
end

---@param frame parts.Frame
---@param point parts.Vector
---@return parts.Vector
function pose.place(frame, point)
  return space.add(frame.origin, space.turn(frame.axes, space.multiply(frame.extent, point)))
end

--- Its turn in its parent's frame.
---@param part parts.Part
---@param moment parts.Moment
---@return parts.Axes
function pose.turn(part, moment)
  local _, spawned = part.spawn(moment)
  if part.given.angle then
    return space.compose(spawned, space.about(space.normalize(part.axis.at(moment)), part.angle.at(moment)))
  end
  return space.compose(spawned, space.from_angles(part.rotation.at(moment)))
end

---@param part parts.Part
---@param moment parts.Moment
---@param frame parts.Frame
---@return parts.Vector
function pose.angles(part, moment, frame)
  local given = part.given
  if frame.axes == space.UNTURNED and not given.angle and not (given.spawn and given.spawn.turn) then
    return part.rotation.at(moment)
  end
  return space.to_angles(space.compose(frame.axes, pose.turn(part, moment)))
end

--- Each of its axes is stretched as the frame stretches that direction.
---@param part parts.Part
---@param moment parts.Moment
---@param frame parts.Frame
---@return parts.Vector
function pose.scale(part, moment, frame)
  local own = space.scale(part.scale.at(moment), part.size.at(moment))
  if frame.extent == space.ONE then
    return own
  end
  local stretch = space.each(function(axis, extent)
    local length = space.length(space.multiply(frame.extent, axis))
    return k.select(k.lt(extent, 0), -length, length)
  end, pose.turn(part, moment), frame.extent)
  return space.multiply(own, stretch)
end

---@param fade number|table|nil Seconds, or a table of those with an `ease`.
---@return number? seconds
---@return any ease
local function read_fade(fade)
  if type(fade) == "table" then
    return math.max(fade[1], 1e-6), fade.ease
  end
  return fade and math.max(fade, 1e-6)
end

--- Its colour, with its fades and before any tint.
---@param part parts.Part
---@param moment parts.Moment
---@return any[]
function pose.color(part, moment)
  local color = part.color.at(moment)
  local rise, rising = read_fade(part.given.fade_in)
  if rise then
    color[4] = color[4] * k.clamp(amount.ease(rising, moment.age / rise), 0, 1)
  end
  local fall, falling = read_fade(part.given.fade_out)
  if fall then
    color[4] = color[4] * k.clamp(1 - amount.ease(falling, (moment.age - moment.life) / fall + 1), 0, 1)
  end
  if part.is_whole then
    color[4] = k.select(k.gt(color[4], 0), 1, 0)
  end
  return color
end

return pose
