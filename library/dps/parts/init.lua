-- Plays an effect that is written as a tree of parts. docs/parts.md lists what a part may have.

local forms = require("dps.parts.forms")
local framing = require("dps.parts.framing")
local kernels = require("dps.parts.kernels")
local tree = require("dps.parts.part")

local parts = {}

local ATTACHMENTS = { position = "position", rotation = "orientation", scale = "scale" }
--- A part's own `layer` outweighs its place in the tree.
local LAYERS_IN_A_TREE = 1000

---@class parts.Built
---@field system integer
---@field forces integer?
---@field source integer
---@field sources integer? The set that has its source, if no parent carries that.
---@field layer integer

--- Gives each part a system and a layer, in the tree's order. A new layer keeps that order wherever
--- the host would sort by blend, and keeps a distortion from what comes after it.
---@param list parts.Part[]
---@param built table<parts.Part, parts.Built>
---@param order parts.Part[]
---@param last table The layer so far, and the last part that is seen.
local function lay_out(list, built, order, last)
  for _, part in ipairs(list) do
    local given = part.given
    if not given.hidden then
      if last.given and (last.given.blend ~= given.blend or last.given.distort) then
        last.layer = last.layer + 1
      end
      last.given = given
    end
    built[part] = { system = dps.GenParticleSystem(), layer = last.layer + (given.layer or 0) * LAYERS_IN_A_TREE }
    order[#order + 1] = part
    lay_out(part.children, built, order, last)
  end
end

---@param part parts.Part
---@return table
local function emitter_options(part)
  local attach = {}
  for aspect, name in pairs(ATTACHMENTS) do
    if part.follows[aspect] == "always" then
      attach[#attach + 1] = name
    end
  end
  local on = part.given.on
  return { attach = attach[1] and attach, die = part.goes_with_parent, on = on, count = on and part.given.count }
end

--- A part with no parent starts at the end of the first tick, as a child does at its parent's birth.
---@param part parts.Part
---@return table
local function series_of(part)
  local given = part.given
  local start = part.parent and 0 or 1 / 60
  local delay = type(given.delay) == "table" and given.delay or { given.delay or 0, given.delay or 0 }
  local count = given.count or 1
  return {
    count = count < math.huge and count or nil,
    delay = { start + delay[1], start + delay[2] },
    gap = given.gap or 1 / 60,
  }
end

---@param part parts.Part
---@param built table<parts.Part, parts.Built>
---@param sources integer
local function build(part, built, sources)
  local own = built[part]
  dps.LoadDefaults()
  dps.Layer(own.layer)
  forms.set(part)
  own.forces = kernels.set(part, forms.turning(part))
  for _, child in ipairs(part.children) do
    dps.AddEmitter(built[child].source, built[child].system, emitter_options(child))
  end
  own.sources = not part.parent and dps.GenObjectSet() or nil
  dps.NewObjectSet(own.sources or sources)
  own.source = dps.NewSphere(0, 0, 0, 0, 0, dps.SOURCE, 0, 0, 0)
  dps.EndObjectSet()
  if part.given.per_distance then
    dps.Set(own.source, { per_distance = part.given.per_distance })
  elseif not part.given.on then
    dps.Set(own.source, { series = series_of(part) })
  end
  if part.given.name then
    dps.Name(own.system, part.given.name)
  end
end

--- Plays some parts, and sets a camera that sees them. If they end, it sets the `Duration`.
---@param list table[]
function parts.play(list)
  local roots, built, order = {}, {}, {}
  local span = 0
  for index, given in ipairs(list) do
    roots[index] = tree.read(given)
    span = math.max(span, tree.span(roots[index], math.huge))
  end
  lay_out(roots, built, order, { layer = 0 })
  local carried = dps.GenObjectSet()
  dps.PushState()
  for index = #order, 1, -1 do
    tree.naming(order[index].given, build, order[index], built, carried)
  end
  dps.PopState()
  for _, part in ipairs(order) do
    dps.Play(built[part].system, built[part].forces, built[part].sources)
  end
  dps.DrawOrder(dps.AS_CALLED)
  framing(order)
  if span < math.huge then
    dps.Duration(span + 2 / 60)
  end
end

return parts
