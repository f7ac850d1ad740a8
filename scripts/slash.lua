-- A blade's arc. It is a part of a ring, whose shader shows only what the blade has just passed.
-- A line source is turned with the blade, and sheds sparks along the same arc.

local scene = require("lib.scene")

dps.Pooled()
local color = dps.Param("color", { 0.3, 0.7, 1 })
local period = dps.Param("period", 0.9, { min = 0.5, max = 3 })

local ARC = 270
local REACH = 3.2
local HEIGHT = 2.3
local SWING = 0.3
local k = dps.kernel

local sparks = dps.GenParticleSystem()
local air = dps.GenForceSet()
local blade = dps.GenObjectSet()
dps.Name(sparks, "sparks")
dps.Name(air, "air")
dps.Name(blade, "blade")

dps.NewForceSet(air)
dps.NewGravity(0, -7, 0)
dps.NewDamping(2.5)
dps.EndForceSet()

dps.NewObjectSet(blade)
dps.NewPlane(0, 0, 0, 0, 1, 0, dps.COLLIDE, 0.2, 0.4, 0)
dps.Blend(dps.ADDITIVE)
dps.Sprite(dps.STREAK, 0.035)
dps.Sizef(0.04, 0.012)
dps.Lifetimef(0.55, 0.22)
dps.ColorOverLife({ { 9, 9, 9 }, { 5 * color[1], 5 * color[2], 5 * color[3] }, { color[1], color[2], color[3], 0 } })
dps.BirthKernel(function(p) -- the line starts at the hilt, but sparks fly from the edge
  local hilt = k.vec(0, HEIGHT, 0)
  p.position = hilt + k.normalize(p.position - hilt) * REACH * (1 - 0.2 * k.random() ^ 2)
end)

local edge = dps.NewLine(0, HEIGHT, 0, REACH, HEIGHT, 0, dps.SOURCE, 1100, 1.2, 0.8)
dps.Name(edge, "edge")
dps.Set(edge, { stop = 0.8 * SWING, period = period, inherit = 0.16 })
dps.EndObjectSet()

dps.LoadDefaults()

-- u runs along the arc, and v from the hilt to the edge.
local arc = dps.NewShader(function(s, u)
  local behind = u.head - s.u
  local streaks = k.sample(dps.NOISE, 0.22 * s.u + 0.3 * u.head, 1.3 * s.v)
  local width = k.smoothstep(0, 0.12, behind) ^ 0.5
    * k.smoothstep(0.95, 0.1, behind)
    * k.smoothstep(0, 0.25, s.u)
    * k.smoothstep(1, 0.85, s.u)
  local depth = (1 - s.v) / k.max(width, 0.01)
  local body = k.smoothstep(0, 0.5, (1 - depth) * (0.35 + streaks) - u.fade) * k.smoothstep(0, 0.03, 1 - s.v)
  local rim = k.smoothstep(0.22, 0, depth + 0.3 * u.fade)
  local light = u.color * (0.5 + 3 * body * k.max(1 - depth, 0) ^ 2) + 7 * rim ^ 2
  return light.x, light.y, light.z, body
end, { head = 0, fade = 0, color = color })

-- The time within a swing, the share of the arc that the blade has passed, and how that swing is tilted.
local function swing()
  local time = dps.GetTime() % period
  local number = dps.GetTime() // period
  local share = 1 - (1 - math.min(time / SWING, 1)) ^ 2
  local tilt = number % 2 == 0 and { 52, 12, -50 } or { -128, -14, -40 }
  return time, share, tilt
end

local ground = scene.ground(11, { 0.4, 0.42, 0.48 }, 0.15)
local glow = dps.NewLight(0, HEIGHT, 1, color[1], color[2], color[3], 9)

dps.Prewarm(0.2)
dps.LookAt(0, 4.2, 9, 0, 2.1, 0)
dps.ClearColor(0.02, 0.025, 0.05)
dps.Ambient(0.16, 0.17, 0.25)
scene.film(0.6)

dps.On("update", function()
  local time, share, tilt = swing()
  dps.TurnTo(edge, tilt[1], tilt[2], tilt[3] + ARC * share, time < 0.017)
end)

dps.On("draw", function()
  local time, share, tilt = swing()
  local fade = k.smoothstep(0.6 * SWING, 2.2 * SWING, time)
  dps.Set(arc, { head = share + 0.5 * fade, fade = fade })
  dps.Set(glow, { intensity = 3.5 * share * (1 - fade) })
  dps.DrawMesh(ground)
  dps.Translatef(0, HEIGHT, 0)
  dps.Rotatef(tilt[2], 0, 1, 0)
  dps.Rotatef(tilt[1], 1, 0, 0)
  dps.Rotatef(tilt[3], 0, 0, 1)
  dps.Blend(dps.ADDITIVE)
  dps.Shader(arc)
  dps.SolidRing(0.4 * REACH, REACH, ARC)
  dps.Scalef(0.8, 0.8, 1)
  dps.Rotatef(-14, 0, 0, 1)
  dps.Rotatef(7, 1, 1, 0)
  dps.SolidRing(0.82 * REACH, REACH, ARC)
end)

dps.Play(sparks, air, blade)
