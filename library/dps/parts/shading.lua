-- The shader of a part whose pixels are more than its colour times its texture.

local amount = require("dps.parts.amount")
local assets = require("dps.parts.assets")
local pose = require("dps.parts.pose")
local space = require("dps.parts.space")
local k = dps.kernel

---@alias parts.Picture fun(moment: parts.Moment, x: any, y: any, shift: any[]?): any[]
---@alias parts.Shade fun(moment: parts.Moment, x: any, y: any): any[]

local shading = {}

--- A shader has few random numbers, so the rest are later digits of those.
---@param n integer
local function draw(n)
  return k.seeded(1000 + n % 2) * (1 + 37 * (n // 2 % 50)) % 1
end

---@param part parts.Part
---@return parts.Moment
function shading.moment(part, s)
  local moment = pose.moment(part, s.age, draw)
  if part.is_mortal and part.life.is_random then
    moment.share = s.life
  end
  return moment
end

--- The column and the row of a flipbook's cell.
---@param cells table
---@param first any
local function cell(cells, first, age)
  local columns = cells.columns or 1
  local count = columns * (cells.rows or 1)
  local number = k.floor(first) + k.floor(age * (cells.fps or 0) + 1e-3) + 0.5
  if cells.after == "mirror" then
    number = count - k.abs(number % (2 * count) - count)
  else
    number = cells.after == "repeat" and number % count or k.min(number, count - 0.5)
  end
  return { k.floor(number % columns), k.floor(number / columns) }
end

--- From a place on the particle to one in its texture, both from the top left.
---@param given table
---@param draws parts.Draws
---@return fun(moment: parts.Moment, x: any, y: any): any[]
local function mapping(given, draws)
  local corner = amount.list(given.corner, { 0, 0 }, draws)
  local size = amount.list(given.size, { 1, 1 }, draws)
  local first = amount.number(given.cells and given.cells.first or 0, draws)
  return function(moment, x, y)
    local place = { x, y }
    if given.cells then
      amount.check_keys(given.cells, "columns rows fps first after")
      place = space.add(place, cell(given.cells, first.at(moment), moment.age))
    end
    return space.add(corner.at(moment), space.multiply(place, size.at(moment)))
  end
end

---@param given string|table
---@param draws parts.Draws
---@param more string? Keys that it may have for its use.
---@return parts.Picture
local function picture(given, draws, more)
  given = type(given) == "table" and given or { given }
  amount.check_keys(given, "wrap filter corner size cells " .. (more or ""))
  local texture = assets.texture(given)
  local map = mapping(given, draws)
  return function(moment, x, y, shift)
    local place = space.add(map(moment, x, y), shift or { 0, 0 })
    if given.wrap == "mirror" then
      place = { 1 - k.abs(place[1] % 2 - 1), 1 - k.abs(place[2] % 2 - 1) }
    end
    return { k.sample(texture, place[1], 1 - place[2]) }
  end
end

--- A texture with its `warp` and its `mask`, which `holder` may have.
---@param given string|table|nil
---@param holder table
---@param draws parts.Draws
---@param more string?
---@return parts.Shade
local function layer(given, holder, draws, more)
  local main = given and picture(given, draws, more)
  local warp = holder.warp and picture(holder.warp, draws, "strength")
  local mask = holder.mask and picture(holder.mask, draws)
  return function(moment, x, y)
    local shift
    if warp then
      local bend, strength = warp(moment, x, y), holder.warp.strength or 0.01
      shift = { (2 * bend[1] - 1) * strength, (1 - 2 * bend[2]) * strength }
    end
    local color = main and main(moment, x, y, shift) or { 1, 1, 1, 1 }
    if mask then
      local cover = mask(moment, x, y, shift)
      color[4] = color[4] * cover[1] * cover[4]
    end
    return color
  end
end

--- Changes the red, green and blue of a colour by another.
---@param color any[]
---@param other any[]
local function blend(color, other, how, weight)
  for index = 1, 3 do
    local own, weighted = color[index], space.times(other[index], weight)
    if how == dps.ADDITIVE or how == dps.SUBTRACT then
      color[index] = how == dps.ADDITIVE and own + weighted or own - weighted
    else
      color[index] = how == dps.MULTIPLY and own * weighted or k.mix(own, other[index], weight)
    end
  end
end

--- What a material's functions are given.
---@param part parts.Part
---@param draws parts.Draws
---@return fun(s: table, moment: parts.Moment, x: any, y: any): table, table
local function material_inputs(part, draws)
  local map = mapping(type(part.given.texture) == "table" and part.given.texture or {}, draws)
  local values = {}
  for name, value in pairs(part.given.material) do
    if value == dps.SQUARE then
      values[name] = assets.texture(nil)
    elseif type(value) == "string" or type(value) == "table" and type(value[1]) == "string" then
      values[name] = assets.texture(value)
    elseif type(value) ~= "function" then
      local is_list = type(value) == "table" and value[1]
      values[name] = is_list and amount.list(value, value, draws) or amount.number(value, draws)
    end
  end
  return function(s, moment, x, y)
    local inputs = {}
    for name, value in pairs(values) do
      inputs[name] = type(value) == "table" and value.at(moment) or value
    end
    local own = { share = moment.share }
    own.x, own.y = table.unpack(map(moment, x, y))
    local function look_up(_, name)
      return name == "scale" and pose.scale(part, moment, pose.NOWHERE) or s[name]
    end
    return setmetatable(own, { __index = look_up }), inputs
  end
end

---@param part parts.Part
---@param draws parts.Draws
---@return fun(color: any[], s: table, moment: parts.Moment)
local function finish(part, draws)
  local given = part.given
  local rim, edge = given.rim, given.edge
  local facing = rim and amount.color(rim.facing or "#000000", draws)
  local grazing = rim and amount.color(rim.grazing, draws)
  local cutoff = amount.number(given.cutoff or 0, draws)
  local edge_color = edge and amount.color(edge.color, draws)
  return function(color, s, moment)
    if rim then
      amount.check_keys(rim, "facing grazing power blend")
      local share = k.clamp(-k.dot(s.normal, s.forward), 1e-6, 1) ^ (rim.power or 1)
      local light = amount.mix(grazing.at(moment), facing.at(moment), share)
      blend(color, light, rim.blend or dps.ADDITIVE, 1)
      color[4] = color[4] * light[4]
    end
    for index = 1, 3 do
      color[index] = k.clamp(space.times(color[index], given.glow or 1), 0, given.hdr and 60000 or 1)
    end
    if given.red_is_alpha then
      color[4] = color[1]
    end
    local above = color[4] - cutoff.at(moment)
    if edge then
      amount.check_keys(edge, "width color")
      blend(color, edge_color.at(moment), dps.ALPHA, k.select(k.le(above, edge.width), 1, 0))
    end
    if given.blend == "opaque" then
      color[4] = k.select(k.gt(above, 0), part.is_whole and s.a or 1, 0)
    elseif given.cutoff then
      color[4] = k.select(k.gt(above, 0), color[4], 0)
    end
  end
end

---@param given table
---@return boolean
local function is_plain(given)
  local texture = type(given.texture) == "table" and given.texture or {}
  local is_mapped = texture.corner or texture.size or texture.cells or texture.wrap == "mirror"
  local is_layered = given.mask or given.warp or given.overlay or given.material or given.red_is_alpha
  return not (is_mapped or is_layered or given.rim or given.cutoff or given.glow or given.blend == "opaque")
end

--- Puts a part's texture and shader in the state.
---@param part parts.Part
---@param form parts.Form
---@param draws parts.Draws
function shading.set(part, form, draws)
  local given = part.given
  if is_plain(given) and not (form.is_strip and given.texture or form.shade or form.shape) then
    dps.Texture(assets.texture(given.texture))
    return
  end
  dps.Texture(assets.texture(nil))
  local base = layer(given.texture, given, draws)
  local overlay = given.overlay and layer(given.overlay, given.overlay, draws, "blend mask warp")
  local inputs = given.material and material_inputs(part, draws)
  local finished = finish(part, draws)
  local function place(s)
    if form.is_strip then
      return 1 - s.v, 1 - s.u
    end
    return s.u, 1 - s.v
  end
  local options = { shape = form.shape and function(s)
    return form.shape(shading.moment(part, s), s)
  end }
  if inputs and given.material.move and not form.shape then
    function options.vertex(s)
      return given.material.move(inputs(s, shading.moment(part, s), place(s)))
    end
  end
  local function shade(s)
    local moment = shading.moment(part, s)
    local x, y = place(s)
    local color = space.multiply({ s.r, s.g, s.b, s.a }, form.shade and form.shade(moment, x, y) or amount.WHITE)
    if inputs then
      local surface, values = inputs(s, moment, x, y)
      surface.r, surface.g, surface.b, surface.a = table.unpack(color)
      color = { given.material[1](surface, values) }
    else
      color = space.multiply(color, base(moment, x, y))
    end
    if overlay then
      local over = overlay(moment, x, y)
      blend(color, over, given.overlay.blend, over[4])
    end
    finished(color, s, moment)
    return table.unpack(color)
  end
  dps.Shader(dps.NewShader(shade, {}, options))
end

return shading
