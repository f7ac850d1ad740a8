-- A burning head, whose trail stays where it was shed. The game gives it a colour by its tint.
dps.Pooled()

local flames = dps.GenParticleSystem()
local air = dps.GenForceSet()
local head = dps.GenObjectSet()
dps.Pixels(800, 600)

dps.NewForceSet(air)
dps.NewDamping(2)
dps.EndForceSet()

dps.NewObjectSet(head)
dps.Blend(dps.ADDITIVE)
dps.Sizef(38, 8)
dps.Lifetimef(0.6, 0.15)
dps.SizeOverLife({ 1, 0.1 })
dps.ColorOverLife({ "#ffffff", "#ff806000" })
local source = dps.NewSphere(0, 0, 0, 0, 3, dps.SOURCE, 40, 25, 10)
dps.Set(source, { per_distance = 0.3 })
dps.EndObjectSet()

dps.Play(flames, air, head)
