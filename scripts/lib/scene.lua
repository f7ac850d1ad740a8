-- What the lit effects share: a way of seeing light, and some scenery for it to fall on.

local scene = {}

local k = dps.kernel

--- Adds light in linear space, and takes it to white as film does.
---@param bloom number
function scene.film(bloom)
  dps.Linear(true)
  dps.ToneMap(dps.FILMIC)
  dps.Bloom(bloom, 1.8)
end

--- A round floor with bumps in its normals, which fades out toward its rim.
---@param radius number
---@param color number[]
---@param roughness number
---@return integer mesh
function scene.ground(radius, color, roughness)
  local RINGS = 22
  local SPOKES = 56
  return dps.NewMesh(function()
    for ring = 1, RINGS do
      dps.Layer(ring > 12 and -9 or 0) -- the rim is translucent, and lies under all else
      dps.Begin(dps.TRIANGLE_STRIP)
      for spoke = 0, SPOKES do
        for edge = ring - 1, ring do
          local share = (edge / RINGS) ^ 1.5
          local angle = spoke % SPOKES / SPOKES * 2 * math.pi
          local x = share * math.cos(angle)
          local z = share * math.sin(angle)
          local shade = 1 + 0.5 * roughness * k.noise(9 * x, 0, 9 * z)
          dps.Color4f(color[1] * shade, color[2] * shade, color[3] * shade, k.smoothstep(1, 0.41, share) ^ 3)
          dps.Normal3f(roughness * k.noise(14 * x, 5, 14 * z), 1, roughness * k.noise(14 * x, 9, 14 * z))
          dps.Vertex3f(radius * x, 0, radius * z)
        end
      end
      dps.End()
    end
  end)
end

--- Draws a rough stone with flat faces, about a unit in radius.
---@param seed number
---@param rows integer
function scene.stone(seed, rows)
  local function corner(row, column)
    local polar = math.pi * row / rows
    local angle = (column % (2 * rows) + row / 2) * math.pi / rows
    local way = k.vec(math.sin(polar) * math.cos(angle), math.cos(polar), math.sin(polar) * math.sin(angle))
    return way * (1 + 0.25 * k.noise(1.6 * way.x + 7 * seed, 1.6 * way.y, 1.6 * way.z))
  end
  local function face(a, b, c)
    dps.Normal3f(table.unpack(k.cross(b - a, c - a)))
    for _, point in ipairs({ a, b, c }) do
      dps.Vertex3f(table.unpack(point))
    end
  end
  dps.Begin(dps.TRIANGLES)
  for row = 0, rows - 1 do
    for column = 0, 2 * rows - 1 do
      face(corner(row, column), corner(row, column + 1), corner(row + 1, column))
      face(corner(row, column + 1), corner(row + 1, column + 1), corner(row + 1, column))
    end
  end
  dps.End()
end

return scene
