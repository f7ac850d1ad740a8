-- A bonfire. Fuel rises from the logs into a gas, where it burns, and the heat does the rest. The logs
-- are solid to the air, and embers ride it.

local scene = require("lib.scene")

dps.Pooled()
local vigor = dps.Param("vigor", 1, { min = 0.2, max = 2 })
local wind = dps.Param("wind", 0.2, { min = -3, max = 3 })
local fineness = dps.Param("fineness", 1, { min = 0.25, max = 2 })

local fire = dps.NewGas(-2, 0, -2, 2, 6.4, 2, math.floor(88 * fineness), {
  walls = "floor",
  color = { 0.42, 0.4, 0.39 },
  soot = 0.5,
  cooling = 1.6,
})
local embers = dps.GenParticleSystem()
local weather, updraft = dps.GenForceSet(2)
local hearth, ashes = dps.GenObjectSet(2)
dps.Name(fire, "fire")
dps.Name(embers, "embers")
dps.Name(weather, "weather")
dps.Name(updraft, "updraft")
dps.Name(hearth, "hearth")
dps.Name(ashes, "ashes")

dps.NewForceSet(weather)
dps.NewWind(wind, 0, 0, 0.4)
dps.EndForceSet()

dps.NewForceSet(updraft)
dps.NewFlow(fire, 5)
dps.NewGravity(0, -3, 0)
dps.NewRandomAccel(1.2, 0.5, 1.2)
dps.EndForceSet()

dps.NewObjectSet(hearth)
local coals = dps.NewCone(0, 0, 0, 0, 1.25, 0, 0, 0.85, dps.SOURCE, 0, 0, 0)
dps.Name(coals, "coals")
dps.Feed(fire, coals, { fuel = 4.5 * vigor })

dps.Color3f(0.3, 0.21, 0.15)
for log = 1, 8 do
  local angle = log * math.pi / 4 + 0.15 * math.sin(7 * log)
  local x, z = math.cos(angle), math.sin(angle)
  local height = 1.2 + 0.25 * math.sin(5 * log)
  dps.NewCylinder(1.1 * x, 0, 1.1 * z, 0.16 * x, height, 0.16 * z, 0, 0.095, dps.COLLIDE, 0, 0, 0)
end
dps.EndObjectSet()

dps.NewObjectSet(ashes)
dps.LoadDefaults()
dps.Blend(dps.ADDITIVE)
dps.Sprite(dps.STREAK, 0.025)
dps.Sizef(0.022, 0.008)
dps.Massf(1, 0.4)
dps.Lifetimef(2, 0.6)
dps.ColorOverLife({ { 12, 8, 2.5 }, { 8, 3.6, 0.6 }, { 2, 0.5, 0, 0 } })
dps.Name(dps.NewDisc(0, 0.5, 0, 0, 1, 0, 0, 0.7, dps.SOURCE, 70 * vigor, 1.5, 0.7), "sparks")
dps.EndObjectSet()
dps.LoadDefaults()

local camp = dps.NewMesh(function()
  for stone = 1, 19 do
    dps.PushMatrix()
    dps.Rotatef(stone * 360 / 19, 0, 1, 0)
    dps.Translatef(1.55 + 0.08 * math.random(), 0.08, 0)
    dps.Scalef(0.2, 0.14 + 0.07 * math.random(), 0.25)
    dps.Color3f(0.5, 0.48, 0.47)
    scene.stone(stone, 4)
    dps.PopMatrix()
  end
end)
local ground = scene.ground(8, { 0.4, 0.34, 0.26 }, 0.4)

dps.Prewarm(2)
dps.LookAt(0, 2.5, 7.6, 0, 2.2, 0)
dps.ClearColor(0.05, 0.065, 0.11)
dps.Sun(1, -1.2, -0.3, 0.45, 0.52, 0.68)
dps.Ambient(0.2, 0.21, 0.28)
dps.Antialias(4)
scene.film(0.4)

dps.On("draw", function()
  dps.DrawMesh(ground)
  dps.DrawMesh(camp)
  dps.DrawObjects(hearth)
end)

dps.Play(fire, weather, hearth)
dps.Play(embers, updraft, ashes)
