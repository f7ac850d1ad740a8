-- A flight through stars. A disc source far ahead is aimed at the camera. Stars are born black,
-- and NewTargetColor brings them to white, so that none pops into view.

local scene = require("lib.scene")

dps.Pooled()
local speed = dps.Param("speed", 45.0, { min = 10, max = 200 })
local density = dps.Param("density", 16, { min = 1, max = 100 })
local stretch = dps.Param("stretch", 0.09, { min = 0, max = 0.5 })

local stars = dps.GenParticleSystem()
local forces = dps.GenForceSet()
local objects = dps.GenObjectSet()
dps.Name(stars, "stars")
dps.Name(forces, "air")
dps.Name(objects, "objects")

local DEPTH = 160

dps.NewForceSet(forces)
dps.NewTargetColor(1, 1, 1, 1, 1.2 * speed / DEPTH)
dps.EndForceSet()

dps.NewObjectSet(objects)
dps.Color3f(0, 0, 0)
dps.Blend(dps.ADDITIVE)
dps.Lifetimef((DEPTH - 6) / speed) -- it ends as the star leaves the picture

-- A curve multiplies the colour, so each source's stars have a tint of their own.
local function stream(name, tint, share, inner)
  dps.ColorOverLife({ tint })
  local source = dps.NewDisc(0, 0, -DEPTH, 0, 0, 1, inner, 55, dps.SOURCE, share * density * speed, speed, 0)
  dps.Name(source, name)
end

dps.Sprite(dps.STREAK, stretch)
dps.Sizef(0.22, 0.08)
stream("blue", { 1.7, 2.1, 3.2 }, 0.7, 2)

stream("amber", { 3, 2.2, 1.4 }, 0.3, 2)

dps.Sprite(dps.BILLBOARD)
dps.Texture(dps.STAR)
dps.Sizef(2.2, 0.6)
stream("bright", { 2.2, 2.4, 3 }, 0.02, 6)

-- Faint clouds of gas, which fade again before they are near.
dps.Texture(dps.CLOUD)
dps.Sizef(58, 8)
dps.Rotationf(0, 180)
dps.Lifetimef(0.6 * DEPTH / speed)
for cloud, tint in ipairs({ { 0.9, 0.25, 1.3 }, { 0.15, 0.6, 1.5 } }) do
  dps.ColorOverLife(function(t)
    return tint[1], tint[2], tint[3], 0.2 * math.sin(math.pi * t)
  end)
  local source = dps.NewDisc(0, 0, -DEPTH, 0, 0, 1, 5, 60, dps.SOURCE, 0.03 * speed, speed, 0)
  dps.Name(source, "gas" .. cloud)
end
dps.EndObjectSet()

dps.Prewarm(DEPTH / speed)
dps.Perspective(60)
dps.ClearColor(0.005, 0.005, 0.025)
scene.film(0.7)

dps.On("draw", function()
  local roll = 0.08 * dps.GetTime()
  dps.LookAt(0, 0, 0, 0, 0, -1, math.sin(roll), math.cos(roll), 0)
end)

dps.Play(stars, forces, objects)
