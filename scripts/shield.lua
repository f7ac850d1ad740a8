-- A shield that ripples where it is hit. Its shader knows the surface: it glows where the surface is
-- seen edge on, where it meets a solid, and in a ring round each place in a list of hits.

local scene = require("lib.scene")

dps.Pooled()
local color = dps.Param("color", { 0.2, 0.62, 1 })
local rate = dps.Param("rate", 3.0, { min = 0, max = 10 })

local RADIUS = 2.3
local HITS = 6
local k = dps.kernel

local bolts, sparks = dps.GenParticleSystem(2)
local gravity = dps.GenForceSet()
local battle, templates = dps.GenObjectSet(2)
dps.Name(bolts, "bolts")
dps.Name(sparks, "sparks")
dps.Name(gravity, "gravity")
dps.Name(battle, "battle")
dps.Name(templates, "templates")

-- The dome is half of a cut-up icosahedron, with a cell round each corner. u is 1 at a cell's edge.
local function cell_part(center, first, second)
  local shade = k.noise(9 * center.x, 9 * center.y, 9 * center.z)
  for index, point in ipairs({ center, first, second }) do
    dps.TexCoord2f(index == 1 and 0 or 1, shade)
    dps.Normal3f(point.x, point.y, point.z)
    dps.Vertex3f(RADIUS * point.x, RADIUS * point.y, RADIUS * point.z)
  end
end

local function cells(a, b, c, cuts)
  local ab = k.normalize(a + b)
  local bc = k.normalize(b + c)
  local ca = k.normalize(c + a)
  if cuts > 0 then
    for _, part in ipairs({ { a, ab, ca }, { b, bc, ab }, { c, ca, bc }, { ab, bc, ca } }) do
      cells(part[1], part[2], part[3], cuts - 1)
    end
  elseif a.y + b.y + c.y > -0.3 then
    local middle = k.normalize(a + b + c)
    for _, part in ipairs({ { a, ab }, { a, ca }, { b, ab }, { b, bc }, { c, bc }, { c, ca } }) do
      cell_part(part[1], part[2], middle)
    end
  end
end

local dome = dps.NewMesh(function()
  local function corner(step)
    local angle = step * math.pi / 5
    return k.normalize(k.vec(2 * math.cos(angle), step % 2 == 0 and 1 or -1, 2 * math.sin(angle)))
  end
  dps.Begin(dps.TRIANGLES)
  for step = 0, 9 do
    cells(corner(step), corner(step + 1), corner(step + 2), 3)
    if step % 2 == 0 then
      cells(k.vec(0, 1, 0), corner(step), corner(step + 2), 3)
    end
  end
  dps.End()
end)

-- Returns how much the rings light a place, and how much the hits themselves do.
local function ripples(s, u)
  local rings = 0
  local flashes = 0
  for index = 1, HITS do
    local distance = k.length(s.position - u.places[index])
    local age = s.time - u.times[index].x
    rings = rings + k.exp(-((distance - 2.6 * age) / 0.16) ^ 2 - 2.6 * age)
    flashes = flashes + k.exp(-3.5 * distance - 4 * age)
  end
  return rings, flashes
end

local function no_hits()
  local hits = { places = {}, times = {} }
  for index = 1, HITS do
    hits.places[index] = { 0, 0, 0 }
    hits.times[index] = { -9, 0, 0 }
  end
  return hits
end

local function swell(s, u)
  local rings, flashes = ripples(s, u)
  return k.normalize(s.position) * (0.09 * rings - 0.25 * flashes)
end

local field = dps.NewShader(function(s, u)
  local rings, flashes = ripples(s, u)
  local rim = (1 - k.dot(s.normal, s.view)) ^ 3
  local contact = k.exp(-9 * s.depth_gap)
  local edge = k.smoothstep(0.84, 0.97, s.u) + 0.3 * s.u ^ 3
  local shimmer = k.smoothstep(0.5, 1, k.sin(1.3 * s.time + 9 * s.v))
  local light = 0.008 + 0.012 * shimmer + 0.9 * rim + 1.6 * contact + edge * (0.035 + 0.6 * rim + 3.5 * rings)
  light = light + 0.25 * rings + flashes * (2 + 9 * edge)
  local white = k.min(flashes + 0.15 * rings, 1)
  return 4 * k.mix(s.r, 1, white), 4 * k.mix(s.g, 1, white), 4 * s.b, light / 4
end, no_hits(), { vertex = swell })

