-- A smoking rocket. It is one particle with a mesh. Two sources are moved to its nozzle and aimed
-- backward with Set, and travel there during the iteration, so the smoke has no gaps.
-- It is scenery: the rocket flies until it is removed.

local scene = require("lib.scene")

dps.Pooled()
local smoke_rate = dps.Param("smoke", 240, { min = 0, max = 1000 })
local pace = dps.Param("pace", 0.75, { min = 0.1, max = 2 })

local k = dps.kernel

local rocket, exhaust = dps.GenParticleSystem(2)
local air = dps.GenForceSet()
local nozzle = dps.GenObjectSet()
dps.Name(exhaust, "exhaust")
dps.Name(air, "air")
dps.Name(rocket, "rocket")
dps.Name(nozzle, "nozzle")

-- A figure of eight.
local function course(time)
  local t = pace * time
  return 10 * math.sin(t), 3.8 * math.sin(2 * t), 3 * math.cos(t)
end

dps.NewForceSet(air)
dps.NewWind(0, 0.25, 0, 2.5)
dps.NewTurbulence(1.1, 1.5)
dps.EndForceSet()

local x0, y0, z0 = course(0)

dps.NewObjectSet(nozzle)
dps.Texture(dps.CLOUD)
dps.Lit(1)
dps.CastShadow(0.45)
dps.Rotationf(0, 180)
dps.Spinf(0, 30)
dps.Sizef(0.75, 0.18)
dps.SizeOverLife(function(t)
  return 0.45 + 2.2 * t ^ 0.6
end)

dps.Lifetimef(3.8, 0.5)
dps.ColorOverLife({ { 0, { 2, 1.4, 0.7, 0 } }, { 0.03, "#ffffff" }, { 1, "#ffffff00", "out_sine" } })
dps.BirthKernel(function(p) -- the exhaust gulps, which makes billows
  p.velocity = p.velocity + k.curl(7 * p.time, 0, 0) * 0.55
end)
local smoke = dps.NewDisc(x0, y0, z0, -1, 0, 0, 0, 0.1, dps.SOURCE, smoke_rate, 2, 0.5)
dps.Name(smoke, "smoke")

dps.LoadDefaults()
dps.Blend(dps.ADDITIVE)
dps.Texture(dps.SMOKE)
dps.Rotationf(0, 180)
dps.Sizef(0.75, 0.15)
dps.SizeOverLife({ 1, 0.3 })
dps.Lifetimef(0.16, 0.04)
dps.ColorOverLife({ { 3, 2.8, 2 }, { 3, 2, 0.4 }, { 2, 0.8, 0, 0 } })
local fire = dps.NewDisc(x0, y0, z0, -1, 0, 0, 0, 0.08, dps.SOURCE, 400, 4, 1)
dps.Name(fire, "fire")
dps.EndObjectSet()

dps.Set(smoke, { spread = 50 })

dps.LoadDefaults()
dps.Mesh(dps.NewMesh(function()
  local function ellipsoid(z, width, height, length)
    dps.PushMatrix()
    dps.Translatef(0, 0, z)
    dps.Scalef(width, height, length)
    dps.SolidSphere(1)
    dps.PopMatrix()
  end
  dps.Color3f(0.95, 0.95, 0.92)
  ellipsoid(1.15, 0.36, 0.36, 1.2)
  dps.Color3f(0.2, 0.6, 0.9)
  ellipsoid(1.45, 0.375, 0.15, 0.15)
  dps.Color3f(0.9, 0.18, 0.14)
  ellipsoid(0.35, 0.7, 0.05, 0.35)
  ellipsoid(0.35, 0.05, 0.7, 0.35)
  dps.Translatef(0, 0, 1.95)
  dps.SolidCone(0.28, 0.65)
end))
dps.MeshRoll(true)
dps.Gloss(0.7)
dps.Sizef(1)
dps.Position3f(x0, y0, z0)

dps.NewParticleSystem(rocket)
local craft = dps.NewParticle()
dps.EndParticleSystem()

local glow = dps.NewLight(x0, y0, z0, 7, 3.8, 1.2, 5)

dps.LoadDefaults()
local land = scene.land(300, scene.plain, function(x, _, z)
  local lush = 0.5 + 0.5 * k.noise(x / 11, 6.5, z / 11)
  return k.mix(0.62, 0.34, lush), k.mix(0.6, 0.5, lush), k.mix(0.36, 0.28, lush)
end)
local grain = scene.grain(3, 0.1)

dps.Prewarm(4)
dps.LookAt(0, 1.5, 20, 0, -0.6, 0)
dps.ClearColor(0.33, 0.5, 0.78)
dps.Fog(0.33, 0.5, 0.78, 0.007)
dps.Sun(0.6, -1, -0.7, 1.25, 1.16, 1)
dps.Ambient(0.38, 0.45, 0.62)
dps.Shadows(true)
dps.Antialias(4)
scene.film(0.3)

dps.On("update", function(dt)
  local x, y, z = course(dps.GetTime())
  local px, py, pz = dps.GetPosition(craft)
  dps.Set(craft, { velocity = { (x - px) / dt, (y - py) / dt, (z - pz) / dt } })
  for _, source in ipairs({ smoke, fire }) do
    dps.Set(source, { center = { x, y, z }, normal = { px - x, py - y, pz - z } })
  end
  dps.MoveTo(glow, px, py, pz + 0.4)
  dps.IterateParticles(rocket)
  dps.IterateParticles(exhaust, air, nozzle)
end)

dps.On("draw", function()
  dps.DrawParticleSystem(rocket)
  dps.DrawParticleSystem(exhaust)
  dps.Shader(grain)
  dps.Translatef(0, -7.5, 0)
  dps.DrawMesh(land)
end)
