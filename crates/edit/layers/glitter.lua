-- What each particle sheds on its way.
do
  local children = dps.GenParticleSystem()
  local templates = dps.GenObjectSet()

  dps.PushState()
  dps.LoadDefaults()
  dps.Blend(dps.ADDITIVE)
  dps.Sizef(0.1, 0.03)
  dps.Lifetimef(0.7, 0.2)
  dps.ColorOverLife({ { 3, 2.4, 1.2 }, { 2, 0.9, 0.2 }, { 1, 0.2, 0, 0 } })

  dps.NewObjectSet(templates)
  local glitter = dps.NewSphere(0, 0, 0, 0, 0, dps.SOURCE, 60, 0.25, 0.15)
  dps.Name(glitter, "glitter")
  dps.EndObjectSet()
  dps.PopState()

  dps.AddEmitter(glitter, children)
  dps.Play(children)
end
