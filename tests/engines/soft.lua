-- What reads the depth of a solid: soft sprites and decals. A holdout hides some.
local stage = require("stage")

stage.fountains({
  function()
    dps.Texture(dps.DISC)
    dps.Sizef(2)
    dps.Softness(1.5)
  end,
  function()
    dps.Blend(dps.ADDITIVE)
    dps.Sizef(3)
    dps.Softness(0.7)
  end,
  function()
    dps.Texture(dps.RING)
    dps.Sizef(2)
    dps.Sprite(dps.DECAL, 4)
  end,
}, 8)

dps.On("draw", function()
  dps.Color3f(0.1, 0.25, 0.2)
  dps.Begin(dps.TRIANGLES)
  dps.Vertex3f(-14, -1, 3)
  dps.Vertex3f(14, -1, 3)
  dps.Vertex3f(0, -1, -20)
  dps.End()
  dps.Blend(dps.HOLDOUT)
  dps.Translatef(-4, 2.1, 2)
  dps.SolidSphere(0.7)
end)
