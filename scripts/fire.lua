-- A fire. Its motion is a kernel and its colour a curve: see lib/flame.lua.

local flame = require("lib.flame")
local scene = require("lib.scene")

dps.Pooled()
local rate = dps.Param("rate", 170, { min = 0, max = 3000 })
local speed = dps.Param("speed", 17.0, { min = 1, max = 40 })
local green = dps.Param("green", false)

local flames, embers = dps.GenParticleSystem(2)
local forces, updraft = dps.GenForceSet(2)
local hearth, ashes = dps.GenObjectSet(2)
dps.Name(flames, "flames")
dps.Name(embers, "embers")
dps.Name(forces, "air")
dps.Name(updraft, "updraft")
dps.Name(hearth, "hearth")
dps.Name(ashes, "ashes")

dps.NewForceSet(forces)
flame.motion(speed)
dps.NewTurbulence(160, 4, 1.6) -- it licks the flames sideways, on top of the kernel's velocity
dps.EndForceSet()

dps.NewForceSet(updraft)
dps.NewWind(0, 8, 0, 1)
dps.NewTurbulence(14, 3)
dps.EndForceSet()

dps.NewObjectSet(hearth)
flame.look(3.4, 0.66, green)
local flame_source = dps.NewSphere(0, -10, 0, 0, 1.5, dps.SOURCE, rate, 0, 0)
dps.Name(flame_source, "flame")
dps.EndObjectSet()

dps.NewObjectSet(ashes)
dps.LoadDefaults()
dps.Blend(dps.ADDITIVE)
dps.Sprite(dps.STREAK, 0.04)
dps.Sizef(0.14, 0.05)
dps.Lifetimef(1.8, 0.5)
dps.Color3f(green and 3 or 6, green and 6 or 3.2, 0.8)
dps.ColorOverLife({ { 1, 1, 1, 1 }, { 1, 0.6, 0.3, 1 }, { 1, 0.3, 0, 0 } })
local ember = dps.NewCone(0, -8, 0, 0, -10, 0, 0, 1.2, dps.SOURCE, rate / 12, 8, 2)
dps.Name(ember, "ember")
dps.EndObjectSet()

local ground = scene.ground(22, { 0.42, 0.38, 0.35 }, 0.3)
local light = dps.NewLight(0, -8, 1, green and 0.5 or 1, green and 1 or 0.6, 0.25, 17)

dps.Prewarm(2)
dps.LookAt(0, -3, 25, 0, -3, 0)
dps.ClearColor(0.015, 0.01, 0.015)
dps.Ambient(0.1, 0.09, 0.13)
scene.film(0.45)

dps.On("draw", function()
  local flicker = dps.kernel.noise(6 * dps.GetTime(), 0, 0)
  dps.Set(light, { intensity = rate / 170 * (2.6 + 0.7 * flicker) })
  dps.LoadDefaults()
  dps.Translatef(0, -12.6, 0)
  dps.DrawMesh(ground)
end)

dps.Play(flames, forces, hearth)
dps.Play(embers, updraft, ashes)
