-- The standard library as scripts see it: repeatable, interruptible, and each party's own.
-- This runs once for each Lua state, and returns the function that makes a party's globals.

---@class dps.Native
---@field reach fun(call: function, co: thread, ...): ... Calls with `co` in the time limit's reach.
---@field finalize fun(resume: function, co: thread, object: table) The same, with `dps` closed.
---@field is_expired fun(): boolean
---@field harmless_length fun(pattern: string): integer
---@field rehearse fun(search: string, subject: string, pattern: string, start: any)

---@class dps.Party
---@field dps table
---@field write fun(line: string)
---@field random function
---@field randomseed function
---@field compile fun(file: string, globals: table): function
---@field find fun(name: string): function|nil, any A module's chunk and file, or else a mod's value.

---@type dps.Native, table
local native, string_fallback = ...

local raw_next, raw_xpcall, raw_load, raw_collect = next, xpcall, load, collectgarbage
local raw_getmetatable, raw_setmetatable = getmetatable, setmetatable
local raw_sort, raw_move, raw_insert, raw_remove = table.sort, table.move, table.insert, table.remove
local raw_resume, raw_close, create = coroutine.resume, coroutine.close, coroutine.create
local rawget, rawset, select, type, error, tointeger = rawget, rawset, select, type, error, math.tointeger

--- More steps than a loop in C may take, since the time limit cannot stop one.
local LONG = 1 << 20

---@param from table
---@param into table?
---@return table
local function copy(from, into)
  into = into or {}
  for key, value in raw_next, from do into[key] = value end
  return into
end

--- Raises Lua's own message, at the line that called the caller.
---@param value any
---@param wanted string
---@param position integer
---@param name string
local function expect(value, wanted, position, name)
  if type(value) ~= wanted then
    error(("bad argument #%d to '%s' (%s expected, got %s)"):format(position, name, wanted, type(value)), 3)
  end
end

-- Order. Lua's own depends on a seed that differs from run to run, so keys are visited sorted.

local RANKS = { number = 1, string = 2, boolean = 3 }

---@param a any
---@param b any
---@return boolean
local function precedes(a, b)
  local rank, other = RANKS[type(a)] or 4, RANKS[type(b)] or 4
  if rank ~= other then return rank < other end
  if rank <= 2 then return a < b end
  if rank == 3 then return b and not a end
  return ("%p"):format(a) < ("%p"):format(b)
end

--- A merge sort: stable, and free of the pivots that Lua's own takes from the clock.
---@param list any[]
---@param count integer
---@param less fun(a: any, b: any): boolean
---@return any[] sorted `list` or another table
local function merge_sort(list, count, less)
  local spare, width = {}, 1
  while width < count do
    for start = 1, count, 2 * width do
      local left, right, stop = start, start + width, start + 2 * width - 1
      local middle = right
      if stop > count then stop = count end
      for at = start, stop do
        if right <= stop and (left >= middle or less(list[right], list[left])) then
          spare[at], right = list[right], right + 1
        else
          spare[at], left = list[left], left + 1
        end
      end
    end
    list, spare, width = spare, list, 2 * width
  end
  return list
end

---@param t table
---@return any[]
local function sorted_keys(t)
  local keys, count, kind, in_order = {}, 0, nil, true
  for key in raw_next, t do
    count = count + 1
    keys[count] = key
    if key ~= count then in_order = false end
    if not in_order then
      kind = kind or type(keys[1])
      if type(key) ~= kind then kind = "mixed" end
    end
  end
  if in_order then return keys end
  if (kind == "string" or kind == "number") and count < LONG then
    raw_sort(keys)
    return keys
  end
  return merge_sort(keys, count, precedes)
end

--- The sorted keys of the tables that `next` is walking.
local walks = raw_setmetatable({}, { __mode = "k" })

---@param t table
---@param key any
---@return any, any
local function next(t, key)
  expect(t, "table", 1, "next")
  if key == nil then
    walks[t] = nil
    for other in raw_next, t do
      if key == nil or precedes(other, key) then key = other end
    end
    if key == nil then return nil end
    return key, rawget(t, key)
  end
  local keys = walks[t] or sorted_keys(t)
  local low, high = 1, #keys + 1
  while low < high do
    local middle = (low + high) // 2
    if precedes(key, keys[middle]) then high = middle else low = middle + 1 end
  end
  for at = low, #keys do
    local value = rawget(t, keys[at])
    if value ~= nil then
      walks[t] = keys
      return keys[at], value
    end
  end
  walks[t] = nil
  return nil
