-- Flames on a body. The game puts its own mesh in place of the source "body".
dps.Pooled()
dps.Input("rate", 700)

local flames = dps.GenParticleSystem()
local air = dps.GenForceSet()
local sources = dps.GenObjectSet()
dps.Pixels(800, 600)

dps.NewForceSet(air)
dps.NewGravity(0, 260, 0)
dps.NewDamping(3)
dps.EndForceSet()

dps.NewObjectSet(sources)
dps.Blend(dps.ADDITIVE)
dps.Texture(dps.FLAME)
dps.Sizef(17, 4)
dps.Lifetimef(0.55, 0.15)
dps.SizeOverLife({ 1, 0.3 })
dps.ColorOverLife({ "#ffb04090", "#ff601880", "#80100000" })
local body = dps.NewSphere(0, 30, 0, 0, 20, dps.SOURCE, 0, 0, 0)
dps.EndObjectSet()
dps.Name(body, "body")
dps.Set(body, { inherit = 0.6 })
dps.Bind(body, "rate", "rate")

dps.Play(flames, air, sources)
