-- Sprites that shift the stripes behind them.
local stage = require("stage")

local slanted = dps.NewTexture(32, 32, function(u, v)
  return 0.5 + 0.4 * v, 0.5 - 0.4 * u, 0, 1
end)

stage.fountains({
  function()
    dps.Distort(0.04)
    dps.Sizef(4)
  end,
  function()
    dps.Texture(slanted)
    dps.Color3f(1, 1, 1)
    dps.DistortByColor(0.5)
    dps.Sizef(3)
  end,
}, 1.5)

dps.On("draw", function()
  for stripe = -10, 10 do
    dps.Color3f(0.5 + 0.05 * stripe, 0.5, stripe % 2)
    dps.Begin(dps.TRIANGLES)
    dps.Vertex3f(stripe - 0.5, -5, -3)
    dps.Vertex3f(stripe + 0.5, -5, -3)
    dps.Vertex3f(stripe, 5, -3)
    dps.End()
  end
end)
