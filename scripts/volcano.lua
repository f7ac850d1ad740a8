-- A volcano. Lava leaves a cone source, bounces down a mountain of spheres and dies on a plane
-- below. Now and then an explosion force throws the fountain wide.

local scene = require("lib.scene")

dps.Pooled()
local rate = dps.Param("rate", 420, { min = 0, max = 6000 })
local interval = dps.Param("interval", 2.5, { min = 0.5, max = 10 })
local bounce = dps.Param("bounce", 0.3, { min = 0, max = 0.9 })

local lava, smoke = dps.GenParticleSystem(2)
local forces, breeze = dps.GenForceSet(2)
local mountain, chimney = dps.GenObjectSet(2)
dps.Name(lava, "lava")
dps.Name(smoke, "smoke")
dps.Name(forces, "air")
dps.Name(breeze, "breeze")
dps.Name(mountain, "mountain")
dps.Name(chimney, "chimney")

dps.NewForceSet(forces)
dps.NewGravity(0, -9.8, 0)
dps.EndForceSet()

dps.NewForceSet(breeze)
dps.NewWind(2.2, 2.4, -0.6, 0.5)
dps.NewTurbulence(1.2, 3)
dps.EndForceSet()

local boulders = {}

dps.NewObjectSet(mountain)
-- Rings of boulders, wider toward the foot. Each is a sphere to the lava, and a rough stone to the eye.
for ring = 0, 4 do
  local reach = 1.1 + 1.05 * ring + 0.14 * ring * ring
  local count = 6 + 2 * ring
  for i = 1, count do
    local angle = (i + 0.5 * ring) / count * 2 * math.pi
    local radius = 0.8 + 0.3 * ring + 0.2 * math.random()
    local x = reach * math.cos(angle)
    local y = 6.6 - 1.45 * ring
    local z = reach * math.sin(angle)
    dps.NewSphere(x, y, z, 0, radius, dps.COLLIDE, 0.05, bounce, 0)
    boulders[#boulders + 1] = { x, y, z, 0.96 * radius }
  end
end

dps.NewPlane(0, -1.5, 0, 0, 1, 0, dps.KILL)

dps.Blend(dps.ADDITIVE)
dps.Sprite(dps.STREAK, 0.035)
dps.Color3f(1, 1, 1)
dps.BrightnessDev(0.2)
dps.ColorOverLife({ { 3, 2.4, 0.7 }, { 2.8, 1.7, 0.25 }, { 2.2, 0.95, 0.1 }, { 1.4, 0.42, 0.04 }, { 0.6, 0.08, 0, 0 } })
dps.Sizef(0.16, 0.06)
dps.Lifetimef(4.5, 0.7)
local vent = dps.NewCone(0, 8, 0, 0, 6.6, 0, 0, 0.36, dps.SOURCE, rate, 8, 1.8)
dps.Name(vent, "vent")

-- A few large lumps light the rock as they fall.
dps.Sizef(0.5, 0.1)
dps.Light(0.9, 4.5)
local boulders_source = dps.NewCone(0, 8, 0, 0, 6.6, 0, 0, 0.42, dps.SOURCE, rate / 140, 7.5, 1)
dps.Name(boulders_source, "boulders")
dps.EndObjectSet()

dps.NewObjectSet(chimney)
dps.LoadDefaults()
dps.Texture(dps.CLOUD)
dps.Lit(1)
dps.ColorOverLife({ { 0, "#b0a09800" }, { 0.12, "#b0a098e0" }, { 0.5, "#d0c8c8b0" }, { 1, "#d0c8d000" } })
dps.SizeOverLife({ 1, 2.6, 3.6 })
dps.Sizef(2.4, 0.3)
dps.Rotationf(0, 30)
dps.Spinf(0, 15)
dps.Lifetimef(5, 0.5)
local plume = dps.NewDisc(0, 7.4, -0.6, 0, 1, 0, 0, 0.5, dps.SOURCE, 4, 2.5, 0.5)
dps.Name(plume, "plume")
dps.EndObjectSet()

dps.LoadDefaults()
local rock = dps.NewMesh(function()
  dps.Color3f(0.58, 0.52, 0.5)
  for seed, boulder in ipairs(boulders) do
    local x, y, z, radius = table.unpack(boulder)
    dps.PushMatrix()
    dps.Translatef(x, y, z)
    dps.Scalef(radius, radius, radius)
    scene.stone(seed, 4)
    dps.PopMatrix()
  end
end)

dps.Every(interval, function()
  dps.Burst(vent, lava, math.floor(rate / 2))
  dps.NewForceSet(forces)
  dps.NewExplosion(0, 6.9, 0, 30, 50, 1.5, 2.5, 8)
  dps.EndForceSet()
  dps.Emit("volcano:blast")
end)

dps.Prewarm(4.6)
dps.LookAt(0, 8, 27, 0, 9.5, 0)
dps.ClearColor(0.045, 0.03, 0.06)
dps.Sun(1, -1, -0.5, 0.42, 0.45, 0.62)
dps.Ambient(0.2, 0.18, 0.26)
local light = dps.NewLight(0, 9, 1, 1, 0.58, 0.22, 15)
dps.Set(light, { intensity = 4 })
scene.film(0.6)

dps.On("draw", function()
  dps.DrawMesh(rock)
end)

dps.Play(lava, forces, mountain)
dps.Play(smoke, breeze, chimney)
