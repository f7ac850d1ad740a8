local t = require("testing")
local case = t.case
local expect = t.expect
local refuses = t.refuses
local rig = t.rig

case("particles in a system, and sets from one call", function()
  local ps = dps.GenParticleSystem()
  dps.MaxParticles(ps, 100000000)
  refuses("100000000", dps.MaxParticles, ps, 100000001)
  expect(select("#", dps.GenForceSet(10000)), 10000)
  refuses("10000", dps.GenForceSet, 10001)
end)

case("forces in a set", function()
  local fs = dps.GenForceSet()
  dps.NewForceSet(fs)
  for _ = 1, 1000000 do
    dps.NewDamping(1)
  end
  refuses("1000000 forces", dps.NewDamping, 1)
  dps.EndForceSet()
  dps.Remove(fs)
end)

case("live timers", function()
  local first = dps.After(9, print)
  for _ = 2, 1000000 do
    dps.After(9, print)
  end
  refuses("1000000 live timers", dps.After, 9, print)
  dps.Remove(first)
  dps.After(9, print)
end)

case("stacks and nesting", function()
  local function fills(push, pop)
    for _ = 1, 64 do
      push()
    end
    refuses("64", push)
    for _ = 1, 64 do
      pop()
    end
    refuses("was saved", pop)
  end
  fills(dps.PushState, dps.PopState)
  dps.NewMesh(function()
    fills(dps.PushMatrix, dps.PopMatrix)
  end)
  dps.On("test:deeper", function(left)
    if left > 1 then
      dps.Emit("test:deeper", left - 1)
    end
  end)
  dps.Emit("test:deeper", 64)
  refuses("64 nested", dps.Emit, "test:deeper", 65)
end)

case("operations in a kernel", function()
  local r = rig()
  local function adding(count)
    return function(p)
      for _ = 1, count do
        p.user = p.user + 1
      end
    end
  end
  r:add("Kernel", adding(65536))
  refuses("65536", r.add, r, "Kernel", adding(65537))
  local p = r:launch({ 0, 0, 0 })
  r:step()
  expect(dps.Get(p).user, 65536)
end)

case("a texture's side", function()
  local function white()
    return 1, 1, 1
  end
  assert(dps.NewTexture(16384, 1, white))
  refuses("16384", dps.NewTexture, 1, 16385, white)
end)
