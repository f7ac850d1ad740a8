-- What a back end with shaders can add: each blend, erosion, scrolling, and a script's shader.
local ps = dps.GenParticleSystem()
local os = dps.GenObjectSet()
local k = dps.kernel
dps.Ortho(10)
dps.ClearColor(0.1, 0.15, 0.2)
local shader = dps.NewShader(function(s)
  local r, g, b = k.curve({ "#ff0000", "#00ffff" }, k.seeded(1))
  return r * k.sample(dps.STAR, s.u, s.v), g * s.v, b * s.life, s.texel[4]
end)
local looks = {
  function()
    dps.Blend(dps.PREMULTIPLIED)
    dps.Color4f(0.4, 0.2, 0.1, 0.2)
  end,
  function()
    dps.Blend(dps.MULTIPLY)
  end,
  function()
    dps.Blend(dps.SUBTRACT)
    dps.Color3f(0.1, 0.1, 0.1)
  end,
  function()
    dps.Erode(dps.NOISE, 0.1)
    dps.ColorOverLife({ "#ffffff", "#ffffff00" })
  end,
  function()
    dps.Texture(dps.NOISE)
    dps.Scroll(0.5, 0.2)
  end,
  function()
    dps.Shader(shader)
  end,
}
dps.NewObjectSet(os)
for index, look in ipairs(looks) do
  dps.LoadDefaults()
  dps.Color3f(1, 0.6, 0.3)
  dps.Sizef(2)
  dps.Lifetimef(1.5)
  dps.Texture(dps.DISC)
  look()
  dps.NewSphere(2.6 * (index - 3.5), 0, 0, 0, 0.2, dps.SOURCE, 8, 2.5, 0.5)
end
dps.EndObjectSet()
dps.Play(ps, nil, os)
