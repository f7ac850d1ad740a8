-- Stars behind the pointer, on a DpsEffect2D.
dps.Pooled()
local stars = dps.GenParticleSystem()
local sources = dps.GenObjectSet()

dps.Blend(dps.ADDITIVE)
dps.Texture(dps.STAR)
dps.Palette({ "#ffd166", "#ef476f", "#36b4f0" })
dps.Sizef(0.25, 0.08)
dps.SizeOverLife({ 1, 0 })
dps.Lifetimef(0.6)
dps.NewObjectSet(sources)
local source = dps.NewSphere(0, 0, 0, 0, 0, dps.SOURCE, 20, 0.7, 0.3)
dps.EndObjectSet()
dps.Set(source, { per_distance = 8 })

dps.Play(stars, nil, sources)
