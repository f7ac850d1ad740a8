-- Reads a picture, of which Godot itself would export only its own copy.
local count = dps.Param("count", 10)
local system = dps.GenParticleSystem()
local sources = dps.GenObjectSet()

dps.Texture(dps.LoadTexture("dot.png"))
dps.Lifetimef(1000)
dps.NewObjectSet(sources)
local source = dps.NewSphere(0, 0, 0, 0, 1, dps.SOURCE, 0, 0, 0)
dps.EndObjectSet()
dps.Set(source, { bursts = { { 0, count } } })

dps.Play(system, nil, sources)
