local t = require("testing")
local case = t.case
local expect = t.expect
local refuses = t.refuses

case("there is no way to the system", function()
  for _, name in ipairs({ "io", "debug" }) do
    expect(_G[name], nil)
  end
  for name in pairs(package) do
    assert(name == "preload" or name == "loaded", name)
  end
  local names = {}
  for name in pairs(os) do
    names[#names + 1] = name
  end
  expect(names, { "clock", "date", "difftime", "time" })
  expect(load(string.dump(function() end), "chunk", "b"), nil)
  assert(load("return _G")() == _G)
  refuses("below the script's own folder", dofile, "../../Cargo.toml")
  refuses("below the script's own folder", dps.LoadMesh, "/etc/hostname")
  refuses("not found", require, "io")
  assert(require("dps") == dps and require("testing") == t)
end)

case("pairs and next visit keys in order, and survive removal", function()
  local mixed = { "a", "b", z = 1, y = 2, [true] = 3, [false] = 4, [-0.5] = 5, [9] = 6 }
  local want = { -0.5, 1, 2, 9, "y", "z", false, true }
  for _, start in ipairs({
    pairs,
    function(table)
      return next, table
    end,
  }) do
    local copy = {}
    local keys = {}
    for key, value in pairs(mixed) do
      copy[key] = value
    end
    for key in start(copy) do
      keys[#keys + 1] = key
      copy[key] = nil
      next(copy)
    end
    expect(keys, want)
  end
  local step, state = pairs(setmetatable({}, {
    __pairs = function()
      return ipairs({ "own" })
    end,
  }))
  expect({ step(state, 0) }, { 1, "own" })
end)

case("sorting is stable", function()
  local list = {}
  for i = 1, 1000 do
    list[i] = { key = i * 7919 % 10, place = i }
  end
  table.sort(list, function(a, b)
    return a.key < b.key
  end)
  for i = 2, #list do
    assert(list[i - 1].key < list[i].key or list[i - 1].key == list[i].key and list[i - 1].place < list[i].place)
  end
end)

case("the guarded library behaves as Lua's own", function()
  local list = { 1, 2, 3 }
  table.insert(list, 2, 9)
  table.insert(list, 5, 8)
  table.insert(list, 7)
  expect({ table.remove(list, 1), table.remove(list), table.unpack(list) }, { 1, 7, 9, 2, 3, 8 })
  refuses("position out of bounds", table.insert, list, 9, 0)
  local text = ("ab "):rep(20000) .. "end."
  expect(
    { select(2, text:gsub("%a+%s*", "")), text:match("(%a+)%.$"), (text:find(".", 1, true)) },
    { 20001, "end", 60004 }
  )
  expect({ xpcall(error, function(problem)
    return problem + 1
  end, 1) }, { false, 2 })
  local count = coroutine.wrap(function(n)
    while true do
      n = n + coroutine.yield(n)
    end
  end)
  expect({ count(1), count(2) }, { 1, 3 })
  function string.shout(word) -- luacheck: ignore 142
    return word:upper() .. "!"
  end
  expect(("hey"):shout(), "HEY!")
end)

case("a finalizer runs, but cannot reach the engine", function()
  local problem
  setmetatable({}, {
    __gc = function()
      problem = select(2, pcall(dps.GetTime))
    end,
  })
  collectgarbage()
  collectgarbage()
  assert(problem:find("finalizer"))
end)

case("random numbers cover their range, and a seed repeats them", function()
  math.randomseed(5)
  local first = math.random()
  local seen = {}
  for _ = 1, 200 do
    seen[math.random(-1, 1) + 2] = true
  end
  math.randomseed(5)
  expect({ math.random(), #seen, seen[0] == nil }, { first, 3, true }, 0)
  refuses("interval is empty", math.random, 2, 1)
end)
