-- The burst of the classic OpenGL tutorials, with their figures. It repeats, and e starts it again.

dps.Pooled()
local count = dps.Param("count", 1000, { min = 1, max = 20000 })
local color = dps.Param("color", { 0.882, 0.552, 0.211 })
local size = dps.Param("size", 4.0, { min = 0.5, max = 12 })

local LIFETIME = 1.67

local sparks = dps.GenParticleSystem()
local templates = dps.GenObjectSet()
dps.Name(sparks, "sparks")
dps.Name(templates, "templates")

dps.Texture(dps.LoadTexture("assets/spark.bmp"))
dps.Blend(dps.ADDITIVE)
dps.Sprite(dps.STREAK, 0.035)
dps.Color3f(table.unpack(color))
dps.BrightnessDev(0.3)
dps.ColorOverLife({ { 5, 6, 7 }, { 3, 2.6, 1.5 }, { 1.5, 0.9, 0.3 }, { 1, 0.4, 0.1, 0 } })
dps.Sizef(size, size / 3)
dps.SizeOverLife({ 0.6, 0.35, 0.2 })
dps.Lifetimef(LIFETIME)
dps.Acceleration3f(36, -288, 0)

dps.NewObjectSet(templates)
local origin = dps.NewSphere(0, 50, 0, 0, 0, dps.SOURCE, 0, 0, 0) -- a point sprays every way
dps.Name(origin, "origin")
dps.EndObjectSet()

local function burst()
  local own = dps.Instance()
  dps.Clear(sparks)
  -- A source's speeds are normal and these are to be even, so each is set by hand.
  for _ = 1, count do
    dps.Set(origin, { speed = 12 + 48 * math.random() })
    dps.Burst(origin, sparks, 1)
  end
  if dps.IsAlive(own.timer) then
    dps.Remove(own.timer)
  end
  own.timer = dps.After(LIFETIME, burst)
  dps.Emit("burst:start")
end

dps.On("start", burst)

dps.LookAt(0, 0, 150, 5, 5, 0)
dps.Perspective(45)
dps.Linear(true)
dps.ToneMap(dps.FILMIC)
dps.Bloom(0.7, 1.8)

dps.On("key", function(key, pressed)
  if key == "e" and pressed then
    burst()
  end
end)

dps.Play(sparks)
