-- A fire. Its motion is a kernel and its colour a curve: see lib/flame.lua.

local flame = require("lib.flame")

local rate = dps.Param("rate", 170, { min = 0, max = 3000 })
local speed = dps.Param("speed", 17.0, { min = 1, max = 40 })
local green = dps.Param("green", false)

local flames, embers = dps.GenParticleSystem(2)
local forces, updraft = dps.GenForceSet(2)
local hearth, ashes = dps.GenObjectSet(2)
dps.Name(flames, "flames") dps.Name(embers, "embers") dps.Name(forces, "air")

dps.NewForceSet(forces)
  flame.motion(speed)
  dps.NewTurbulence(160, 4, 1.6) -- it licks the flames sideways, on top of the kernel's velocity
dps.EndForceSet()
dps.NewForceSet(updraft) dps.NewWind(0, 8, 0, 1) dps.NewTurbulence(14, 3) dps.EndForceSet()

dps.NewObjectSet(hearth)
  flame.look(3.4, 0.46, green)
  dps.NewSphere(0, -10, 0,  0, 1.5,  dps.SOURCE, rate, 0, 0)
dps.EndObjectSet()

dps.NewObjectSet(ashes)
  dps.LoadDefaults()
  dps.Blend(dps.ADDITIVE) dps.Sprite(dps.STREAK, 0.04) dps.Sizef(0.14, 0.05) dps.Lifetimef(1.8, 0.5)
  dps.Color3f(green and 1 or 3, green and 3 or 1.1, 0.25)
  dps.ColorOverLife({ { 1, 1, 1, 1 }, { 1, 0.6, 0.3, 1 }, { 1, 0.3, 0, 0 } })
  dps.NewCone(0, -8, 0,  0, -10, 0,  0, 1.2,  dps.SOURCE, rate / 12, 8, 2)
dps.EndObjectSet()

dps.Prewarm(2)
dps.LookAt(0, -3, 25,  0, -3, 0)
dps.ClearColor(0.015, 0.01, 0.015)
dps.Bloom(0.6, 1.5)
dps.ToneMap(true)

dps.Play(flames, forces, hearth)
dps.Play(embers, updraft, ashes)
