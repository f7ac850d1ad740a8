-- An hourglass. The sand is grains, and the glass is a mesh that they collide with. Now and then it turns
-- over. It is scenery, and never finishes.

local scene = require("lib.scene")

dps.Pooled()
local fineness = dps.Param("fineness", 1, { min = 0.25, max = 2 })
local friction = dps.Param("friction", 0.35, { min = 0, max = 2 })

local k = dps.kernel
local RADIUS, PERIOD = 0.024 / fineness, 11
local HEIGHT, NECK, BELLY = 1.5, 0.16 / math.sqrt(fineness), 0.8

local sand = dps.GenParticleSystem()
local forces = dps.GenForceSet()
local vessel, templates = dps.GenObjectSet(2)
dps.Name(sand, "sand")
dps.Name(forces, "forces")
dps.Name(vessel, "vessel")
dps.Name(templates, "templates")

dps.NewForceSet(forces)
dps.NewGravity(0, -9.8, 0)
dps.NewGrains(RADIUS, { friction = friction })
dps.EndForceSet()

local function width_at(y)
  return k.mix(NECK, BELLY, k.smoothstep(0, 1.05, math.abs(y)))
end

-- Draws the glass, with so many faces round it.
local function bulbs(sides, rings)
  for ring = -rings, rings - 1 do
    dps.Begin(dps.TRIANGLE_STRIP)
    for side = 0, sides do
      local angle = 2 * math.pi * (side % sides) / sides
      for _, y in ipairs({ HEIGHT * ring / rings, HEIGHT * (ring + 1) / rings }) do
        local slope = (width_at(y + 0.01) - width_at(y - 0.01)) / 0.02
        dps.Normal3f(math.cos(angle), -slope, math.sin(angle))
        dps.Vertex3f(width_at(y) * math.cos(angle), y, width_at(y) * math.sin(angle))
      end
    end
    dps.End()
  end
end

local function lids(radius, thickness)
  for turn = -90, 90, 180 do
    dps.PushMatrix()
    dps.Rotatef(turn, 1, 0, 0)
    dps.Translatef(0, 0, HEIGHT)
    dps.SolidRing(0, radius)
    dps.SolidCylinder(radius, radius, thickness)
    dps.Translatef(0, 0, thickness)
    dps.SolidRing(0, radius)
    dps.PopMatrix()
  end
end

local walls = dps.NewMesh(function()
  bulbs(16, 8)
  lids(1, 0.1)
end)
dps.NewObjectSet(vessel)
local glass = dps.NewMeshShape(walls, 0, 0, 0, dps.COLLIDE, 0.25, 0, 0)
dps.EndObjectSet()

dps.NewObjectSet(templates)
dps.Texture(dps.DISC)
dps.Lit(1)
dps.CastShadow(1)
dps.Sizef(2.4 * RADIUS)
dps.Palette({ "#f0c878", "#e2ac58", "#f8dc9c", "#c88c48" })
dps.PositionDev(0.02 * RADIUS, 0, 0.02 * RADIUS)
local heap = dps.NewCone(0, 1.45, 0, 0, 0.02, 0, 0, 0.76, dps.SOURCE, 0, 0, 0)
dps.Name(heap, "heap")
dps.EndObjectSet()
dps.BurstGrid(heap, sand, 2.02 * RADIUS)
dps.LoadDefaults()

local function degrees()
  local turns, time = dps.GetTime() // PERIOD, dps.GetTime() % PERIOD
  return 180 * (turns + k.smoothstep(PERIOD - 2, PERIOD, time))
end

dps.On("update", function()
  dps.TurnTo(glass, 0, 0, degrees())
end)

local shell = dps.NewMesh(function()
  bulbs(48, 24)
end)
local frame = dps.NewMesh(function()
  dps.Color3f(0.45, 0.27, 0.16)
  lids(1.08, 0.13)
  for post = 0, 2 do
    dps.PushMatrix()
    dps.Rotatef(120 * post + 90, 0, 1, 0)
    dps.Translatef(0.96, HEIGHT, 0)
    dps.Rotatef(90, 1, 0, 0)
    dps.SolidCylinder(0.045, 0.045, 2 * HEIGHT)
    dps.PopMatrix()
  end
end)
local sheen = dps.NewShader(function(s) -- glass shows most where it is grazed
  return 0.8, 0.9, 1, 0.025 + 0.5 * (1 - k.abs(k.dot(s.normal, s.view))) ^ 3
end)

dps.LookAt(0, 0.7, 5.6, 0, -0.05, 0)
dps.ClearColor(0.1, 0.12, 0.16)
dps.Sun(-0.8, -0.45, -0.7, 1.2, 1.12, 1)
dps.Ambient(0.42, 0.43, 0.5)
dps.Shadows(true)
dps.Antialias(4)
scene.film(0.1)

dps.On("draw", function()
  dps.Rotatef(degrees(), 0, 0, 1)
  dps.Gloss(0.6)
  dps.DrawMesh(frame)
  dps.Layer(1)
  dps.Shader(sheen)
  dps.DrawMesh(shell)
end)

dps.Play(sand, forces, vessel)
