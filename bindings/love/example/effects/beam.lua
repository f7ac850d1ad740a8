-- A beam from the instance to a place that the game gives in each frame.
dps.Pooled()
local k = dps.kernel
dps.Input("target", { 0, 200, 0 })
dps.Input("rate", 3000)

local motes = dps.GenParticleSystem()
local sources = dps.GenObjectSet()
dps.Pixels(800, 600)

dps.NewObjectSet(sources)
dps.Blend(dps.ADDITIVE)
dps.Color3f(0.3, 1.2, 0.6)
dps.Sizef(13, 3)
dps.Lifetimef(0.12, 0.03)
dps.SizeOverLife({ 1, 0.2 })
dps.BirthKernel(function(p)
  p.position = p.position + p.input.target * k.random()
end)
local source = dps.NewSphere(0, 0, 0, 0, 1, dps.SOURCE, 0, 20, 10)
dps.EndObjectSet()
dps.Set(source, { essential = true })
dps.Bind(source, "rate", "rate")

dps.Play(motes, nil, sources)
