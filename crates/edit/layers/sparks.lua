-- Streaks that fly up and fall.
do
  local particles = dps.GenParticleSystem()
  local air = dps.GenForceSet()
  local objects = dps.GenObjectSet()

  dps.NewForceSet(air)
  dps.NewGravity(0, -9.8, 0)
  dps.EndForceSet()

  dps.LoadDefaults()
  dps.Blend(dps.ADDITIVE)
  dps.Sprite(dps.STREAK, 0.04)
  dps.Sizef(0.05, 0.015)
  dps.Lifetimef(2.2, 0.4)
  dps.ColorOverLife({ { 4, 3.4, 1.6 }, { 2.4, 1.1, 0.2 }, { 1, 0.2, 0, 0 } })

  dps.NewObjectSet(objects)
  local sparks = dps.NewDisc(0, 0.3, 0, 0, 1, 0, 0, 0.1, dps.SOURCE, 120, 6, 1.2)
  dps.Name(sparks, "sparks")
  dps.Set(sparks, { spread = 35 })
  dps.EndObjectSet()

  dps.Play(particles, air, objects)
end
