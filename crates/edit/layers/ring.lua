-- One ring that spreads out.
do
  local particles = dps.GenParticleSystem()
  local air = dps.GenForceSet()
  local objects = dps.GenObjectSet()

  dps.NewForceSet(air)
  dps.NewDamping(4)
  dps.EndForceSet()

  dps.LoadDefaults()
  dps.Blend(dps.ADDITIVE)
  dps.Texture(dps.RING)
  dps.Sizef(6)
  dps.Lifetimef(0.5)
  dps.SizeOverLife({ { 0, 0.1 }, { 1, 1, "out_cubic" } })
  dps.ColorOverLife({ { 2, 2.4, 3 }, { 0.4, 0.9, 2 }, { 0.2, 0.3, 1, 0 } })

  dps.NewObjectSet(objects)
  local ring = dps.NewSphere(0, 2, 0, 0, 0, dps.SOURCE, 0, 0, 0)
  dps.Name(ring, "ring")
  dps.Set(ring, { bursts = { { 0.2, 1 } }, period = 2 })
  dps.EndObjectSet()

  dps.Play(particles, air, objects)
end
