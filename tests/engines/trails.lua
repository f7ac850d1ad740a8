-- Trails and ribbons.
local stage = require("stage")

stage.fountains({
  function()
    dps.Sizef(0.3)
    dps.Trail(0.6)
  end,
  function()
    dps.Blend(dps.ADDITIVE)
    dps.Sizef(0.5)
    dps.Trail(0.8, 0.4, { head = false, width = { 0.2, 1, 0.6, 0 }, color = { "#ffffff", "#ffb030", "#e02060" } })
  end,
  function()
    dps.Sprite(dps.RIBBON)
    dps.Sizef(0.25)
  end,
  function()
    dps.Texture(dps.SQUARE)
    dps.Sizef(0.15)
    dps.Trail(1)
  end,
}, 14)
