-- Amounts: the numbers of a part, which may be random and may change as a particle ages.

local space = require("dps.parts.space")
local k = dps.kernel
local plus, times = space.plus, space.times

---@class parts.Moment One particle at one time.
---@field age any In seconds.
---@field life any In seconds.
---@field share any Its age over its life.
---@field draw fun(n: integer): any Its n-th random number.
---@field birth parts.Birth

---@class parts.Birth
---@field index any Which one it is, from 0.
---@field time any Its parent's age then.

---@class parts.Amount
---@field at fun(moment: parts.Moment): any A number, or a list of them.
---@field varies boolean It changes with age.
---@field bends boolean It does not do so at one rate.
---@field is_random boolean

---@class parts.Draws Hands out the numbers of a part's random draws.
---@field count integer
---@field reads_birth boolean? Some amount goes by the time of birth.

local amount = {}

local function bounce(t)
  local rest = 1 - t
  local arcs = { { 0, 0, 1 / 2.75 }, { 1.5, 0.75, 2 / 2.75 }, { 2.25, 0.9375, 2.5 / 2.75 }, { 2.625, 0.984375, 2 } }
  for _, arc in ipairs(arcs) do
    local middle, height, limit = table.unpack(arc)
    if rest < limit then
      return 1 - height - (2.75 * rest - middle) ^ 2
    end
  end
end

---@type table<string, fun(t: number): number>
local EASES_IN = {
  bounce = bounce,
  back = function(t)
    return t * t * (2.70158 * t - 1.70158)
  end,
}
for power, name in ipairs({ "quad", "cubic", "quart", "quint" }) do
  EASES_IN[name] = function(t)
    return t ^ (power + 1)
  end
end

---@param name string
---@return fun(t: number): number
local function named_ease(name)
  local way, family = name:match("^(.*)_(%a+)$")
  local inward = EASES_IN[family]
  local function outward(t)
    return 1 - inward(1 - t)
  end
  local function both(t)
    return t < 0.5 and inward(2 * t) / 2 or 0.5 + outward(2 * t - 1) / 2
  end
  local ways = { ["in"] = inward, out = outward, in_out = both }
  return inward and ways[way] or error(("there is no ease '%s'"):format(name), 0)
end

--- Eases a share of the way.
---@param ease string|number[]|nil A name, or the slopes at the start and at the end.
---@return any
function amount.ease(ease, share)
  local t = k.clamp(share, 0, 1)
  if type(ease) == "string" then
    return k.curve(named_ease(ease), t)
  elseif ease then
    local first, last = ease[1], ease[2]
    return t * (first + t * (3 - 2 * first - last + t * (first + last - 2)))
  end
  return t
end

--- Raises an error if a table has a key that is not among some words.
---@param fields table
---@param known string
function amount.check_keys(fields, known)
  for key in pairs(fields) do
    if type(key) == "string" and not (" " .. known .. " "):find(" " .. key .. " ", 1, true) then
      error(("there is no field '%s'; expected one of: %s"):format(key, known), 0)
    end
  end
end

---@param at function
---@param within parts.Amount[] Those that it is made of.
---@return parts.Amount
local function made_of(at, within)
  local result = { at = at, varies = false, bends = false, is_random = false }
  for _, own in ipairs(within) do
    result.varies = result.varies or own.varies
    result.bends = result.bends or own.bends
    result.is_random = result.is_random or own.is_random
  end
  return result
end

---@param value number|number[]
---@param draws parts.Draws
---@return parts.Amount
local function drawn(value, draws)
  if type(value) == "number" then
    return made_of(function()
      return value
    end, {})
  end
  if type(value) ~= "table" or type(value[1]) ~= "number" or type(value[2]) ~= "number" or #value > 2 then
    error("expected a number or {least, greatest}", 0)
  end
  draws.count = draws.count + 1
  local n = draws.count
  local result = made_of(function(moment)
    return plus(value[1], times(value[2] - value[1], moment.draw(n)))
  end, {})
  result.is_random = true
  return result
end

--- What a time outside the keys stands for, as a share of their span.
local function beyond(rule, t)
  if rule == "repeat" then
    return t % 1
  end
  return rule == "mirror" and 1 - t % 1 or t
end