end

local raw_pairs = pairs

---@param t table
---@return function, any, any
local function pairs(t)
  if raw_getmetatable(t) ~= nil and type(t) ~= "string" then
    local step, state, first = raw_pairs(t)
    if step ~= raw_next then return step, state, first end
  end
  expect(t, "table", 1, "pairs")
  local keys, at = sorted_keys(t), 0
  return function(_, last)
    if last ~= keys[at] then return next(t, last) end
    for place = at + 1, #keys do
      local key = keys[place]
      local value = rawget(t, key)
      if value ~= nil then
        at = place
        return key, value
      end
    end
  end, t, nil
end

-- Tables and strings. What could loop for long in C is done in Lua, or rehearsed first.

local table, string, coroutine = copy(table), copy(string), copy(coroutine)

local function ascending(a, b) return a < b end

function table.sort(list, less)
  expect(list, "table", 1, "sort")
  if less ~= nil then expect(less, "function", 2, "sort") end
  local count = #list
  table.move(merge_sort(table.move(list, 1, count, 1, {}), count, less or ascending), 1, count, 1, list)
end

function table.move(from, first, last, to, into)
  local low, high, target = tointeger(first), tointeger(last), tointeger(to)
  if not (low and high and target) or high + 0.0 - low < LONG then return raw_move(from, first, last, to, into) end
  into = into or from
  if target > low and into == from then
    for at = high, low, -1 do into[at - low + target] = from[at] end
  else
    for at = low, high do into[at - low + target] = from[at] end
  end
  return into
end

function table.insert(list, ...)
  if select("#", ...) ~= 2 or type(list) ~= "table" then return raw_insert(list, ...) end
  local count, position, value = #list, tointeger((...)), select(2, ...)
  if not position or position < 1 or position > count + 1 then return raw_insert({}, ...) end
  table.move(list, position, count, position + 1)
  list[position] = value
end

function table.remove(list, at)
  local position = type(list) == "table" and at ~= nil and tointeger(at)
  local count = position and #list
  if not position or position < 1 or position >= count then return raw_remove(list, at) end
  local value = list[position]
  table.move(list, position + 1, count, position)
  list[count] = nil
  return value
end

local raw_rep = string.rep

function string.rep(text, count, separator)
  if text == "" and (separator or "") == "" and tointeger(count) then return "" end
  return raw_rep(text, count, separator)
end

local harmless = raw_setmetatable({}, {
  __index = function(known, pattern)
    local length = native.harmless_length(pattern)
    if #pattern < 64 and (rawget(known, 1) or 0) < 256 then
      known[1], known[pattern] = (rawget(known, 1) or 0) + 1, length
    end
    return length
  end,
})