dps.NewForceSet(gravity)
dps.NewGravity(0, -9.8, 0)
dps.NewDamping(1)
dps.EndForceSet()

dps.NewObjectSet(templates)
dps.Blend(dps.ADDITIVE)
dps.Sprite(dps.STREAK, 0.03)
dps.Sizef(0.03, 0.01)
dps.Lifetimef(0.8, 0.3)
dps.ColorOverLife({ { 9, 7, 3 }, { 5, 2.4, 0.4 }, { 1.5, 0.4, 0, 0 } })
local spray = dps.NewDisc(0, 0.05, 0, 0, 1, 0, 0, 0, dps.SOURCE, 0, 4.5, 1.8)
dps.Set(spray, { spread = 80 })
dps.Name(spray, "spray")

dps.Sprite(dps.BILLBOARD)
dps.Texture(dps.STAR)
dps.Sizef(1.5, 0.2)
dps.Rotationf(0, 90)
dps.Lifetimef(0.22)
dps.SizeOverLife({ 1, 0.3 })
dps.Light(0.25, 5)
local flash = dps.NewDisc(0, 0.15, 0, 0, 1, 0, 0, 0, dps.SOURCE, 0, 0, 0)
dps.Name(flash, "flash")
dps.EndObjectSet()

dps.NewObjectSet(battle)
dps.NewSphere(0, 0, 0, 0, RADIUS, dps.COLLIDE, 0.1, 0.3, 0)
dps.NewPlane(0, 0, 0, 0, 1, 0, dps.COLLIDE, 0.3, 0.3, 0)

-- Bolts come from a band of the sky, and head for the middle.
dps.LoadDefaults()
dps.Blend(dps.ADDITIVE)
dps.Sprite(dps.STREAK, 0.08)
dps.Color3f(8, 4.6, 1)
dps.Sizef(0.11)
dps.Lifetimef(2)
dps.BirthKernel(function(p)
  p.velocity = k.normalize(p.origin + k.vec(k.normal(), k.normal() + 2, k.normal()) * 0.4 - p.position) * 13
end)
dps.Emitter(spray, sparks, { on = "impact", count = 70 })
dps.AddEmitter(flash, sparks, { on = "impact" })
dps.CollideFunc(function(bolt)
  local hits = dps.Instance().hits
  local x, y, z = dps.GetContact()
  table.insert(hits.places, 1, { x, y, z })
  table.insert(hits.times, 1, { dps.GetTime(), 0, 0 })
  table.remove(hits.places)
  table.remove(hits.times)
  dps.Remove(bolt)
end)
local sky = dps.NewCube(-11, 2.5, 3, 11, 7, 6, dps.SOURCE, rate, 0, 0)
dps.Set(sky, { system = bolts })
dps.Name(sky, "sky")
dps.EndObjectSet()

dps.LoadDefaults()

local function flat()
  return 0
end

local land = scene.land(120, flat, function()
  return 0.42, 0.41, 0.42
end)

local rocks = dps.NewMesh(function()
  dps.Color3f(0.45, 0.44, 0.46)
  scene.rubble(40, 2.2, 3, 0.5, flat)
  scene.rubble(30, 4, 12, 0.6, flat)
end)

local grain = scene.grain(1, 0.14)
local figure = dps.LoadMesh("assets/figure.gltf")
local glow = dps.NewLight(0, 1.6, 1, color[1], color[2], color[3], 6)
dps.Set(glow, { intensity = 1.3 })

dps.Prewarm(2)
dps.LookAt(0, 2.3, 6.6, 0, 1.25, 0)
dps.ClearColor(0.03, 0.04, 0.075)
dps.Fog(0.03, 0.04, 0.075, 0.06)
dps.Sun(1, -0.8, 0.3, 0.4, 0.42, 0.55)
dps.Ambient(0.12, 0.13, 0.2)
dps.Shadows(true)
dps.Antialias(4)
scene.film(0.5)

dps.On("start", function()
  dps.Instance().hits = no_hits()
end)

dps.On("draw", function()
  dps.DrawMesh(figure)
  dps.Shader(grain)
  dps.DrawMesh(land)
  dps.DrawMesh(rocks)

  dps.Set(field, dps.Instance().hits)
  dps.Shader(field)
  dps.Blend(dps.ADDITIVE)
  dps.Color3f(table.unpack(color))
  dps.DrawMesh(dome)
end)

dps.Play(bolts, nil, battle)
dps.Play(sparks, gravity, battle)
