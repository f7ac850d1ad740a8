-- Textures, which are loaded before a kernel or a shader is recorded and looked up while it is.

local assets = {}

---@type table<string, integer>
local loaded = {}

---@param picture string|table|nil A file, or a table that starts with one. With none it is white.
---@return integer
function assets.texture(picture)
  picture = type(picture) == "table" and picture or { picture }
  local file = picture[1]
  -- A handle, or the name of one that is built in.
  if file and (type(file) ~= "string" or not file:find(".", 1, true)) then
    return file
  end
  local options = { filter = picture.filter, mipmaps = picture.filter ~= "nearest" }
  options.wrap = picture.wrap and picture.wrap ~= "repeat" and "clamp" or "repeat"
  local key = table.concat({ file or "", options.wrap, options.filter }, "\n")
  if not loaded[key] then
    loaded[key] = file and dps.LoadTexture(file, options)
      or dps.NewTexture(1, 1, function()
        return 1, 1, 1
      end)
  end
  return loaded[key]
end

return assets
