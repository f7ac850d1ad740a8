-- The globals that scripts see. This runs once for each Lua state, after library.rs has replaced
-- some of Lua's functions, and returns the function that makes a mod's own copy of them.

---@class dps.ModEnv
---@field dps table
---@field random function
---@field randomseed function
---@field compile fun(file: string, globals: table): function
---@field find fun(name: string): function|nil, any A module's chunk and file, or else a mod's value.

---@type function, table
local unordered_next, string_fallback = ...

---@param from table
---@param into table?
---@return table
local function copy(from, into)
  into = into or {}
  for key, value in unordered_next, from do
    into[key] = value
  end
  return into
end

-- Methods on strings are the same for everyone, but for what the running mod has added.
local string_metatable = getmetatable("")
string_metatable.__index = setmetatable(copy(string), string_fallback)
string_metatable.__metatable = false

local shared = {
  _VERSION = _VERSION,
  assert = assert,
  collectgarbage = collectgarbage,
  error = error,
  ipairs = ipairs,
  next = next,
  pairs = pairs,
  pcall = pcall,
  rawequal = rawequal,
  rawget = rawget,
  rawlen = rawlen,
  rawset = rawset,
  select = select,
  setmetatable = setmetatable,
  tonumber = tonumber,
  tostring = tostring,
  type = type,
  warn = warn,
  xpcall = xpcall,
}
local libraries = {
  coroutine = coroutine,
  math = math,
  string = string,
  table = table,
  utf8 = utf8,
  os = { clock = os.clock, date = os.date, difftime = os.difftime, time = os.time },
}

--- Every function of Lua's that a script can get hold of, in a fixed order.
---@return function[]
local function list_library()
  local list = { (ipairs({})), (utf8.codes("")), (utf8.codes("", true)) }
  local function add(from)
    for _, value in pairs(from) do
      if type(value) == "table" then
        add(value)
      elseif type(value) == "function" then
        list[#list + 1] = value
      end
    end
  end
  add({ shared, libraries })
  return list
end

---@param env dps.ModEnv
---@param loaded table<string, any>
---@param preload table<string, function>
---@return fun(name: string): any, string?
local function make_require(env, loaded, preload)
  local loading = {}
  return function(name)
    if type(name) == "number" then
      name = tostring(name)
    end
    if type(name) ~= "string" then
      error(("bad argument #1 to 'require' (string expected, got %s)"):format(type(name)), 2)
    end
    if loaded[name] ~= nil then
      return loaded[name]
    end
    if loading[name] then
      error(("require: '%s' requires itself, directly or through others"):format(name), 2)
    end
    local chunk = preload[name]
    local found = ":preload:"
    if chunk == nil then
      chunk, found = env.find(name)
    end
    if not chunk then
      return found
    end
    loading[name] = true
    local _ <close> = setmetatable({}, {
      __close = function()
        loading[name] = nil
      end,
    })
    local value = chunk(name, found)
    if value ~= nil then
      loaded[name] = value
    elseif loaded[name] == nil then
      loaded[name] = true
    end
    return loaded[name], found
  end
end

---@param env dps.ModEnv
---@return table globals
local function make_globals(env)
  local globals = copy(shared)
  local loaded = { dps = env.dps }
  -- In order, as the order in which tables are made shows where they are keys.
  for name, library in pairs(libraries) do
    loaded[name] = copy(library)
  end
  copy(loaded, globals)
  globals.package = { loaded = loaded, preload = {} }
  globals._G = globals
  globals.require = make_require(env, loaded, globals.package.preload)
  globals.math.random = env.random
  globals.math.randomseed = env.randomseed

  function globals.loadfile(file, _, own_globals)
    local succeeded, result = pcall(env.compile, file, own_globals or globals)
    if succeeded then
      return result
    end
    return nil, result
  end

  function globals.dofile(file)
    return env.compile(file, globals)()
  end

  return globals
end

return make_globals, list_library
