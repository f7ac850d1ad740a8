-- Where the sandbox has functions of its own, they behave as Lua's, but for the order of keys.

local t = require("testing")
local case = t.case
local expect = t.expect
local refuses = t.refuses

local function keys_of(...)
  local keys = {}
  for key in ... do
    keys[#keys + 1] = key
  end
  return keys
end

-- Keys of every type, in the order in which they must come.
local ORDERED = {
  -math.huge,
  -2.0 ^ 64,
  math.mininteger,
  -(1 << 53) - 1,
  -(1 << 53),
  -1.5,
  -1,
  0,
  1e-300,
  1,
  1.5,
  2,
  3,
  4,
  5,
  6,
  7,
  8,
  1 << 53,
  (1 << 53) + 1,
  math.maxinteger - 1,
  math.maxinteger,
  2.0 ^ 63,
  math.huge,
  "",
  "\0",
  "\0\0",
  "1",
  "B",
  "a",
  "a\0",
  "a long shared prefix, 1",
  "a long shared prefix, 10",
  "a long shared prefix, 2",
  "abcdefg",
  "abcdefgh",
  "abcdefgi",
  ("z"):rep(100),
  "\200",
  false,
  true,
  assert,
  type,
  math.cos,
  math.sin,
}
for i = 1, 5 do
  table.insert(ORDERED, { ("x"):rep(1000 - 150 * i) })
  table.insert(ORDERED, coroutine.create(print))
  table.insert(ORDERED, function()
    return i
  end)
  table.insert(ORDERED, ("x"):gmatch("x"))
  collectgarbage()
end

case("next and pairs agree with a list through any changes", function()
  for round = 1, 60 do
    local set = {}
    local held = {}
    local reach = round % 3 == 0 and 8 or #ORDERED
    local function pick()
      return reach == 8 and 9 + math.random(8) or math.random(reach)
    end
    local function following(place)
      for at = place + 1, #ORDERED do
        if held[at] then
          return ORDERED[at], held[at]
        end
      end
    end
    for step = 1, 300 do
      local place = pick()
      local action = math.random(round + 8)
      if action <= 4 then
        held[place] = action <= 2 and step or nil
        if action % 2 == 0 then
          set[ORDERED[place]] = held[place]
        else
          rawset(set, ORDERED[place], held[place])
        end
      elseif action == 5 then
        local want = {}
        for at, key in ipairs(ORDERED) do
          if held[at] then
            want[#want + 1] = key
          end
        end
        local got = keys_of(pairs(set))
        assert(#got == #want)
        for at = 1, #want do
          assert(got[at] == want[at])
        end
      else
        if action % 3 == 0 then
          place = 0
        end
        local key, value = next(set, ORDERED[place])
        local want_key, want_value = following(place)
        assert(key == want_key and value == want_value)
      end
      if step % 100 == 0 then
        collectgarbage()
      end
    end
  end
end)

case("a large table comes in order", function()
  local set = {}
  for i = 1, 50000 do
    set[("%05d"):format(i * 7919 % 50000)] = true
  end
  for _, keys in ipairs({ keys_of(pairs(set)), keys_of(next, set) }) do
    expect(#keys, 50000)
    for i, key in ipairs(keys) do
      assert(tonumber(key) == i - 1)
    end
  end
end)

case("next sees a key however it was added", function()
  local adders = {
    function(list)
      list[21] = 0
    end,
    function(list)
      rawset(list, 21, 0)
    end,
    function(list)
      table.insert(list, 0)
    end,
    function(list)
      table.move({ 0 }, 1, 1, 21, list)
    end,
  }
  for _, add in ipairs(adders) do
    local list = { name = true }
    for i = 1, 20 do
      list[i] = i
    end
    expect(#keys_of(next, list), 21)
    add(list)
    expect({ next(list, 20) }, { 21, 0 })
  end
end)

case("pairs leaves out keys that are added meanwhile, and its iterator takes any key", function()
  for _, set in ipairs({ { 1, 2, 3 }, { 1, 2, x = 3 } }) do
    local visits = 0
    for _ in pairs(set) do
      set[#set + 1], visits = 0, visits + 1
    end
    expect(visits, 3)
    local step = pairs(set)
    expect({ step(set, 2), step(set, 1), step(set), step({ other = 7 }) }, { 3, 2, 1, "other", 7 })
  end
end)

case("a traversal keeps no weak key alive", function()
  local weak = setmetatable({}, { __mode = "k" })
  for i = 1, 100 do
    weak[{}] = i
  end
  keys_of(pairs(weak))
  keys_of(next, weak)
  collectgarbage()
  expect(next(weak), nil)
end)

case("an error names its function and the caller's line", function()
  local messages = {
    ["table.insert(nil, 1)"] = "bad argument #1 to 'insert' (table expected, got nil)",
    ["table.move({}, 1, 2)"] = "bad argument #4 to 'move' (number expected, got no value)",
    ["table.move({}, 1, math.maxinteger, 2)"] = "bad argument #4 to 'move' (destination wrap around)",
    ["table.sort({ 1, 2 }, 3)"] = "bad argument #2 to 'sort' (function expected, got number)",
    ["('x'):find({})"] = "bad argument #1 to 'find' (string expected, got table)",
    ["('x'):gsub('x')"] = "bad argument #2 to 'gsub' (string/function/table expected, got no value)",
    ["('x'):rep(1.5)"] = "bad argument #1 to 'rep' (number has no integer representation)",
    ["('x'):match('[')"] = "malformed pattern (missing ']')",
    ["next(1)"] = "bad argument #1 to 'next' (table expected, got number)",
    ["load({})"] = "bad argument #1 to 'load' (function expected, got table)",
    ["setmetatable(1, {})"] = "bad argument #1 to 'setmetatable' (table expected, got number)",
    ["collectgarbage('x')"] = "bad argument #1 to 'collectgarbage' (invalid option 'x')",
    ["math.random('x')"] = "bad argument #1 to 'random' (number expected, got string)",
    ["coroutine.close(coroutine.running())"] = "cannot close a running coroutine",
  }
  for call, message in pairs(messages) do
    expect({ pcall(load("local _ = " .. call, "=here")) }, { false, "here:1: " .. message })
  end
  expect({ pcall(table.sort, { {}, {} }) }, { false, "attempt to compare two table values" })
  refuses("'string.find'", string.find)
end)

case("the library takes numeric strings, and dps does not", function()
  expect(
    { math.random("4", " 0x4 "), math.randomseed("7"), table.move({ 5 }, "1", "1", "2")[2], ("a"):rep("2") },
    { 4, 7, 5, "aa" }
  )
  expect(math.abs(("0"):rep(1023) .. "7"), 7)
  refuses("number expected", math.abs, ("0"):rep(1024) .. "7")
  refuses("got the string", dps.Massf, "2")
end)

case("numbers are read and written in one way", function()
  expect(
    { tonumber(" 1.5e1\n"), tonumber("+.5"), tonumber("0x1.8p1"), tonumber("1e999") },
    { 15, 0.5, 3, math.huge },
    0
  )
  for _, text in ipairs({ "1,5", ".", "1e", "inf", "nan", "1 2", "0x" }) do
    expect(tonumber(text), nil)
  end
  expect(
    { tostring(0 / 0), tostring(-(0 / 0)), ("%5.1f %d"):format(0.25, 3), tostring(2 ^ 53) },
    { "nan", "nan", "  0.2 3", "9.007199254741e+15" }
  )
end)

case("a surplus argument is counted, and only a near name is offered", function()
  refuses("expected at most 1 argument, got 3", dps.Userf, 7, 8, 9)
  refuses("did you mean 'dps.NewVortex'?", function()
    return dps.NewVortx
  end)
  assert(not select(
    2,
    pcall(function()
      return dps.NewTeapot
    end)
  ):find("did you mean"))
end)

case("next agrees with pairs while a table grows and shrinks", function()
  math.randomseed(3)
  local keys = { true, false, 0.5, -3, "", "a" }
  for index = 1, 40 do
    keys[#keys + 1] = index
    keys[#keys + 1] = "key" .. index
  end
  local subject = {}
  for step = 1, 4000 do
    local first = next(subject)
    local after, state = pairs(subject)
    assert(first == after(state), step)
    if first ~= nil and math.random(3) == 1 then
      subject[first] = nil
    end
    subject[keys[math.random(#keys)]] = math.random(4) > 1 and step or nil
  end
end)
