-- A flash, and sparks that bounce on the game's ground.
dps.Pooled()

local sparks = dps.GenParticleSystem()
local air = dps.GenForceSet()
local sources = dps.GenObjectSet()
dps.Pixels(800, 600)
dps.Duration(0.1)

dps.NewForceSet(air)
dps.NewGravity(0, -500, 0)
dps.NewDamping(1)
dps.EndForceSet()

dps.NewObjectSet(sources)
dps.Blend(dps.ADDITIVE)
dps.Color3f(2, 1.2, 0.5)
dps.ColorOverLife({ "#ffffff", "#ff602000" })
dps.Sizef(260)
dps.Lifetimef(0.3)
local source = dps.NewSphere(0, 0, 0, 0, 0, dps.SOURCE, 0, 0, 0)
dps.Set(source, { bursts = { { 0, 1 } } })

dps.Sprite(dps.STREAK, 0.03)
dps.Sizef(7, 2)
dps.Lifetimef(1.2, 0.3)
local spray = dps.NewSphere(0, 0, 0, 0, 0, dps.SOURCE, 0, 300, 110)
dps.Set(spray, { bursts = { { 0, 180 } } })
dps.EndObjectSet()

dps.On("start", function()
  dps.Emit("blast:bang", 5)
end)

dps.Play(sparks, air, sources)
