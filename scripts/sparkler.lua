-- A sparkler, the simplest of effects: births at a point, a velocity that is uniform on each axis,
-- a normal lifetime, gravity, and alpha that fades.

local scene = require("lib.scene")

dps.Pooled()
local rate = dps.Param("rate", 900, { min = 0, max = 10000 })
local speed = dps.Param("speed", 2.6, { min = 0.1, max = 8 })
local color = dps.Param("color", { 1.9, 1.15, 0.45 })

local sparks = dps.GenParticleSystem()
local forces = dps.GenForceSet()
local objects = dps.GenObjectSet()
dps.Name(sparks, "sparks")
dps.Name(forces, "air")
dps.Name(objects, "objects")

dps.NewForceSet(forces)
dps.NewGravity(0, -1.1, 0)
dps.NewDamping(0.5)
dps.EndForceSet()

dps.NewObjectSet(objects)
dps.Blend(dps.ADDITIVE)
dps.Color3f(table.unpack(color))
dps.Lifetimef(3, 0.6)
dps.BrightnessDev(0.3)
dps.ColorOverLife(function(t)
  return 2.4, 2.7 - 1.7 * t, 2.7 - 2.7 * t, (1 - t) ^ 2
end)

dps.Sprite(dps.STREAK, 0.1)
dps.Sizef(0.03, 0.008)
dps.Distribution(dps.UNIFORM) -- for the deviations that are set from here on
dps.VelocityDev(speed, speed, speed)
local tip = dps.NewSphere(0, 0, 0, 0, 0, dps.SOURCE, rate, 0, 0)
dps.Name(tip, "tip")

-- Brief stars that crackle round the tip.
dps.Sprite(dps.BILLBOARD)
dps.Texture(dps.STAR)
dps.Sizef(0.55, 0.35)
dps.Rotationf(0, 180)
dps.Lifetimef(0.14, 0.08)
local halo = dps.NewSphere(0, 0, 0, 0, 2.2, dps.SOURCE, rate / 4, 1, 0)
dps.Name(halo, "halo")
dps.EndObjectSet()

local wire = dps.NewMesh(function()
  dps.Rotatef(20, 0, 0, 1)
  dps.Translatef(0, -3, 0)
  dps.Scalef(0.09, 6, 0.09)
  dps.Color3f(0.8, 0.75, 0.72)
  dps.SolidCube(1)
end)

dps.Prewarm(2)
dps.LookAt(0, 0, 9.5, 0, -0.5, 0)
dps.ClearColor(0.02, 0.015, 0.025)
dps.Ambient(0.15, 0.15, 0.2)
local light = dps.NewLight(0.3, 0, 0.8, color[1], color[2], color[3], 7)
dps.Set(light, { intensity = 3 })
scene.film(0.7)

dps.On("draw", function()
  dps.LoadDefaults()
  dps.DrawMesh(wire)
end)

dps.Play(sparks, forces, objects)
