-- Solids, lit and not.
local stage = require("stage")

local ball = dps.NewMesh(function()
  dps.SolidSphere(0.45)
end)
local cube = dps.NewMesh(function()
  dps.SolidCube(0.7)
end)
local checks = dps.NewTexture(32, 32, function(u, v)
  return 1, 0.5 + 0.5 * math.sin(12 * u) * math.sin(12 * v), u, 1
end)

stage.fountains({
  function()
    dps.Mesh(ball)
    dps.Color4f(1, 1, 1, 1)
  end,
  function()
    dps.Mesh(cube)
    dps.Color4f(1, 0.5, 0.2, 1)
    dps.Spin3f(70, 130, 20, 0, 0, 0)
  end,
  function()
    dps.Mesh(cube)
    dps.Color4f(0.6, 1, 0.7, 1)
    dps.Texture(checks)
    dps.Spin3f(20, 50, 90, 0, 0, 0)
  end,
}, 9)
