-- A burst that flies outward, until the air stops it.
do
  local particles = dps.GenParticleSystem()
  local air = dps.GenForceSet()
  local objects = dps.GenObjectSet()

  dps.NewForceSet(air)
  dps.NewDamping(4)
  dps.EndForceSet()

  dps.LoadDefaults()
  dps.Blend(dps.ADDITIVE)
  dps.Sprite(dps.STREAK, 0.08)
  dps.Sizef(0.1)
  dps.Lifetimef(0.7, 0.1)
  dps.ColorOverLife({ { 2, 2.4, 3 }, { 0.4, 0.9, 2 }, { 0.2, 0.3, 1, 0 } })

  dps.NewObjectSet(objects)
  local streaks = dps.NewSphere(0, 2, 0, 0, 0, dps.SOURCE, 0, 18, 5)
  dps.Name(streaks, "streaks")
  dps.Set(streaks, { bursts = { { 0.2, 90 } }, period = 2 })
  dps.EndObjectSet()

  dps.Play(particles, air, objects)
end
