-- Drops that die on the ground.
do
  local particles = dps.GenParticleSystem()
  local air = dps.GenForceSet()
  local objects = dps.GenObjectSet()

  dps.NewForceSet(air)
  dps.NewGravity(0, -2, 0)
  dps.EndForceSet()

  dps.LoadDefaults()
  dps.Blend(dps.ADDITIVE)
  dps.Color4f(0.6, 0.75, 1, 0.8)
  dps.Sprite(dps.STREAK, 0.06)
  dps.Sizef(0.04)
  dps.Lifetimef(2)
  dps.Velocity3f(1.5, -12, 0)

  dps.NewObjectSet(objects)
  local rain = dps.NewRectangle(-9, 7, -4, 16, 0, 0, 0, 0, 8, dps.SOURCE, 300, 0, 0)
  dps.Name(rain, "rain")
  dps.NewPlane(0, 0, 0, 0, 1, 0, dps.KILL)
  dps.EndObjectSet()

  dps.Play(particles, air, objects)
end
