-- 10,000 sprites with two textures, blended by alpha and interleaved in depth.

dps.Pooled()
local sprites = dps.GenParticleSystem()
dps.Ortho(720)
dps.Sizef(12)
dps.Lifetimef(1e6)
dps.Color4f(1, 0.8, 0.6, 0.7)
dps.Distribution(dps.UNIFORM)
dps.PositionDev(640, 360, 5)
dps.VelocityDev(2, 2, 0)

dps.NewParticleSystem(sprites)
for _, texture in ipairs({ dps.STAR, dps.FLAME }) do
  dps.Texture(texture)
  dps.NewParticles(5000)
end
dps.EndParticleSystem()

dps.Play(sprites)
