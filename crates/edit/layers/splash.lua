-- The ring that each particle leaves where it hits.
do
  local children = dps.GenParticleSystem()
  local templates = dps.GenObjectSet()

  dps.PushState()
  dps.LoadDefaults()
  dps.Blend(dps.ADDITIVE)
  dps.Texture(dps.RING)
  dps.Sprite(dps.FLAT)
  dps.Sizef(0.7)
  dps.Lifetimef(0.5)
  dps.SizeOverLife({ 0.1, 0.7, 1 })
  dps.ColorOverLife({ "#a0c0ff", "#a0c0ff00" })

  dps.NewObjectSet(templates)
  local splash = dps.NewPlane(0, 0, 0, 0, 1, 0, dps.SOURCE, 0, 0, 0)
  dps.Name(splash, "splash")
  dps.EndObjectSet()
  dps.PopState()

  dps.AddEmitter(splash, children, { on = "impact" })
  dps.Play(children)
end
