-- Flames add their light, and gravity that points up makes them rise.
do
  local particles = dps.GenParticleSystem()
  local air = dps.GenForceSet()
  local objects = dps.GenObjectSet()

  dps.NewForceSet(air)
  dps.NewTurbulence(4, 1.5)
  dps.NewGravity(0, 6, 0)
  dps.NewDamping(1.5)
  dps.EndForceSet()

  dps.LoadDefaults()
  dps.Blend(dps.ADDITIVE)
  dps.Texture(dps.FLAME)
  dps.Lifetimef(1.1, 0.2)
  dps.Rotationf(0, 12)
  dps.Sizef(1.4, 0.2)
  dps.Scale3f(1, 1.5, 1)
  dps.SizeOverLife({ 0.9, 1, 0.3 })
  dps.ColorOverLife({ { 0, "#ffb00000" }, { 0.15, "#ffb000a0" }, { 0.6, "#ff700090" }, { 1, "#a0180000" } })

  dps.NewObjectSet(objects)
  local flame = dps.NewDisc(0, 0.6, 0, 0, 1, 0, 0, 0.5, dps.SOURCE, 45, 0.4, 0.2)
  dps.Name(flame, "flame")
  dps.EndObjectSet()

  dps.Play(particles, air, objects)
end
