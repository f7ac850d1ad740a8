-- A camera that sees a tree of parts, from the courses of a few of their particles.

local pose = require("dps.parts.pose")
local space = require("dps.parts.space")

--- The particles that are tried, of each part and in all.
local SAMPLES, MOST_SAMPLES = 16, 160
--- The share of the samples on each side that may lie outside the picture.
local STRAYS = 0.04

--- Spreads numbers evenly from 0 to 1, with no use of the script's random ones.
---@param sample integer
---@param salt integer
---@return fun(n: integer): number
local function even_draws(sample, salt)
  return function(n)
    return sample * math.sqrt(2 + (7 * n + 13 * salt) ^ 2) * math.pi % 1
  end
end

--- The frame of one particle at some time in its life. Of its fields, only those that slow it count.
---@param part parts.Part
---@param sample integer
---@param salt integer
---@param above parts.Frame
---@return parts.Frame
local function frame_of(part, sample, salt, above)
  local follows = part.follows
  local frame = {
    origin = follows.position ~= "never" and above.origin or space.ZERO,
    axes = follows.rotation ~= "never" and above.axes or space.UNTURNED,
    extent = follows.scale ~= "never" and above.extent or space.ONE,
  }
  local draw = even_draws(sample, salt)
  local life = math.min(pose.moment(part, 0, draw).life, part.longest, 3)
  local moment = pose.moment(part, draw(0) * life, draw, { index = sample, time = 0 })
  local extent = pose.scale(part, moment, frame)
  for _, field in ipairs(part.fields) do
    local rate = field.given.rate
    if type(rate) == "number" and rate > 0 then
      moment.age = math.min(moment.age, 1 / rate)
    end
  end
  return {
    origin = pose.place(frame, pose.course(part, moment)),
    axes = space.compose(frame.axes, pose.turn(part, moment)),
    extent = extent,
  }
end

--- For each axis, where the samples begin and end.
---@param order parts.Part[]
---@return number[][]
local function reaches_of(order)
  local reaches = { { -0.5, 0.5 }, { -0.5, 0.5 }, { -0.5, 0.5 } }
  for sample = 1, math.min(SAMPLES, MOST_SAMPLES // (#order + 1) + 1) do
    local frames = {}
    for salt, part in ipairs(order) do
      local frame = frame_of(part, sample, salt, frames[part.parent] or pose.NOWHERE)
      local half = (part.given.ring or part.given.mesh) and 1.5 or 0.5
      local radius = half * math.sqrt(math.abs(frame.extent[1] * frame.extent[2]))
      for axis, list in ipairs(reaches) do
        if not part.given.hidden and math.abs(frame.origin[axis]) + radius < 1e7 then
          list[#list + 1] = frame.origin[axis] - radius
          list[#list + 1] = frame.origin[axis] + radius
        end
      end
      frames[part] = frame
    end
  end
  return reaches
end

---@param order parts.Part[] Each after its parent.
return function(order)
  local reaches = reaches_of(order)
  local center, halves = {}, {}
  for axis, list in ipairs(reaches) do
    table.sort(list)
    local strays = math.floor(#list * STRAYS)
    local low, high = list[1 + strays], list[#list - strays]
    center[axis], halves[axis] = (low + high) / 2, (high - low) / 2
  end
  local distance = math.max(2.2 * space.length(halves), 0.5)
  local eye = space.add(center, space.scale(space.normalize({ 0.5, 0.35, 0.8 }), distance))
  dps.LookAt(eye[1], eye[2], eye[3], center[1], center[2], center[3])
  dps.Perspective(45, distance / 100, distance * 100)
end
