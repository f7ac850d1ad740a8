-- Each kind of sprite, a trail and a mesh, with nothing that a draw list leaves to its host.
local ps = dps.GenParticleSystem()
local fs = dps.GenForceSet()
local os = dps.GenObjectSet()
dps.Ortho(10)
dps.ClearColor(0.1, 0.15, 0.2)
dps.NewForceSet(fs)
dps.NewGravity(0, -3, 0)
dps.EndForceSet()
local looks = {
  function()
    dps.Blend(dps.ADDITIVE)
  end,
  function()
    dps.Texture(dps.FLAME)
    dps.Spinf(90)
    dps.Pivot(0, -0.3)
    dps.Scale3f(1, 1.5, 1)
  end,
  function()
    dps.Sprite(dps.STREAK, 0.3)
    dps.Texture(dps.DISC)
    dps.Sizef(0.3)
  end,
  function()
    dps.Sprite(dps.FREE)
    dps.Texture(dps.RING)
    dps.Spin3f(70, 130, 20, 0, 0, 0)
  end,
  function()
    dps.Sprite(dps.UPRIGHT)
    dps.Texture(dps.STAR)
    dps.Layer(1)
  end,
  function()
    dps.Sizef(0.3)
    dps.Trail(0.6)
  end,
  function()
    dps.Mesh(dps.NewMesh(function()
      dps.SolidSphere(0.4)
    end))
    dps.Color4f(1, 1, 1, 1)
  end,
}
dps.NewObjectSet(os)
for index, look in ipairs(looks) do
  dps.LoadDefaults()
  dps.Color4f(1, index / 8, 0.3, 0.8)
  dps.Sizef(1.2)
  dps.Lifetimef(2)
  look()
  dps.NewSphere(2.2 * (index - 4), 0, 0, 0, 0.2, dps.SOURCE, 14, 2.5, 0.5)
end
dps.EndObjectSet()
dps.Play(ps, fs, os)
