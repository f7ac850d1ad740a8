-- What each particle bursts into when it dies.
do
  local children = dps.GenParticleSystem()
  local templates = dps.GenObjectSet()

  dps.PushState()
  dps.LoadDefaults()
  dps.Blend(dps.ADDITIVE)
  dps.Sprite(dps.STREAK, 0.05)
  dps.Sizef(0.06)
  dps.Lifetimef(0.6, 0.15)
  dps.ColorOverLife({ { 3, 2.4, 1.2 }, { 2, 0.9, 0.2 }, { 1, 0.2, 0, 0 } })

  dps.NewObjectSet(templates)
  local pop = dps.NewSphere(0, 0, 0, 0, 0, dps.SOURCE, 0, 2, 0.4)
  dps.Name(pop, "pop")
  dps.EndObjectSet()
  dps.PopState()

  dps.AddEmitter(pop, children, { on = "death", count = 30 })
  dps.Play(children)
end
