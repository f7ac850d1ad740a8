-- One of the 500 one-shots that are timed in Godot and in three.js.
dps.Pooled()
local blend = dps.Param("blend", "ADDITIVE", { choices = { "ADDITIVE", "ALPHA" } })

local system = dps.GenParticleSystem()
local forces = dps.GenForceSet()
local sources = dps.GenObjectSet()
dps.NewForceSet(forces)
dps.NewGravity(0, -9.8, 0)
dps.EndForceSet()

dps.Blend(dps[blend])
dps.Sizef(0.1)
dps.Lifetimef(1)
dps.ColorOverLife({ "#ffc040", "#ff200000" })
dps.NewObjectSet(sources)
local source = dps.NewSphere(0, 0, 0, 0, 0, dps.SOURCE, 0, 3, 0.6)
dps.EndObjectSet()
dps.Set(source, { bursts = { { 0, 200 } } })

dps.Play(system, forces, sources)
