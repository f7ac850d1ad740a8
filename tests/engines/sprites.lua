-- Each kind of sprite, and each blend.
local stage = require("stage")

local book = dps.NewTexture(64, 64, function(u, v)
  return u, v, 1 - u, math.abs(math.sin(2 * math.pi * u) * math.sin(2 * math.pi * v))
end, { columns = 2, rows = 2 })

stage.fountains({
  function()
    dps.Blend(dps.ADDITIVE)
    dps.SizeOverLife({ 0.3, 1.5 })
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
    dps.Texture(book)
    dps.Sizef(0.6)
    dps.ColorOverLife({ "#ffffff", "#40ffff40" })
  end,
  function()
    dps.Texture(dps.DISC)
    dps.Blend(dps.PREMULTIPLIED)
    dps.Color4f(0.4, 0.2, 0.1, 0.2)
  end,
  function()
    dps.Texture(dps.DISC)
    dps.Blend(dps.MULTIPLY)
  end,
  function()
    dps.Texture(dps.DISC)
    dps.Blend(dps.SUBTRACT)
    dps.Color3f(0.1, 0.1, 0.1)
  end,
}, 12)
