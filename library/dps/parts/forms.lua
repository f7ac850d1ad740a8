-- What a part's particles are drawn as: sprites, rings, strips or meshes.

local amount = require("dps.parts.amount")
local assets = require("dps.parts.assets")
local shading = require("dps.parts.shading")
local space = require("dps.parts.space")
local k = dps.kernel

---@class parts.Form What a form asks of the part's shader.
---@field is_strip boolean? Its texture runs along it in y.
---@field shade parts.Shade? A colour for each place on it.
---@field shape? fun(moment: parts.Moment, s: table): any, any, any Moves its vertices.

---@alias parts.Turning "none"|"own"|"roll"|"motion"

local forms = {}

local FACINGS = { level = dps.POINT, camera = dps.BILLBOARD, upright = dps.AXIAL, motion = dps.AXIAL, free = dps.FREE }
--- Those of a sprite that takes no turn but its own about Z.
local ROLLING = { roll = dps.BILLBOARD, flat = dps.FLAT, vertical = dps.UPRIGHT }
local CORNERS = { { -0.5, -0.5 }, { 0.5, -0.5 }, { -0.5, 0.5 }, { 0.5, 0.5 } }
--- Of what neither changes nor is random.
local ANY_MOMENT = { age = 0, life = 1, share = 0 }

---@param given table
---@return string
local function facing_of(given)
  local facing = given.facing or (given.ring or given.mesh or given.ribbon) and "free" or "level"
  return (FACINGS[facing] or ROLLING[facing]) and facing or error(("there is no facing '%s'"):format(facing), 0)
end

--- What a part needs of its particles' orientation.
---@param part parts.Part
---@return parts.Turning
function forms.turning(part)
  local facing = facing_of(part.given)
  if facing == "motion" or ROLLING[facing] then
    return facing == "motion" and "motion" or "roll"
  end
  return #part.children == 0 and (facing == "level" or part.given.hidden) and "none" or "own"
end

---@param given table
---@param mesh integer
local function use_mesh(given, mesh)
  dps.Mesh(mesh)
  dps.Facing(FACINGS[facing_of(given)] or dps.BILLBOARD)
  dps.Unlit(not given.lit)
  dps.Faces(given.faces or dps.BOTH)
end

---@param corners table
---@return boolean
local function is_rectangle(corners)
  local a, b, c, d = table.unpack(corners)
  return a[2] == b[2] and c[2] == d[2] and a[1] == c[1] and b[1] == d[1] and a[1] ~= b[1] and a[2] ~= c[2]
end

---@param part parts.Part
---@param draws parts.Draws
---@return parts.Form
local function sprite(part, draws)
  local given = part.given
  local facing = facing_of(given)
  local colors = given.corners and given.corners.colors
  local corners = given.corners and given.corners[1] and given.corners or CORNERS
  -- A sprite that faces the camera shows all its own turn about Z, and none of its carrier's.
  local is_turned_wrongly = facing == "level" and #part.children > 0 and part.has.rotation
    or facing == "camera" and part.follows.rotation == "always"
  if
    is_rectangle(corners) and not (colors or given.lit or is_turned_wrongly or given.material and given.material.move)
  then
    local low, high = corners[1], corners[4]
    local width, height = high[1] - low[1], high[2] - low[2]
    dps.Sprite(facing == "level" and dps.BILLBOARD or FACINGS[facing] or ROLLING[facing])
    if corners ~= CORNERS then
      dps.ScaleOverLife({ { width, height, 1 } })
      dps.Pivot(-low[1] / width - 0.5, -low[2] / height - 0.5)
    end
    return {}
  end
  use_mesh(
    given,
    dps.NewMesh(function()
      dps.Begin(dps.TRIANGLE_STRIP)
      dps.Normal3f(0, 0, 1)
      for index, corner in ipairs(corners) do
        dps.Color4f(table.unpack(amount.color(colors and colors[index], draws).at(ANY_MOMENT)))
        dps.TexCoord2f(CORNERS[index][1] + 0.5, CORNERS[index][2] + 0.5)
        dps.Vertex3f(corner[1], corner[2], 0)
      end
      dps.End()
    end)
  )
  return {}
end

--- A colour that goes through three, as a number goes from 0 to 1.
---@param given table
---@param draws parts.Draws
---@return fun(moment: parts.Moment, t: any): any[]
local function band(given, draws)
  local first, middle, last =
    amount.color(given[1], draws), amount.color(given[2], draws), amount.color(given[3], draws)
  return function(moment, t)
    local early = amount.mix(first.at(moment), middle.at(moment), k.clamp(2 * t, 0, 1))
    return amount.mix(early, last.at(moment), k.clamp(2 * t - 1, 0, 1))
  end
end

