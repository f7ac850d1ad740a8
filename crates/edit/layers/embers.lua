-- A few bright dots on slow arcs.
do
  local particles = dps.GenParticleSystem()
  local air = dps.GenForceSet()
  local objects = dps.GenObjectSet()

  dps.NewForceSet(air)
  dps.NewGravity(0, -6, 0)
  dps.EndForceSet()

  dps.LoadDefaults()
  dps.Blend(dps.ADDITIVE)
  dps.Sizef(0.4)
  dps.Lifetimef(1.6, 0.2)
  dps.ColorOverLife({ { 3, 2.4, 1.2 }, { 2, 0.9, 0.2 }, { 1, 0.2, 0, 0 } })

  dps.NewObjectSet(objects)
  local embers = dps.NewDisc(0, 0.2, 0, 0, 1, 0, 0, 0.1, dps.SOURCE, 5, 7.5, 0.5)
  dps.Name(embers, "embers")
  dps.Set(embers, { spread = 30 })
  dps.EndObjectSet()

  dps.Play(particles, air, objects)
end
