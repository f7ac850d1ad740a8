-- A part as its table describes it, with what follows from its place in the tree.

local amount = require("dps.parts.amount")
local fields = require("dps.parts.fields")
local space = require("dps.parts.space")
local spawn = require("dps.parts.spawn")

---@alias parts.Link "never"|"birth"|"always"

---@class parts.Part
---@field given table What the script wrote.
---@field parent parts.Part?
---@field children parts.Part[]
---@field life parts.Amount
---@field longest number No particle lives longer than this.
---@field is_mortal boolean The end of its life removes a particle.
---@field goes_with_parent boolean
---@field spawn parts.Spawn
---@field position parts.Amount
---@field rotation parts.Amount
---@field axis parts.Amount
---@field angle parts.Amount
---@field scale parts.Amount
---@field size parts.Amount
---@field color parts.Amount
---@field core parts.Amount The colour in the middle of a ring or a track, which its children take too.
---@field is_whole boolean Its alpha is 1 or 0, so a shader's is the share of a pixel that it covers.
---@field chance parts.Amount
---@field reads_birth boolean
---@field flies boolean It has a motion of its own.
---@field fields table[] Those that act in its parent's frame.
---@field world_fields table[]
---@field follows table<string, parts.Link> By "position", "rotation" and "scale".
---@field has table<string, boolean> Which of those differ from the effect's own, all told.
---@field changes table<string, boolean> Which of those change as it ages, all told.

local KEYS = "name children count delay gap per_distance chance on age life ends follow spawn position rotation axis angle scale size "
  .. "fields bounds stretch trail hdr red_is_alpha color tint fade_in fade_out hidden facing corners ring ribbon track mesh faces blend layer depth_test "
  .. "depth_write lit softness distort glow texture mask warp overlay rim cutoff edge material"

--- The most emitters that a particle can carry.
local MOST_CHILDREN = 16

---@param value number|table A number, a draw, or keys.
---@return number
local function greatest(value)
  if type(value) == "table" and value.keys then
    return math.max(table.unpack(space.each(greatest, value.keys)))
  end
  return type(value) == "table" and value[2] or value
end

--- The latest age of its parent at which a part gives a birth.
---@param given table
---@return number
local function last_birth(given)
  local count = (given.on or given.per_distance) and math.huge or given.count or 1
  return math.max(0, greatest(given.delay or 0) + (count > 1 and (count - 1) * greatest(given.gap or 1 / 60) or 0))
end

--- Those that one particle cannot carry go to hidden parts, which stand for it.
---@param list table[]
---@return table[]
local function grouped(list)
  if #list <= MOST_CHILDREN then
    return list
  end
  local groups = {}
  for first = 1, #list, MOST_CHILDREN do
    local children = table.move(list, first, first + MOST_CHILDREN - 1, 1, {})
    groups[#groups + 1] = { hidden = true, ends = { "parent" }, tint = "always", children = children }
  end
  return grouped(groups)
end

--- What never changes in the parent need only be taken at birth, and what it lacks not at all.
---@param part parts.Part
local function link(part)
  local given, parent = part.given, part.parent
  local follow = type(given.follow) == "table" and given.follow or {}
  amount.check_keys(follow, "position rotation scale")
  for _, aspect in ipairs({ "position", "rotation", "scale" }) do
    local how = follow[aspect] or type(given.follow) == "string" and given.follow or "always"
    if how ~= "never" and how ~= "birth" and how ~= "always" then
      error("a part follows 'always', 'never' or at 'birth'", 0)
    elseif not parent then
      how = aspect == "position" and "birth" or "never"
    elseif not parent.has[aspect] then
      how = "never"
    elseif how == "always" and (not parent.changes[aspect] or part.follows.position == "never") then
      how = "birth"
    end
    part.follows[aspect] = how
  end
  local follows = part.follows
  part.changes.rotation = part.rotation.varies or part.angle.varies or follows.rotation == "always"
  part.changes.scale = part.scale.varies or part.size.varies or follows.scale == "always"
  part.changes.position = part.flies
    or given.fields ~= nil
    or follows.position == "always"
    or (follows.rotation == "always" or follows.scale == "always") and (given.position or given.spawn) ~= nil
  part.has.position = true
  part.has.rotation = (given.rotation or given.angle or given.spawn and given.spawn.turn) or follows.rotation ~= "never"
  part.has.scale = (given.scale or given.size) ~= nil or follows.scale ~= "never"
end

---@param given table
---@param cause "life"|"parent"|"children"
---@return boolean
local function ends_with(given, cause)
  for _, own in ipairs(given.ends or { "life" }) do
    if own == cause then
      return true
    elseif own ~= "life" and own ~= "parent" and own ~= "children" then
      error("a particle ends with its 'life', its 'parent' or its 'children'", 0)
    end
  end
  return false
end

---@param given table
---@param parent parts.Part?
---@return parts.Part
local function describe(given, parent)
  amount.check_keys(given, KEYS)
  local draws = { count = 0 }
  local part = { given = given, parent = parent, children = {}, follows = {}, has = {}, changes = {} }
  part.life = amount.number(given.life or 1, draws)
  part.is_mortal = ends_with(given, "life")
  part.goes_with_parent = ends_with(given, "parent") and parent ~= nil
  part.longest = part.is_mortal and greatest(given.life or 1) or math.huge
  part.spawn = spawn(given.spawn, draws)
  part.position = amount.list(given.position, space.ZERO, draws)
  part.rotation = amount.list(given.rotation, space.ZERO, draws)
  part.axis = amount.list(given.axis, { 0, 1, 0 }, draws)
  part.angle = amount.number(given.angle or 0, draws)
  part.scale = amount.list(given.scale, space.ONE, draws)
  part.size = amount.number(given.size or 1, draws)
  part.color = amount.color(given.color, draws)
  local colors = given.ring and given.ring.colors or given.track and (given.track.middle_colors or given.track.colors)
  part.is_whole = given.blend == "opaque" and not (given.cutoff or given.material)
  part.core = amount.color(colors and colors[2], draws)
  part.flies = part.position.varies or given.spawn ~= nil and given.spawn.speed ~= nil
  part.fields, part.world_fields = fields.sort(given.fields, draws)
  part.chance = amount.number(given.chance or 1, draws)
  part.reads_birth = draws.reads_birth or false
  link(part)
  return part
end

local tree = {}

--- Calls a function, and names the part in any error.
---@param given table
---@param fn function
---@return any
function tree.naming(given, fn, ...)
  local is_done, result = pcall(fn, ...)
  if not is_done then
    error(("in the part '%s': %s"):format(given.name or "?", result), 0)
  end
  return result
end

--- Reads a part and all those below it.
---@param given table
---@param parent parts.Part?
---@return parts.Part
function tree.read(given, parent)
  local part = tree.naming(given, describe, given, parent)
  local needed = 0
  for index, child in ipairs(grouped(given.children or {})) do
    part.children[index] = tree.read(child, part)
    needed = math.max(needed, last_birth(child) + part.children[index].longest + 1 / 60)
  end
  -- One that is not seen has no use once its children have gone.
  if given.hidden or ends_with(given, "children") then
    part.longest = math.min(part.longest, needed)
  end
  return part
end

--- The latest time, after its parent's birth, at which a part or one below it has a particle.
---@param part parts.Part
---@param parent_life number
---@return number
function tree.span(part, parent_life)
  local life = math.min(part.longest, part.goes_with_parent and parent_life or math.huge)
  local last = life
  for _, child in ipairs(part.children) do
    last = math.max(last, tree.span(child, life))
  end
  return math.min(last_birth(part.given), parent_life) + last
end

return tree
