-- A beam from the instance to a place that the game gives in each frame.

dps.Pooled()
local k = dps.kernel
dps.Input("target", { 3, 0, 0 })
dps.Input("rate", 2500)
dps.Input("glow", 1)

local motes = dps.GenParticleSystem()
local sources = dps.GenObjectSet()

dps.NewObjectSet(sources)
dps.Blend(dps.ADDITIVE)
dps.Sizef(0.3, 0.06)
dps.SizeOverLife({ 1, 0.2 })
dps.Lifetimef(0.1, 0.02)
dps.BirthKernel(function(p)
  p.position = p.position + p.input.target * k.random()
end)
local source = dps.NewSphere(0, 0, 0, 0, 0.02, dps.SOURCE, 0, 0.4, 0.2)
dps.EndObjectSet()
dps.Set(source, { essential = true })
dps.Bind(source, "rate", "rate")

local light = dps.NewLight(0, 0, 0, 1.5, 1.5, 1.5, 5)
dps.Bind(light, "position", "target")
dps.Bind(light, "intensity", "glow")

dps.Play(motes, nil, sources)
