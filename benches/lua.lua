-- Plain Lua, for both dps and lua5.4. Prints each case's name, target and nanoseconds for one item.

local ITEMS = 400000

local function filled(size, key)
  local t = {}
  for i = 1, size do
    t[key(i)] = i
  end
  return t
end

local KEYS = {
  {
    "an array",
    3,
    function(i)
      return i
    end,
  },
  {
    "string keys",
    6,
    function(i)
      return "key" .. i * 7919 % 1000003
    end,
  },
  {
    "sparse integers",
    6,
    function(i)
      return i * 7919 % 1000003
    end,
  },
  {
    "tables as keys",
    6,
    function()
      return {}
    end,
  },
}

local function report(name, target, work)
  collectgarbage()
  local started = os.clock()
  work()
  print(name, target, (os.clock() - started) * 1e9 / ITEMS)
end

local function with_pairs(t)
  for _ in pairs(t) do
  end
end
local function with_next(t)
  for _ in next, t do
  end
end

for _, kind in ipairs(KEYS) do
  local name, target, key = table.unpack(kind)
  for _, size in ipairs({ 4, 100, 100000 }) do
    for _, walker in ipairs({ { "pairs", with_pairs }, { "next", with_next } }) do
      local label = ("%s, %s, %d"):format(walker[1], name, size)
      local walk = walker[2]
      local tables = {}
      for i = 1, ITEMS // size do
        tables[i] = filled(size, key)
      end
      report(label .. ", first time", target, function()
        for i = 1, #tables do
          walk(tables[i])
        end
      end)
      local last = tables[#tables]
      report(label .. ", again", target, function()
        for _ = 1, #tables do
          walk(last)
        end
      end)
    end
  end
end

local line = "spark = 12.5, -3 # hot"
local text = ("the quick brown fox, 42 times; "):rep(ITEMS // 31)
local function repeated(work)
  return function()
    for _ = 1, ITEMS do
      work()
    end
  end
end
report(
  "find, plain",
  "",
  repeated(function()
    return line:find("hot", 1, true)
  end)
)
report(
  "match, captures",
  "",
  repeated(function()
    return line:match("^(%w+)%s*=%s*([%d.]+)")
  end)
)
report(
  "match, trimming",
  "",
  repeated(function()
    return line:match("^%s*(.-)%s*$")
  end)
)
report("gmatch, words", "", function()
  for _ in text:gmatch("%a+") do
  end
end)
report("gsub, a template", "", function()
  return text:gsub("(%d+) (%a+)", "%2 %1")
end)
report("gsub, a function", "", function()
  return text:gsub("[aeiou]", string.upper)
end)

local list = filled(ITEMS, KEYS[1][3])
for i = 1, ITEMS do
  list[i] = i * 7919 % 1000003
end
report("sort", "", function()
  table.sort(list, function(a, b)
    return a > b
  end)
end)
report("a loop with branches", "", function()
  local sum = 0
  for i = 1, 20 * ITEMS do
    if i % 3 == 0 then
      sum = sum + i
    else
      sum = sum - 1
    end
  end
end)
report("calls", "", function()
  for _ = 1, 5 do
    repeated(function()
      return math.abs(-1)
    end)()
  end
end)
report("sin", "", function()
  for i = 1, ITEMS do
    math.sin(i * 0.01)
  end
end)
report("a power", "", function()
  for i = 1, ITEMS do
    local _ = i ^ 1.5
  end
end)
