-- A walking figure turns to embers. One mesh is both what is drawn and the source, and `Pose` moves
-- the two together. The shader and the birth kernels share the function that says where it burns.

local scene = require("lib.scene")

dps.Pooled()
local rate = dps.Param("rate", 150000, { min = 0, max = 400000 })

local PERIOD = 5
local PACE = 1.05
local START = -2.2
local k = dps.kernel

local embers = dps.GenParticleSystem()
local air = dps.GenForceSet()
local body = dps.GenObjectSet()
dps.Name(embers, "embers")
dps.Name(air, "air")
dps.Name(body, "body")

local figure = dps.LoadMesh("assets/figure.gltf")

local function walked(time)
  return START + PACE * (time % PERIOD)
end

-- How far a place is from the burning edge, which eats in from the back and from above.
local function unburnt(place, time)
  local ahead = place.z - walked(time)
  local ragged = k.noise(7 * place.x, 7 * place.y, 7 * ahead) + 0.5 * k.noise(19 * place.x, 19 * place.y, 19 * ahead)
  return 2.1 - 0.46 * (time % PERIOD) - place.y + 0.9 * ahead + 0.17 * ragged
end

local skin = dps.NewShader(function(s)
  local left = unburnt(s.position, s.time)
  local char = k.mix(0.15, 1, k.smoothstep(0.02, 0.22, left))
  return s.r * char, s.g * char, s.b * char, k.gt(left, 0)
end)

local glow = dps.NewShader(
  function(s)
    local left = unburnt(s.position, s.time)
    local r, g, b, a = k.curve({ { 9, 7, 2.5 }, { 5, 2.2, 0.2 }, { 1.5, 0.35, 0, 0.4 }, { 1, 0.1, 0, 0 } }, left / 0.07)
    return r, g, b, a * k.gt(left, 0)
  end,
  nil,
  {
    vertex = function(s)
      return s.normal * 0.002
    end,
  }
)

dps.NewForceSet(air)
dps.NewWind(0, 0.55, -0.75, 1.8)
dps.NewTurbulence(1.7, 0.55)
dps.EndForceSet()

-- Births are even over the skin, and only those at the edge are kept.
local function at_the_edge(p)
  p.dead = k.gt(k.abs(unburnt(p.position, p.time)), 0.03)
end

local sources = {}

local function shed(name, share)
  dps.BirthKernel(at_the_edge)
  local source = dps.NewMeshShape(figure, 0, 0, START, dps.SOURCE, share * rate, 0.1, 0.1)
  dps.Set(source, { inherit = 0.6 })
  dps.Name(source, name)
  dps.LoadDefaults()
  sources[#sources + 1] = source
end

dps.NewObjectSet(body)
dps.Blend(dps.ADDITIVE)
dps.Sprite(dps.STREAK, 0.015)
dps.Sizef(0.008, 0.003)
dps.Lifetimef(1.3, 0.5)
dps.BrightnessDev(0.3)
dps.ColorOverLife({ { 7, 5, 1.4 }, { 4, 1.9, 0.25 }, { 2, 0.65, 0.05 }, { 1, 0.2, 0, 0 } })
shed("sparks", 1)

dps.Sprite(dps.FREE)
dps.Texture(dps.SQUARE)
dps.Color3f(0.2, 0.18, 0.18)
dps.Sizef(0.014, 0.005)
dps.Spin3f(0, 0, 0, 300, 300, 300)
dps.Lifetimef(1.8, 0.4)
dps.SizeOverLife({ 1, 1, 0 })
shed("ash", 0.12)

dps.Sizef(0)
dps.Light(0.22, 2.6)
dps.Lifetimef(0.6)
dps.ColorOverLife({ "#ff903000", "#ff9030", "#ff601000" })
shed("lights", 0.003)
dps.EndObjectSet()

dps.On("update", function(dt)
  local time = dps.GetTime()
  dps.Pose(figure, "walk", time)
  for _, source in ipairs(sources) do
    dps.MoveTo(source, 0, 0, walked(time), time % PERIOD < dt)
  end
end)

local floor = dps.NewMesh(function()
  dps.Color3f(0.42, 0.41, 0.43)
  scene.box({ 0, -1, 0 }, { 100, 2, 100 })
end)

local grain = scene.grain(0.6, 0.1)

dps.Duration(PERIOD)
dps.LookAt(-4.1, 1.35, 1.5, 0, 1.05, 0.1)
dps.Perspective(36)
dps.ClearColor(0.04, 0.05, 0.08)
dps.Fog(0.04, 0.05, 0.08, 0.11)
dps.Sun(0.35, -0.7, -0.8, 0.85, 0.88, 1)
dps.Ambient(0.17, 0.19, 0.27)
dps.Shadows(true)
dps.Antialias(4)
scene.film(0.6)

dps.On("draw", function()
  dps.Shader(grain)
  dps.DrawMesh(floor)

  dps.Pose(figure, "walk", dps.GetTime())
  dps.Translatef(0, 0, walked(dps.GetTime()))
  dps.Shader(skin)
  dps.Gloss(0.5)
  dps.Color3f(0.8, 0.8, 0.84)
  dps.DrawMesh(figure)

  dps.Shader(glow)
  dps.Blend(dps.ADDITIVE)
  dps.DrawMesh(figure)
end)

dps.Play(embers, air, body)
