-- A missile's flame and smoke, which stay behind it as it is moved. It flies along its +Y.

dps.Pooled()
local color = dps.Param("color", { 1, 0.6, 0.2 })

local exhaust = dps.GenParticleSystem()
local air = dps.GenForceSet()
local nozzle = dps.GenObjectSet()
dps.Name(exhaust, "exhaust")
dps.Name(air, "air")
dps.Name(nozzle, "nozzle")

dps.NewForceSet(air)
dps.NewDamping(3)
dps.EndForceSet()

dps.NewObjectSet(nozzle)
dps.Texture(dps.SMOKE)
dps.Rotationf(0, 180)
dps.Lifetimef(0.7, 0.15)
dps.Sizef(0.3, 0.05)
dps.SizeOverLife({ 0.6, 2 })
dps.ColorOverLife({ "#ffc09040", "#70707828", "#70707800" })
local smoke = dps.NewDisc(0, 0, 0, 0, -1, 0, 0, 0.03, dps.SOURCE, 0, 0.5, 0.3)
dps.Name(smoke, "smoke")
dps.Set(smoke, { per_distance = 9 })

dps.Texture(dps.GLOW)
dps.Blend(dps.ADDITIVE)
dps.Color3f(3 * color[1], 3 * color[2], 3 * color[3])
dps.Lifetimef(0.09, 0.02)
dps.SizeOverLife({ 1, 0.3 })
dps.ColorOverLife({ { 2, 2, 2 }, { 1, 0.6, 0.4, 0 } })
local flame = dps.NewDisc(0, 0, 0, 0, -1, 0, 0, 0.02, dps.SOURCE, 130, 2, 0.5)
dps.Name(flame, "flame")
dps.EndObjectSet()

dps.Play(exhaust, air, nozzle)
