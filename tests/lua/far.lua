-- Particles far from the origin, where one step can be smaller than the rounding of a place.

local t = require("testing")
local case = t.case
local expect = t.expect
local rig = t.rig

-- The gap between two 32-bit numbers of this size.
local function rounding(place)
  return 2 ^ (math.floor(math.log(math.abs(place), 2)) - 23)
end

case("a slow particle keeps its speed at any distance", function()
  for _, far in ipairs({ 300, 1e4, -1e5, 3e6 }) do
    local r = rig()
    local p = r:launch({ far, 0, far }, { 0.02, 0.5, -0.3 })
    r:run(10)
    expect({ dps.GetPosition(p) }, { far + 0.2, 5, far - 3 }, math.max(rounding(far), 1e-3))
  end
end)

case("a weak force moves it as it would at the origin", function()
  local r = rig()
  r:add("Gravity", 0.01, 0, 0)
  r:add("Damping", 0.1)
  local near = r:launch({ 0, 0, 0 })
  local far = r:launch({ 2e4, 0, 0 })
  r:run(10)
  expect(dps.GetPosition(far) - 2e4, (dps.GetPosition(near)), rounding(2e4))
end)

case("it slides along a floor, and stays above it", function()
  local r = rig()
  r:add("Gravity", 0, -10, 0)
  r:add("Plane", 0, 1e4, 0, 0, 1, 0, dps.COLLIDE, 0, 0, 0)
  local p = r:launch({ 1e4, 1e4 + 0.5, 0 }, { 0.02, 0, 0 })
  r:run(10, 60, function()
    assert(select(2, dps.GetPosition(p)) >= 1e4)
  end)
  expect(dps.GetPosition(p), 1e4 + 0.2, 0.005)
end)

case("its path is the same whatever else is in its system", function()
  local function path_among(count)
    local r = rig()
    r:add("Gravity", 0.003, 0, 0)
    for index = 1, count do
      r:launch({ index % 2 * 5e4, 0, 0 }, { 1, 0, 0 })
    end
    local far = r:launch({ 1e4, 0, 0 }, { 0.013, 0, 0 })
    local near = r:launch({ 1, 0, 0 }, { 0.013, 0, 0 })
    r:run(5)
    return { dps.GetPosition(far), (dps.GetPosition(near)) }
  end
  expect(path_among(300), path_among(0), 0)
end)

case("a new place drops what was carried", function()
  local r = rig()
  local p = r:launch({ 1e6, 0, 0 }, { 1, 0, 0 })
  r:step()
  dps.Set(p, { position = { 0, 0, 0 }, velocity = { 0, 0, 0 } })
  r:run(1)
  expect({ dps.GetPosition(p) }, { 0, 0, 0 }, 0)
end)
