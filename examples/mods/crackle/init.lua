-- A new behaviour: it hears each spark die, and adds flashes in a system of its own.

local crackle = {}

local flashes = dps.GenParticleSystem()
local templates = dps.GenObjectSet()

dps.NewObjectSet(templates)
dps.Blend(dps.ADDITIVE)
dps.Texture(dps.STAR)
dps.Color3f(2, 1.9, 1.5)
dps.Sizef(0.9, 0.3)
dps.Rotationf(0, 90)
dps.Lifetimef(0.2, 0.08)
dps.SizeOverLife({ 1, 0 })
local source = dps.NewSphere(0, 0, 0, 0, 0.4, dps.SOURCE, 0, 2, 1)
dps.EndObjectSet()

--- Other mods can call this, through require("crackle").
---@param count integer
---@param x number
---@param y number
---@param z number
function crackle.pop(count, x, y, z)
  dps.Burst(source, flashes, count, x, y, z)
end

dps.On("loaded", function()
  local sparks = dps.Find("sparks")
  if sparks then
    dps.OnDie(sparks, function(spark)
      crackle.pop(3, dps.GetPosition(spark))
    end)
  end
end)

dps.On("update", function()
  dps.IterateParticles(flashes)
end)

dps.On("draw", function()
  dps.DrawParticleSystem(flashes)
end)

return crackle
