-- A flash and a spray of sparks, along +Y. It leaves gravity and the ground to its environment.

dps.Pooled()
local color = dps.Param("color", { 1, 0.6, 0.2 })

local sparks = dps.GenParticleSystem()
local sources = dps.GenObjectSet()
dps.Name(sparks, "sparks")
dps.Name(sources, "sources")

local function burst(name, count, speed)
  local source = dps.NewDisc(0, 0.05, 0, 0, 1, 0, 0, 0, dps.SOURCE, 0, speed, 0.35 * speed)
  dps.Set(source, { bursts = { { 0, count } }, spread = 75 })
  dps.Name(source, name)
end

dps.NewObjectSet(sources)
dps.Blend(dps.ADDITIVE)
dps.Color3f(table.unpack(color))
dps.Sprite(dps.STREAK, 0.03)
dps.Sizef(0.05, 0.015)
dps.Lifetimef(0.9, 0.3)
dps.ColorOverLife({ { 7, 9, 12 }, { 4, 4, 4 }, { 1.5, 0.8, 0.5, 0 } })
burst("spray", dps.Param("sparks", 40, { min = 0, max = 500 }), 6)

dps.Sprite(dps.BILLBOARD)
dps.Texture(dps.STAR)
dps.Sizef(1.8, 0.3)
dps.Rotationf(0, 90)
dps.Lifetimef(0.25)
dps.SizeOverLife({ 1, 0.2 })
dps.Light(0.4, 3.5)
dps.Velocity3f(0, 4, 0)
burst("flash", 1, 0)
dps.EndObjectSet()

dps.Play(sparks, nil, sources)
