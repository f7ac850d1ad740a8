-- Flames on a body. The game puts its own mesh in place of the source "body".

dps.Pooled()
dps.Input("rate", 600)

local flames = dps.GenParticleSystem()
local air = dps.GenForceSet()
local sources = dps.GenObjectSet()

dps.NewForceSet(air)
dps.NewGravity(0, 15, 0)
dps.NewTurbulence(4, 0.6)
dps.NewDamping(3)
dps.EndForceSet()

dps.NewObjectSet(sources)
dps.Blend(dps.ADDITIVE)
dps.Texture(dps.FLAME)
dps.Sizef(0.45, 0.1)
dps.SizeOverLife({ 1, 0.3 })
dps.Lifetimef(0.55, 0.15)
dps.ColorOverLife({ "#ffb04090", "#ff601880", "#80100000" })
local body = dps.NewSphere(0, 1, 0, 0, 0.4, dps.SOURCE, 0, 0.3, 0.1)
dps.EndObjectSet()
dps.Name(body, "body")
dps.Set(body, { inherit = 0.6 })
dps.Bind(body, "rate", "rate")

dps.Play(flames, air, sources)
