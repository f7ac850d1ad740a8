-- Flakes of paper that flutter down.
do
  local particles = dps.GenParticleSystem()
  local air = dps.GenForceSet()
  local objects = dps.GenObjectSet()

  dps.NewForceSet(air)
  dps.NewGravity(0, -3, 0)
  dps.NewDamping(2.5)
  dps.EndForceSet()

  dps.LoadDefaults()
  dps.Palette({ "#ffd166", "#ef476f", "#06d6a0", "#36b4f0" })
  dps.Texture(dps.SQUARE)
  dps.Sprite(dps.FREE)
  dps.Sizef(0.14, 0.02)
  dps.Spin3f(0, 0, 0, 400, 400, 150)
  dps.Lifetimef(5)

  dps.NewObjectSet(objects)
  local confetti = dps.NewDisc(0, 0, 0, 0, 1, 0, 0, 0.1, dps.SOURCE, 0, 15, 4)
  dps.Name(confetti, "confetti")
  dps.Set(confetti, { spread = 40, bursts = { { 0.2, 400 } }, period = 4 })
  dps.EndObjectSet()

  dps.Play(particles, air, objects)
end
