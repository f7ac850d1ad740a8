-- Erosion, scrolling, and shaders in Lua and in GLSL.
local stage = require("stage")
local k = dps.kernel

local curved = dps.NewShader(function(s)
  local r, g, b = k.curve({ "#ff0000", "#00ffff" }, k.seeded(1))
  return r * k.sample(dps.STAR, s.u, s.v), g * s.v, b * s.life, s.texel[4]
end)
local noisy = dps.NewShader(function(s)
  local swirl = k.select(k.lt(s.u, 0.5), k.curl(s.u, s.v, 0).x, k.atan(s.v, s.u))
  return 0.5 + k.noise(4 * s.u, 4 * s.v, s.time), s.view.z ^ 8 * swirl, (s.position.y / 2) % 1, s.texel[4]
end)

stage.fountains({
  function()
    dps.Texture(dps.DISC)
    dps.Erode(dps.NOISE, 0.1, { 1, 1, 0.3 })
    dps.ColorOverLife({ "#ffffff", "#ffffff00" })
  end,
  function()
    dps.Texture(dps.NOISE)
    dps.Scroll(0.5, 0.2)
  end,
  function()
    dps.Texture(dps.DISC)
    dps.Shader(curved)
  end,
  function()
    dps.Texture(dps.DISC)
    dps.Shader(noisy)
  end,
  function()
    dps.Shader(dps.LoadShader("rings.frag", { count = 3 }))
  end,
}, 9)