for _, name in ipairs { "find", "match", "gmatch", "gsub" } do
  local raw = string[name]
  string[name] = function(subject, pattern, ...)
    if type(pattern) == "string" and (type(subject) ~= "string" or #subject > harmless[pattern]) then
      native.rehearse(name == "find" and select(2, ...) and "plain" or name, subject, pattern, (...))
    end
    return raw(subject, pattern, ...)
  end
end

-- Methods on strings are the same for everyone, but for what the running party has added.
local string_metatable = raw_getmetatable("")
string_metatable.__index = raw_setmetatable(copy(string), string_fallback)
string_metatable.__metatable = false

-- Coroutines, message handlers and finalizers: the places that a hook does not reach by itself.

function coroutine.resume(co, ...)
  expect(co, "thread", 1, "resume")
  return native.reach(raw_resume, co, ...)
end

function coroutine.close(co)
  expect(co, "thread", 1, "close")
  local status = coroutine.status(co)
  if status == "running" or status == "normal" then error(("cannot close a %s coroutine"):format(status), 2) end
  return native.reach(raw_close, co)
end

local function unwrap(co, succeeded, ...)
  if succeeded then return ... end
  if coroutine.status(co) == "dead" then native.reach(raw_close, co) end
  error((...), 0)
end

function coroutine.wrap(body)
  expect(body, "function", 1, "wrap")
  local co = create(body)
  return function(...) return unwrap(co, native.reach(raw_resume, co, ...)) end
end

local function xpcall(body, handler, ...)
  expect(handler, "function", 2, "xpcall")
  return raw_xpcall(body, function(problem)
    if native.is_expired() then return problem end
    return handler(problem)
  end, ...)
end

--- Lua runs `__gc` with hooks off. So an object is never marked for it; a guard that dies with the
--- object is, and runs the finalizer in a coroutine.
local guards = raw_setmetatable({}, { __mode = "k" })
local guard_metatable = {
  __gc = function(guard)
    guards[guard.object] = nil
    local finalizer = rawget(guard.metatable, "__gc")
    if type(finalizer) == "function" then native.finalize(raw_resume, create(finalizer), guard.object) end
  end,
}

local function setmetatable(object, metatable)
  local finalizer = nil
  if type(metatable) == "table" then finalizer = rawget(metatable, "__gc") end
  if finalizer == nil then return raw_setmetatable(object, metatable) end
  rawset(metatable, "__gc", nil)
  local succeeded, problem = pcall(raw_setmetatable, object, metatable)
  rawset(metatable, "__gc", finalizer)
  if not succeeded then error(problem, 2) end
  guards[object] = guards[object] or raw_setmetatable({ object = object }, guard_metatable)
  guards[object].metatable = metatable
  return object
end

--- All parties share one collector, so none may stop or tune it.
local function collectgarbage(option, ...)
  if option == "stop" or option == "restart" or option == "setpause" or option == "setstepmul" then return 0 end
  if option == "incremental" or option == "generational" then return "incremental" end
  return raw_collect(option, ...)
end

-- What each party has for itself.

local shared = {
  _VERSION = _VERSION, assert = assert, collectgarbage = collectgarbage, error = error, ipairs = ipairs,
  next = next, pairs = pairs, pcall = pcall, rawequal = rawequal, rawget = rawget, rawlen = rawlen,
  rawset = rawset, select = select, setmetatable = setmetatable, tonumber = tonumber, tostring = tostring,
  type = type, warn = function() end, xpcall = xpcall,
}
local libraries = {
  coroutine = coroutine, math = math, string = string, table = table, utf8 = utf8,
  os = { clock = os.clock, date = os.date, difftime = os.difftime, time = os.time },
}

---@param party dps.Party
---@param loaded table<string, any>
---@return fun(name: string): any, string?
local function make_require(party, loaded)
  local loading = {}
  return function(name)
    expect(name, "string", 1, "require")
    if loaded[name] ~= nil then return loaded[name] end
    if loading[name] then error(("require: '%s' requires itself, directly or through others"):format(name), 2) end
    local chunk, found = party.find(name)
    if not chunk then return found end
    loading[name] = true
    local _ <close> = raw_setmetatable({}, { __close = function() loading[name] = nil end })
    local value = chunk(name, found)
    loaded[name] = value == nil or value
    return loaded[name], found
  end
end

---@param party dps.Party
---@return table globals
return function(party)
  local globals, loaded = copy(shared), { dps = party.dps }
  for name, library in raw_next, libraries do loaded[name] = copy(library) end
  copy(loaded, globals)
  globals._G, globals.require = globals, make_require(party, loaded)
  globals.math.random, globals.math.randomseed = party.random, party.randomseed

  function globals.print(...)
    local words = table.pack(...)
    for at = 1, words.n do words[at] = tostring(words[at]) end
    party.write(table.concat(words, "\t"))
  end

  function globals.load(chunk, name, _, ...)
    if select("#", ...) > 0 then return raw_load(chunk, name, "t", ...) end
    return raw_load(chunk, name, "t", globals)
  end

  function globals.loadfile(file, _, own_globals)
    local succeeded, result = pcall(party.compile, file, own_globals or globals)
    if succeeded then return result end
    return nil, result
  end

  function globals.dofile(file) return party.compile(file, globals)() end

  local own_string_metatable = { __index = globals.string }
  function globals.getmetatable(value)
    if type(value) == "string" then return own_string_metatable end
    return raw_getmetatable(value)
  end

  return globals
end
