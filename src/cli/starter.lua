-- A fountain. Run it with `dps-run effect.lua`, then change a number and save.
-- Tab opens a panel with a control for each parameter.

local rate = dps.Param("rate", 2000, { min = 0, max = 20000 })
local color = dps.Param("color", { 0.3, 0.6, 1 })

local drops = dps.GenParticleSystem()
local forces = dps.GenForceSet()
local objects = dps.GenObjectSet()

dps.NewForceSet(forces)
dps.NewGravity(0, -9.8, 0)
dps.EndForceSet()

dps.NewObjectSet(objects)
-- A source keeps a copy of the state that is set before it.
dps.Color3f(table.unpack(color))
dps.ColorOverLife({ { 1, 1, 1, 1 }, { 1, 1, 1, 0.8 }, { 1, 1, 1, 0 } })
dps.Blend(dps.ADDITIVE)
dps.Sizef(0.14, 0.03)
dps.Lifetimef(3, 0.4)
dps.NewCone(0, 1, 0, 0, 0, 0, 0, 0.15, dps.SOURCE, rate, 9, 0.6)
dps.NewPlane(0, 0, 0, 0, 1, 0, dps.COLLIDE, 0.1, 0.4, 0)
dps.EndObjectSet()

dps.LookAt(0, 4, 11, 0, 2, 0)
dps.Bloom(0.6)

dps.Play(drops, forces, objects)