---@param part parts.Part
---@param draws parts.Draws
---@return parts.Form
local function ring(part, draws)
  local given = part.given.ring
  amount.check_keys(given, "inner outer middle from to taper segments colors")
  local inner, outer = amount.list(given.inner, { 1, 0 }, draws), amount.list(given.outer, { 2, 0 }, draws)
  local numbers = amount.list({ given.middle or 0.5, given.from or 0, given.to or 360 }, space.ZERO, draws)
  local colors = band(given.colors or { "#ffffff00", "#ffffff", "#ffffff00" }, draws)
  local function vertex(moment, u, v)
    local middle, from, to = table.unpack(numbers.at(moment))
    local outward = middle * k.min(2 * v, 1) + (1 - middle) * k.max(2 * v - 1, 0)
    local radius, height = table.unpack(amount.mix(inner.at(moment), outer.at(moment), outward))
    local angle = k.mix(from, to, u) * (math.pi / 180)
    return { -k.sin(angle) * radius, k.cos(angle) * radius, height }
  end
  local function resting(u, v)
    local function half()
      return 0.5
    end
    return vertex({ age = 0, life = 1, share = 0, draw = half }, u, v)
  end
  local segments = given.segments or 16
  use_mesh(
    part.given,
    dps.NewMesh(function()
      for _, low in ipairs({ 0, 0.5 }) do
        dps.Begin(dps.TRIANGLE_STRIP)
        for index = 0, segments do
          local u = index / segments
          local round = space.subtract(resting(u + 1e-3, 0.5), resting(u - 1e-3, 0.5))
          local normal = space.cross(space.subtract(resting(u, 1), resting(u, 0)), round)
          dps.Normal3f(table.unpack(space.normalize(space.add(normal, { 0, 0, 1e-9 }))))
          for v = low, low + 0.5, 0.5 do
            dps.TexCoord2f(u, v)
            dps.Vertex3f(table.unpack(resting(u, v)))
          end
        end
        dps.End()
      end
    end)
  )
  local form = {}
  function form.shade(moment, x, y)
    local color = colors(moment, 1 - y)
    if given.taper then
      local _, from, to = table.unpack(numbers.at(moment))
      local start, finish = math.max(given.taper[1], 1e-6), math.max(given.taper[2], 1e-6)
      color[4] = color[4] * k.clamp(k.min(x / start, (1 - x) / finish) * k.abs(to - from), 0, 1)
    end
    return color
  end
  for _, own in ipairs({ inner, outer, numbers }) do
    if own.varies or own.is_random then
      function form.shape(moment, s)
        return table.unpack(space.subtract(vertex(moment, s.u, s.v), { s.position.x, s.position.y, s.position.z }))
      end
    end
  end
  return form
end

---@param part parts.Part
---@param draws parts.Draws
---@return parts.Form
local function strip(part, draws)
  local given = part.given.ribbon or part.given.track
  amount.check_keys(given, "smoothing colors " .. (part.given.ribbon and "edges" or "widths middle_colors"))
  local options = { smoothing = given.smoothing }
  if part.given.ribbon then
    local left, right = table.unpack(given.edges or { -0.5, 0.5 })
    options.across = facing_of(part.given) == "free" and dps.FREE or dps.AXIAL
    dps.Sizef(math.abs(right - left))
    dps.Pivot(left == right and 0 or -(left + right) / 2 / math.abs(right - left), 0)
  elseif given.widths then
    options.width = { given.widths[3], given.widths[2], given.widths[1] }
  end
  dps.Ribbon(options)
  local form = { is_strip = true }
  if given.colors or given.middle_colors then
    local ends = band(given.colors or {}, draws)
    local middle = given.middle_colors and band(given.middle_colors, draws) or ends
    function form.shade(moment, x, y)
      return amount.mix(middle(moment, x), ends(moment, x), k.abs(2 * y - 1))
    end
  end
  return form
end

--- Puts a part's whole look in the state.
---@param part parts.Part
function forms.set(part)
  local given = part.given
  if given.hidden then
    dps.Sizef(0)
    return
  end
  local draws = { count = 1 }
  local form = {}
  dps.Sizef(1)
  if given.mesh then
    use_mesh(given, type(given.mesh) == "string" and dps.LoadMesh(given.mesh) or given.mesh)
  else
    form = (given.ring and ring or (given.ribbon or given.track) and strip or sprite)(part, draws)
  end
  shading.set(part, form, draws)
  if given.trail then
    local texture = given.texture and assets.texture(given.texture)
    dps.Trail(
      given.trail.seconds,
      given.trail.width,
      { texture = texture, width = given.trail.widths or { 1 }, color = { "#ffffff" }, head = false }
    )
  end
  dps.Blend(given.blend ~= "opaque" and given.blend or dps.ALPHA)
  dps.DepthTest(given.depth_test ~= false)
  if given.depth_write or not form.is_strip then
    dps.DepthWrite(given.depth_write == true)
  end
  dps.Softness(given.softness or 0)
  if given.distort then
    dps.DistortByColor(given.distort)
  end
end

return forms