---@param value table
---@return fun(moment: parts.Moment): any
local function keyed(value)
  local first, last = value.keys[1][1], value.keys[#value.keys][1]
  local span = math.max(last - first, 1e-9)
  local keys = space.each(function(key)
    return { (key[1] - first) / span, key[2] }
  end, value.keys)
  return function(moment)
    local time = value.by == "birth" and moment.birth.time or value.by == "age" and moment.age or moment.share
    local t = (time - first) / span
    if value.before or value.after then
      t = k.select(k.lt(t, 0), beyond(value.before, t), k.select(k.gt(t, 1), beyond(value.after, t), t))
    end
    return k.curve(keys, t)
  end
end

--- An amount of one number.
---@param value number|table
---@param draws parts.Draws
---@return parts.Amount
function amount.number(value, draws)
  if type(value) ~= "table" or value[1] then
    return drawn(value, draws)
  end
  amount.check_keys(value, "start velocity acceleration from to ease keys by before after offset times")
  local result
  if value.keys then
    local curve = keyed(value)
    local factor, offset = drawn(value.times or 1, draws), drawn(value.offset or 0, draws)
    result = made_of(function(moment)
      return plus(times(curve(moment), factor.at(moment)), offset.at(moment))
    end, { factor, offset })
    result.bends = value.by ~= "birth"
    result.is_random = result.is_random or value.by == "birth"
    draws.reads_birth = draws.reads_birth or value.by == "birth"
  elseif value.to then
    local from, to = drawn(value.from, draws), drawn(value.to, draws)
    result = made_of(function(moment)
      local start = from.at(moment)
      return plus(start, times(to.at(moment) - start, amount.ease(value.ease, moment.share)))
    end, { from, to })
    result.bends = result.is_random or value.from ~= value.to
  else
    local start = drawn(value.start or 0, draws)
    local velocity = drawn(value.velocity or 0, draws)
    local acceleration = drawn(value.acceleration or 0, draws)
    result = made_of(function(moment)
      local mean = plus(velocity.at(moment), times(acceleration.at(moment), moment.age / 2))
      return plus(start.at(moment), times(mean, moment.age))
    end, { start, velocity, acceleration })
    result.bends = (value.acceleration or 0) ~= 0
    result.varies = (value.velocity or 0) ~= 0
  end
  result.varies = result.varies or result.bends
  return result
end

--- A list as it is, or the numbers of a colour such as "#ff8000".
---@param value string|table
---@return table
local function listed(value)
  if type(value) == "table" then
    return value
  elseif type(value) ~= "string" or not (value:match("^#%x+$") and (#value == 7 or #value == 9)) then
    error("expected a list, or a colour such as '#ff8000'", 0)
  end
  local channels = {}
  for digits in (value .. "ff"):sub(2, 9):gmatch("..") do
    channels[#channels + 1] = tonumber(digits, 16) / 255
  end
  return channels
end

local SHARED = { ease = true, by = true, before = true, after = true }

--- One channel of a list of amounts, or of an amount whose fields are lists.
local function channel_of(value, index)
  if value[1] then
    return value[index]
  end
  local own = {}
  for key, field in pairs(value) do
    if key == "keys" then
      own.keys = space.each(function(pair)
        return { pair[1], listed(pair[2])[index] }
      end, field)
    else
      own[key] = SHARED[key] and field or listed(field)[index]
    end
  end
  return own
end

--- An amount of several numbers.
---@param value string|table|nil
---@param defaults number[]
---@param draws parts.Draws
---@return parts.Amount
function amount.list(value, defaults, draws)
  local channels = {}
  for index, default in ipairs(defaults) do
    channels[index] = amount.number(value and channel_of(listed(value), index) or default, draws)
  end
  return made_of(function(moment)
    return space.each(function(channel)
      return channel.at(moment)
    end, channels)
  end, channels)
end

amount.WHITE = { 1, 1, 1, 1 }

---@param a any[]
---@param b any[]
---@return any[]
function amount.mix(a, b, t)
  return space.each(function(from, to)
    return rawequal(from, to) and from or k.mix(from, to, t)
  end, a, b)
end

---@param value string|table|nil A list of four, or a table with `hsv`, `between` or `product`.
---@param draws parts.Draws
---@return parts.Amount
function amount.color(value, draws)
  local pair = type(value) == "table" and (value.between or value.product)
  if pair then
    local a, b = amount.color(pair[1], draws), amount.color(pair[2], draws)
    local share = drawn(value.between and { 0, 1 } or 0, draws)
    return made_of(function(moment)
      return (value.between and amount.mix or space.multiply)(a.at(moment), b.at(moment), share.at(moment))
    end, { a, b, share })
  end
  local hsv = type(value) == "table" and value.hsv
  local channels = amount.list(hsv or value, amount.WHITE, draws)
  return made_of(function(moment)
    local color = channels.at(moment)
    if channels.varies then
      color = space.each(function(channel)
        return k.clamp(channel, 0, 1)
      end, color)
    end
    if hsv then
      local hue, saturation, brightness = k.min(color[1], 1), color[2], color[3]
      for index, shift in ipairs({ 0, 4, 2 }) do
        local pure = k.clamp(k.abs((6 * hue + shift) % 6 - 3) - 1, 0, 1)
        color[index] = brightness * k.mix(1, pure, saturation)
      end
    end
    return color
  end, { channels })
end

return amount
