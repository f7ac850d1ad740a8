-- Calls every function with arbitrary arguments, in arbitrary order, from every kind of place.
-- Nothing may panic, every refusal is a string, and a refused call changes nothing.

local t = require("testing")

-- Callbacks run under the storm's own pcall, which would swallow an error, so a failure is printed.
local function check(holds, failure)
  if not holds then
    print("FAIL " .. failure)
  end
  return holds
end

local r = t.rig()
local names = {}
local handles = { r.ps, r.fs, r.os }
local accepted = {}
local calls = 0
local ending = { Quit = true, Restart = true, Prewarm = true }
for name, value in pairs(dps) do
  if type(value) == "function" and not ending[name] then
    names[#names + 1] = name
  end
end

local function pick(list)
  return list[math.random(#list)]
end
local numbers = { 0, 1, 1, 1, 2, 2, 3, 0.5, 0.25, 40 }
local oddities = {
  -1,
  1e-30,
  1e-45,
  3e38,
  -3e38,
  1e300,
  0 / 0,
  math.huge,
  math.mininteger,
  math.maxinteger,
  true,
  false,
  "",
  "x",
  "a:b",
  "update",
  "draw",
  "forces",
  "\xff\0",
  {},
  { 1, 2, 3 },
  { { 0, 1 }, { 1, 0 } },
  { position = { 3e38, 0, 0 } },
  { enabled = false },
  { inverted = true },
  { action = dps.SOURCE, rate = 50 },
  { action = dps.AVOID },
  { theta = 1 },
  { min = 0, max = 9 },
  coroutine.create(print),
  { stick = true, align = true },
  { bursts = { { 0, 3 } }, period = 0.1, per_distance = 2 },
  { "#ff8000" },
  dps.FREE,
  dps.COLLIDE,
  dps.SOURCE,
  dps.AVOID,
  dps.KILL,
  dps.UNIFORM,
  dps.STREAK,
  dps.ADDITIVE,
  dps.SMOKE,
  dps.QUADS,
  dps.LINES,
  function() end,
  function()
    return 1, 1, 1
  end,
  function()
    return 0 / 0, 3e38, 0
  end,
}

local function flat(value)
  if type(value) ~= "table" then
    return tostring(value)
  end
  local parts = {}
  for index, part in ipairs(value) do
    parts[index] = flat(part)
  end
  return table.concat(parts, ",")
end

local function fingerprint()
  local parts = {}
  for _, handle in ipairs(handles) do
    local is_set, count = pcall(dps.Count, handle)
    local has_properties, properties = pcall(dps.Get, handle)
    parts[#parts + 1] = is_set and count or tostring(dps.IsAlive(handle))
    for _, value in pairs(has_properties and properties or {}) do
      parts[#parts + 1] = flat(value)
    end
  end
  return table.concat(parts, " ")
end

-- The error says which argument is wrong, so the call is mended a few times to get further.
local function arguments_for(call)
  local arguments = {}
  for _ = 1, 40 do
    local before = calls % 40 == 0 and fingerprint()
    local passed, result = pcall(call, table.unpack(arguments))
    calls = calls + 1
    if passed then
      return true, result
    end
    if not check(type(result) == "string", "an error that is not a string") then
      return false
    end
    check(not before or call == dps.IterateParticles or before == fingerprint(), "it changed something: " .. result)
    local pool = result:find("expected a handle") and handles
      or result:find("expected a [%a ]*number") and math.random() < 0.95 and numbers
    local place = #arguments + (result:find("got nothing") and 1 or 0)
    if place == 0 or not result:find("expected") then
      return false
    end
    arguments[pool and not result:find("got nothing") and math.random(place) or place] = pick(pool or oddities)
  end
end

local depth = 0
local mesh_calls = 0
local function storm(count)
  if depth > 1 then
    return
  end
  depth = depth + 1
  pcall(dps.NewParticleSystem, r.ps)
  pcall(dps.NewForceSet, r.fs)
  pcall(dps.NewObjectSet, r.os)
  for _ = 1, count do
    local name = pick(names)
    if accepted[name] then
      name = pick(names)
    end
    local passed, result = arguments_for(dps[name])
    accepted[name] = accepted[name] or passed
    if math.type(result) == "integer" and name:find("^[NG]e[wn]") then
      handles[4 + math.random(0, math.min(#handles - 3, 12))] = result
    end
  end
  pcall(dps.EndParticleSystem)
  pcall(dps.EndForceSet)
  pcall(dps.EndObjectSet)
  pcall(dps.End)
  depth = depth - 1
end

local function stir()
  if not (dps.IsAlive(r.ps) and dps.IsAlive(r.fs) and dps.IsAlive(r.os)) or math.random() < 0.1 then
    r = t.rig()
    handles[1] = r.ps
    handles[2] = r.fs
    handles[3] = r.os
    r:add("Plane", 0, 0, 0, 0, 1, 0, dps.COLLIDE, 0, 1, 0)
  end
  dps.LoadDefaults()
  dps.MaxParticles(r.ps, 200)
  dps.Lifetimef(0.05)
  dps.DieFunc(function()
    storm(3)
  end)
  dps.CollideFunc(function()
    storm(3)
  end)
  dps.MeshFunc(function()
    mesh_calls = mesh_calls + 1
    storm(1)
  end)
  r:launch({ 0, 0.01, 0 }, { 0, -1, 0 })
  dps.TimeIncrementf(1 / 60)
  local passed, problem = pcall(dps.IterateParticles, r.ps, r.fs, r.os)
  check(passed or problem:find("three numbers") or problem:find("memory limit"), problem)
end

storm(300)
dps.Every(0.1, function()
  storm(5)
end)
dps.Start(function()
  while true do
    storm(3)
    coroutine.yield()
  end
end)
dps.On("update", function()
  storm(10)
  stir()
end)
dps.On("draw", function()
  storm(10)
  pcall(dps.DrawObjects, r.os)
  pcall(dps.DrawParticleSystem, r.ps)
end)
dps.After(4.9, function()
  local count = 0
  for _, passed in pairs(accepted) do
    count = count + (passed and 1 or 0)
  end
  t.case("most functions were reached with arguments that they take", function()
    assert(count > 0.8 * #names, count)
  end)
  t.case("mesh callbacks were reached", function()
    assert(mesh_calls > 0)
  end)
end)
