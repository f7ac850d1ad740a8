-- A word dissolves into curling dust, and forms again. Its picture is the source, a birth kernel
-- notes each grain's home, and a kernel works out from the time how far from home the grain is.
-- It is scenery: its particles last for ever.

dps.Pooled()
local word = dps.Param("word", "particles")
local count = dps.Param("count", 80000, { min = 1000, max = 500000 })
local scatter = dps.Param("scatter", 1.0, { min = 0, max = 3 })

local PERIOD = 6
local k = dps.kernel

local dust = dps.GenParticleSystem()
local air = dps.GenForceSet()
local letters = dps.GenObjectSet()
dps.Name(dust, "dust")
dps.Name(air, "air")
dps.Name(letters, "letters")

local text = dps.NewText(word, { height = 256 })
local across, up = dps.GetSize(text)
local width = math.min(10, 4 * across / up)
local height = width * up / across

dps.Attribute("home_x", 0)
dps.Attribute("home_y", 0)
dps.BirthKernel(function(p)
  p.home_x, p.home_y = p.x, p.y
end)

dps.Blend(dps.ADDITIVE)
dps.Sprite(dps.POINT)

dps.NewObjectSet(letters)
local source = dps.NewImageShape(text, -width / 2, -height / 2, 0, width, 0, 0, 0, height, 0, dps.SOURCE, 0, 0, 0)
dps.Name(source, "word")
dps.Burst(source, dust, count)
dps.EndObjectSet()

-- How far from home a grain is through the period, and its colour by that.
local journey = { { 0.06, 0 }, { 0.4, 1, "out_sine" }, { 0.6, 0, "in_out_cubic" } }
local colors = { { 0, "#5a8cd0" }, { 0.08, { 2, 1.3, 0.5 } }, { 0.45, { 1.7, 0.5, 0.12 } }, { 1, "#d040e0" } }

dps.NewForceSet(air)
dps.NewKernel(function(p)
  -- The wave reaches each grain by its place along the word, and a little by chance.
  local delay = 0.34 * (p.home_x / width + 0.5) + 0.05 * k.seeded(1)
  local away = k.curve(journey, p.time / PERIOD % 1 - delay)

  -- A few steps along the curl noise draw the dust out into threads.
  local place = k.vec(p.home_x, p.home_y, 0)
  local stride = scatter * away * (0.06 + 0.36 * k.seeded(2))
  for _ = 1, 5 do
    local flow = k.curl(0.42 * place.x, 0.42 * place.y, 0.42 * place.z)
    place = place + (flow + k.vec(0.35, 0.3, 0)) * stride
  end
  p.position = place
  p.r, p.g, p.b = k.curve(colors, away)
  p.size = k.mix(0.05, 0.036, away) * math.sqrt(width * height * 2000 / count)
end)
dps.EndForceSet()

dps.IterateParticles(dust, air)

dps.Duration(PERIOD)
dps.LookAt(0.4, 0.3, 9.5, 0.4, 0.3, 0)
dps.ClearColor("#04040c")
dps.Bloom(0.5)
dps.ToneMap(true)
dps.Play(dust, air)
