-- An explosion that rolls. A charge gives a gas much fuel in a moment. That burns, swells and rises, and
-- the air that it draws in from below turns it into a ring on a stem.

local scene = require("lib.scene")

dps.Pooled()
local yield = dps.Param("yield", 1, { min = 0.3, max = 2 })
local fineness = dps.Param("fineness", 1, { min = 0.25, max = 2 })
local PERIOD = 10

local cloud = dps.NewGas(-6, 0, -6, 6, 16, 6, math.floor(88 * fineness), {
  walls = "floor",
  buoyancy = 6,
  weight = 0.15,
  burn = 2.2,
  cooling = 0.5,
  expansion = 0.75,
  soot = 1.3,
  fading = 0.18,
  swirl = 0.8,
  color = { 0.52, 0.49, 0.47 },
  detail = 1.4,
  light = 0.12,
  flame = {
    { 0.25, { 0, 0, 0 } },
    { 0.42, { 1.2, 0.4, 0.05 } },
    { 0.7, { 6, 3.4, 0.7 } },
    { 1, { 16, 12, 4 } },
  },
})
local debris = dps.GenParticleSystem()
local gravity = dps.GenForceSet()
local charge, casing = dps.GenObjectSet(2)
dps.Name(cloud, "cloud")
dps.Name(debris, "debris")
dps.Name(gravity, "gravity")
dps.Name(charge, "charge")
dps.Name(casing, "casing")

dps.NewForceSet(gravity)
dps.NewGravity(0, -9.8, 0)
dps.NewFlow(cloud, 0.6)
dps.EndForceSet()

local function feed(name, source, seconds, amounts)
  dps.Name(source, name)
  dps.Set(source, { stop = seconds, period = PERIOD })
  dps.Feed(cloud, source, amounts)
end

dps.NewObjectSet(charge)
feed("blast", dps.NewSphere(0, 1.5, 0, 0, 1.7, dps.SOURCE, 0, 3, 0), 0.2, { fuel = 22 * yield, heat = 5, push = 9 })
feed("crater", dps.NewCylinder(0, 0, 0, 0, 0.6, 0, 0, 1.1, dps.SOURCE, 0, 0, 0), 4, { fuel = 1.6, smoke = 1.5 })
feed("dust", dps.NewCylinder(0, 0, 0, 0, 0.4, 0, 1, 2.6, dps.SOURCE, 0, 0, 0), 0.4, { smoke = 2.5 })
dps.EndObjectSet()

dps.NewObjectSet(casing)
dps.NewPlane(0, 0, 0, 0, 1, 0, dps.KILL)
dps.Blend(dps.ADDITIVE)
dps.Sprite(dps.STREAK, 0.04)
dps.Sizef(0.08, 0.03)
dps.Lifetimef(1.8, 0.5)
dps.ColorOverLife({ { 12, 8, 3 }, { 7, 3, 0.5 }, { 2, 0.5, 0, 0 } })
local shrapnel = dps.NewCone(0, 1.5, 0, 0, 0.3, 0, 0, 1.8, dps.SOURCE, 0, 13, 4)
dps.Name(shrapnel, "shrapnel")
dps.Set(shrapnel, { bursts = { { 0.05, 260 } }, period = PERIOD })
dps.EndObjectSet()
dps.LoadDefaults()

local function height(x, z)
  return 3 * scene.plain(x / 3, z / 3)
end
local land = scene.land(400, height, function()
  return 0.62, 0.53, 0.41
end)
local stones = dps.NewMesh(function()
  dps.Color3f(0.55, 0.49, 0.42)
  scene.rubble(90, 4, 45, 0.8, height)
end)
local soil = scene.grain(2, 0.12)

dps.LookAt(0, 4, 21, 0, 6.2, 0)
dps.ClearColor(0.5, 0.6, 0.73)
dps.Fog(0.5, 0.6, 0.73, 0.004)
dps.Sun(-1, -0.75, -0.45, 1.3, 1.2, 1.05)
dps.Ambient(0.4, 0.46, 0.57)
dps.Shadows(true)
dps.Antialias(4)
scene.film(0.3)

dps.On("draw", function()
  dps.Shader(soil)
  dps.DrawMesh(land)
  dps.DrawMesh(stones)
end)

dps.Play(cloud)
dps.Play(debris, gravity, casing)
