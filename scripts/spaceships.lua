-- A squadron crosses a field of planets. Each ship is a particle that a MeshFunc draws and MeshRoll
-- points along its way. The planets are AVOID objects, so the ships steer round them.
-- It is scenery: its particles last for ever.

local scene = require("lib.scene")

dps.Pooled()
local rate = dps.Param("rate", 5.0, { min = 1, max = 40 })
local agility = dps.Param("agility", 45.0, { min = 0, max = 200 })
local exhaust = dps.Param("exhaust", { 0.3, 0.8, 1.8 })

local ships, stars = dps.GenParticleSystem(2)
local forces = dps.GenForceSet()
local space, sky = dps.GenObjectSet(2)
dps.Name(ships, "ships")
dps.Name(forces, "air")
dps.Name(space, "space")
dps.Name(stars, "stars")
dps.Name(sky, "sky")

-- One flat, lit facet and its mirror image. A mesh is built upright along +Y, facing +Z.
local function facets(a, b, c)
  local ux, uy, uz = b[1] - a[1], b[2] - a[2], b[3] - a[3]
  local vx, vy, vz = c[1] - a[1], c[2] - a[2], c[3] - a[3]
  for side = -1, 1, 2 do
    dps.Normal3f(side * (uy * vz - uz * vy), uz * vx - ux * vz, ux * vy - uy * vx)
    for _, corner in ipairs({ a, b, c }) do
      dps.Vertex3f(side * corner[1], corner[2], corner[3])
    end
  end
end

local hull = dps.NewMesh(function()
  local nose = { 0, 0, 1.9 }
  local back = { 0, 0.36, 0.1 }
  local belly = { 0, -0.2, 0.1 }
  local hip = { 0.34, 0, 0 }
  local tip = { 1.1, -0.16, -0.35 }
  dps.Begin(dps.TRIANGLES)
  facets(nose, back, hip)
  facets(nose, hip, belly)
  facets(back, belly, hip)
  dps.Color3f(1, 0.36, 0.2)
  facets({ 0.14, 0, 1.1 }, hip, tip)
  facets({ 0, 0.24, 0.7 }, back, { 0.22, 0.75, -0.25 })
  dps.End()
end)

local function ship(_, particle)
  dps.Color3f(0.92, 0.94, 1)
  dps.Rotatef(14 * math.sin(2 * dps.GetTime() + particle % 100), 0, 0, 1) -- a gentle rocking
  dps.DrawMesh(hull)
end

dps.NewForceSet(forces)
dps.NewTargetVelocity(11, 0, 0, 0.5) -- back on course
dps.NewSpeedLimit(10, 12)
dps.EndForceSet()

dps.NewObjectSet(space)
local planets = {}

local function planet(x, y, z, radius, r, g, b)
  planets[#planets + 1] = { center = { x, y, z }, radius = radius, color = { r, g, b } }
  dps.NewSphere(x, y, z, 0, radius, dps.COLLIDE, 0, 0.2, 0)
  -- What they avoid is wider than the planet, as a ship is wider than a point.
  dps.NewSphere(x, y, z, 0, radius + 0.9, dps.AVOID, agility, 0.5, 1.6)
end

planet(0, 0, 0, 3.6, 0.95, 0.6, 0.3)
planet(-12, 3, -3, 2.2, 0.3, 0.55, 0.95)
planet(11, -3, 2, 2, 0.55, 0.8, 0.6)
planet(13, 4.5, -5, 1.6, 0.75, 0.45, 0.85)
dps.NewPlane(50, 0, 0, 1, 0, 0, dps.KILL)

dps.Color3f(table.unpack(exhaust))
dps.Gloss(0.5)
dps.Trail(1.3, 0.45)
dps.Texture(dps.GLOW)
dps.MeshFunc(ship)
dps.MeshRoll(true)
local gate = dps.NewDisc(-36, 0, 0, 1, 0, 0, 0, 6, dps.SOURCE, rate, 11, 0)
dps.Name(gate, "gate")
dps.EndObjectSet()

dps.NewObjectSet(sky)
dps.LoadDefaults()
dps.Blend(dps.ADDITIVE)
dps.Color3f(1.2, 1.3, 1.6)
dps.BrightnessDev(0.5)
dps.Sizef(0.7, 0.3)
local source = dps.NewSphere(0, 0, 0, 150, 150, dps.SOURCE, 0, 0, 0)
dps.Name(source, "heavens")
dps.Burst(source, stars, 2500)
dps.EndObjectSet()

local k = dps.kernel

local clouds = dps.NewShader(function(s)
  local place = s.position
  local storm = k.noise(0.7 * place.x, 1.2 * place.y, 0.7 * place.z)
  local belt = k.noise(0.5, 2.2 * place.y + 0.5 * place.x + 0.7 * storm, 0.5)
  local fine = k.noise(1.5, 8 * place.y + 1.8 * place.x + 3 * storm, 0.5)
  local pale = k.clamp(0.9 * belt + 0.3 * fine, -0.5, 0.7)
  return s.r * (1 + 0.3 * pale), s.g + 0.35 * pale * s.r, s.b + 0.4 * pale * s.r, 1
end)

local air = dps.NewShader(function(s) -- brightest where it is seen edge on, and gone at its own edge
  local facing = k.dot(s.normal, s.view)
  local day = 0.1 + k.smoothstep(0.3, -0.6, s.normal.x)
  return s.r, s.g, s.b, 0.7 * day * k.smoothstep(0, 0.4, facing) ^ 2 * (1 - facing) ^ 3
end)

dps.Prewarm(6)
dps.LookAt(13, 8, 21, 1, 0, 0)
dps.ClearColor(0.015, 0.02, 0.05)
dps.Sun(1, -0.5, -0.45, 1.15, 1.08, 0.98)
dps.Ambient(0.13, 0.16, 0.27)
dps.Shadows(true)
dps.Antialias(4)
scene.film(0.5)

dps.On("draw", function()
  for _, world in ipairs(planets) do
    dps.PushMatrix()
    dps.Translatef(table.unpack(world.center))
    dps.Color3f(table.unpack(world.color))
    dps.Shader(clouds)
    dps.Blend(dps.ALPHA)
    dps.SolidSphere(world.radius)
    dps.Shader(air)
    dps.Blend(dps.ADDITIVE)
    dps.SolidSphere(1.07 * world.radius)
    dps.PopMatrix()
  end
  dps.DrawParticleSystem(stars)
end)

dps.Play(ships, forces, space)
