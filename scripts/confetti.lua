-- Two cannons fire confetti, in pixel units. Each flake takes a colour from a palette, tumbles in 3D,
-- and flutters down.

dps.Pooled()
local count = dps.Param("count", 700, { min = 1, max = 5000 })
local flutter = dps.Param("flutter", 1.0, { min = 0, max = 3 })

local WIDTH = 1280
local HEIGHT = 720
local k = dps.kernel

local flakes = dps.GenParticleSystem()
local air = dps.GenForceSet()
local cannons = dps.GenObjectSet()
dps.Name(flakes, "flakes")
dps.Name(air, "air")
dps.Name(cannons, "cannons")

dps.Palette({ "#ffd166", "#ef476f", "#06d6a0", "#36b4f0", "#b07cff", "#fff4e0" })
dps.Texture(dps.SQUARE)
dps.Sprite(dps.FREE)
dps.Sizef(9, 1.5)
dps.Rotation3f(0, 0, 0, 180, 180, 180)
dps.Spin3f(0, 0, 0, 380, 380, 120)

-- A flake keeps the colour of its paper, as the light will change the one that is drawn.
for _, name in ipairs({ "paper_r", "paper_g", "paper_b" }) do
  dps.Attribute(name, 0)
end

dps.BirthKernel(function(p)
  p.paper_r, p.paper_g, p.paper_b = p.r, p.g, p.b
  p.sx = k.mix(1.1, 0.55, k.seeded(1))
  p.sy = k.mix(1.1, 2.6, k.seeded(1))
end)

dps.NewObjectSet(cannons)
for side, x in ipairs({ 0, WIDTH }) do
  local cannon = dps.NewDisc(x, 0, 0, (WIDTH / 2 - x) / 1000, 1, 0, 0, 12, dps.SOURCE, 0, 1700, 520)
  dps.Set(cannon, { spread = 24, period = 3.6, bursts = { { 0.25 * (side - 1), count } } })
  dps.Name(cannon, "cannon" .. side)
end

dps.NewPlane(0, -30, 0, 0, 1, 0, dps.KILL)
dps.EndObjectSet()

dps.NewForceSet(air)
dps.NewKernel(function(p, dt)
  -- It slips sideways as it tips, and is brightest when it faces the viewer.
  local tip = p.rx * math.pi / 180
  local turn = p.ry * math.pi / 180
  local sway = k.sin(p.age * k.mix(2, 5, k.seeded(2)) + 6.3 * k.seeded(3))
  local slip = k.sin(2 * turn)
  p.vx = p.vx + flutter * (300 * sway + 250 * slip) * dt
  p.vy = p.vy - k.mix(300, 480, k.seeded(4)) * dt
  local light = 0.45 + 0.6 * k.abs(k.cos(tip) * k.cos(turn))
  p.r = p.paper_r * light
  p.g = p.paper_g * light
  p.b = p.paper_b * light
end)

dps.NewTurbulence(160, 260)
dps.NewDamping(2.6)
dps.EndForceSet()

dps.Pixels(WIDTH, HEIGHT)
dps.ClearColor("#171a2e")
dps.Play(flakes, air, cannons)
