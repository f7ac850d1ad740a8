---@meta dps
-- The dps module, for editors. Written by dps-run from its own declarations.

---@class dps
dps = {}

dps.TRUE = true
dps.FALSE = false
dps.EPSILON = 0.001
dps.kernel = {}

---@alias dps.Action "COLLIDE"|"AVOID"|"SOURCE"|"KILL"
---@type dps.Action
dps.COLLIDE = "COLLIDE"
---@type dps.Action
dps.AVOID = "AVOID"
---@type dps.Action
dps.SOURCE = "SOURCE"
---@type dps.Action
dps.KILL = "KILL"

---@alias dps.Distribution "NORMAL"|"UNIFORM"
---@type dps.Distribution
dps.NORMAL = "NORMAL"
---@type dps.Distribution
dps.UNIFORM = "UNIFORM"

---@alias dps.BuiltInTexture "GLOW"|"DISC"|"SQUARE"|"STAR"|"SMOKE"|"NOISE"|"RING"|"RAY"|"FLAME"|"CLOUD"
---@type dps.BuiltInTexture
dps.GLOW = "GLOW"
---@type dps.BuiltInTexture
dps.DISC = "DISC"
---@type dps.BuiltInTexture
dps.SQUARE = "SQUARE"
---@type dps.BuiltInTexture
dps.STAR = "STAR"
---@type dps.BuiltInTexture
dps.SMOKE = "SMOKE"
---@type dps.BuiltInTexture
dps.NOISE = "NOISE"
---@type dps.BuiltInTexture
dps.RING = "RING"
---@type dps.BuiltInTexture
dps.RAY = "RAY"
---@type dps.BuiltInTexture
dps.FLAME = "FLAME"
---@type dps.BuiltInTexture
dps.CLOUD = "CLOUD"

---@alias dps.Blend "ALPHA"|"ADDITIVE"|"PREMULTIPLIED"|"MULTIPLY"|"SUBTRACT"|"HOLDOUT"
---@type dps.Blend
dps.ALPHA = "ALPHA"
---@type dps.Blend
dps.ADDITIVE = "ADDITIVE"
---@type dps.Blend
dps.PREMULTIPLIED = "PREMULTIPLIED"
---@type dps.Blend
dps.MULTIPLY = "MULTIPLY"
---@type dps.Blend
dps.SUBTRACT = "SUBTRACT"
---@type dps.Blend
dps.HOLDOUT = "HOLDOUT"

---@alias dps.Sprite "BILLBOARD"|"POINT"|"STREAK"|"FLAT"|"UPRIGHT"|"FREE"|"RIBBON"|"AXIAL"|"DECAL"|"SURFACE"
---@type dps.Sprite
dps.BILLBOARD = "BILLBOARD"
---@type dps.Sprite
dps.POINT = "POINT"
---@type dps.Sprite
dps.STREAK = "STREAK"
---@type dps.Sprite
dps.FLAT = "FLAT"
---@type dps.Sprite
dps.UPRIGHT = "UPRIGHT"
---@type dps.Sprite
dps.FREE = "FREE"
---@type dps.Sprite
dps.RIBBON = "RIBBON"
---@type dps.Sprite
dps.AXIAL = "AXIAL"
---@type dps.Sprite
dps.DECAL = "DECAL"
---@type dps.Sprite
dps.SURFACE = "SURFACE"

---@alias dps.Faces "BOTH"|"OUTSIDE"|"INSIDE"
---@type dps.Faces
dps.BOTH = "BOTH"
---@type dps.Faces
dps.OUTSIDE = "OUTSIDE"
---@type dps.Faces
dps.INSIDE = "INSIDE"

---@alias dps.Primitive "POINTS"|"LINES"|"LINE_STRIP"|"TRIANGLES"|"TRIANGLE_STRIP"|"TRIANGLE_FAN"|"QUADS"
---@type dps.Primitive
dps.POINTS = "POINTS"
---@type dps.Primitive
dps.LINES = "LINES"
---@type dps.Primitive
dps.LINE_STRIP = "LINE_STRIP"
---@type dps.Primitive
dps.TRIANGLES = "TRIANGLES"
---@type dps.Primitive
dps.TRIANGLE_STRIP = "TRIANGLE_STRIP"
---@type dps.Primitive
dps.TRIANGLE_FAN = "TRIANGLE_FAN"
---@type dps.Primitive
dps.QUADS = "QUADS"

---@alias dps.DrawOrder "LIGHT_LAST"|"BY_DEPTH"|"AS_CALLED"
---@type dps.DrawOrder
dps.LIGHT_LAST = "LIGHT_LAST"
---@type dps.DrawOrder
dps.BY_DEPTH = "BY_DEPTH"
---@type dps.DrawOrder
dps.AS_CALLED = "AS_CALLED"

---@alias dps.ToneMap "FILMIC"
---@type dps.ToneMap
dps.FILMIC = "FILMIC"

---@alias dps.Space "WORLD"|"LOCAL"
---@type dps.Space
dps.WORLD = "WORLD"
---@type dps.Space
dps.LOCAL = "LOCAL"

--- Adds a handler, which is a function that the engine calls when something
--- happens. The handlers of one event run in the order in which they were added.
---
--- - `event`: One of the names below.
--- - `fn`: The handler.
---
--- The events, with the arguments that their handlers get:
---
--- - `"update"` (`dt`) comes once a tick.
--- - `"draw"` comes once a frame. Its handlers have their own random numbers and a
---   copy of the particle state, and may not change the simulation.
--- - `"loaded"` comes after the script and all mods have run.
--- - `"start"` comes once for each instance, after `"loaded"`. An effect that runs
---   alone gets it too.
--- - `"key"` (`name, pressed`) has names in lower case, such as `"e"`, `"space"`
---   and `"left"`.
--- - `"mouse"` (`button, pressed, x, y`) has the buttons `"left"`, `"right"` and
---   `"middle"`. x and y run from 0 to 1, from the top left.
--- - `"mousemove"` (`x, y`) comes when the mouse moves.
--- - `"param"` (`name, value`) comes when a parameter changes. A script with no
---   such handler is run afresh instead.
--- - A name with a colon is an event from `Emit`, or from a game.
---
--- ```lua
--- dps.On("update", function()
---   dps.IterateParticles(ps, fs, os)
--- end)
--- ```
---@param event string
---@param fn function
---@return integer handler
function dps.On(event, fn) end

--- Calls the handlers of an event of your own. A game that embeds the effect hears
--- the event too.
---
--- - `name`: A name with a colon in it, such as `"show:finale"`.
--- - `...`: The arguments that the handlers get.
---
--- ```lua
--- dps.On("show:finale", function(count)
---   dps.Burst(source, ps, count)
--- end)
--- dps.Emit("show:finale", 500)
--- ```
---@param name string
---@param ... any
function dps.Emit(name, ...) end

--- Returns the effect's time in seconds. It is 0 at the top level, and n/60 during
--- the n-th tick. In `"draw"` it may lie between two ticks.
---
--- ```lua
--- dps.On("update", function()
---   dps.MoveTo(source, math.sin(dps.GetTime()), 0, 0)
--- end)
--- ```
---@return number seconds
function dps.GetTime() end

--- Calls a function once, later. The call comes before the `"update"` of the tick
--- in which the time has passed, and never in the present tick.
---
--- - `s`: The delay, in seconds.
--- - `fn`: The function to call.
---
--- ```lua
--- dps.After(0.2, function()
---   dps.Burst(source, ps, 50)
--- end)
--- ```
---@param s number
---@param fn function
---@return integer timer
function dps.After(s, fn) end

--- Calls a function again and again, at most once a tick, until you `Remove` the
--- timer.
---
--- - `s`: The seconds between calls. With 0 it is called in every tick.
--- - `fn`: The function to call.
---
--- ```lua
--- dps.Every(0.25, function()
---   dps.Burst(source, ps, 50)
--- end)
--- ```
---@param s number
---@param fn function
---@return integer timer
function dps.Every(s, fn) end

--- Runs a function at once as a task, which can pause itself with `Wait`. `Remove`
--- ends the task.
---
--- - `fn`: The function to run.
---
--- ```lua
--- dps.Start(function()
---   for count = 10, 30, 10 do
---     dps.Burst(source, ps, count)
---     dps.Wait(0.1)
---   end
--- end)
--- ```
---@param fn function
---@return integer task
function dps.Start(fn) end

--- Pauses the task that `Start` is running. Waits of a tick or more add up with no
--- drift. No set may be open.
---
--- - `s`: The pause, in seconds.
---
--- ```lua
--- dps.Start(function()
---   dps.Wait(0.1)
---   dps.Set(source, { enabled = false })
--- end)
--- ```
---@param s number
function dps.Wait(s) end

--- Declares a parameter and returns its value. The panel and `--set name=value` can
--- change it. Call this at the top level.
---
--- - `name`: What the user sees.
--- - `default`: A number, a boolean, a string or a colour. A number that is written
---   as an integer gets a slider of whole numbers.
--- - `options`: A table that may have `min`, `max`, a list of `choices`, and a
---   `kind`. With the kind `"curve"`, `"gradient"` or `"vector"`, the default is
---   such a table, and `--set` takes it as it is written in Lua.
---
--- ```lua
--- local rate = dps.Param("rate", 200, { min = 0, max = 5000 })
--- dps.Set(source, { rate = rate })
--- dps.SizeOverLife(dps.Param("size", { 1, 0 }, { kind = "curve" }))
--- ```
---@param name string
---@param default any
---@param options? table
---@return any value
function dps.Param(name, default, options) end

--- Sets the effect's length. The window starts it again after that time, and an
--- export ends there.
---
--- - `s`: The length, in seconds.
---
--- ```lua
--- dps.Duration(4)
--- ```
---@param s number
function dps.Duration(s) end

--- Makes the effect repeat exactly, once its first particles are gone. It also sets
--- `Duration`.
---
--- - `s`: The period in seconds, which is rounded to whole ticks.
---
--- The sources' clocks, all random numbers and `NewTurbulence` repeat. A source's
--- births in one period are rounded to the nearest whole number, and are at
--- least 1. `GetTime` and timers go on, so give the same period to whatever you
--- drive with them. The window plays on without a restart, an instance is not
--- stopped, and `export --loop` needs no fade.
---
--- ```lua
--- dps.Loop(2)
--- ```
---@param s number
function dps.Loop(s) end

--- Simulates some time before the first frame, so that a fire is already burning
--- when you first see it. `sim` draws no frame, and ignores this.
---
--- - `s`: The time in seconds, up to an hour.
---
--- ```lua
--- dps.Prewarm(0.5)
--- ```
---@param s number
function dps.Prewarm(s) end

--- Returns a table of plain data that survives reloads and restarts. The script and
--- each mod have their own.
---
--- ```lua
--- local kept = dps.Persist()
--- kept.loads = (kept.loads or 0) + 1
--- ```
---@return table kept
function dps.Persist() end

--- Returns the ray under a place in the picture: its origin, and its direction with
--- length 1.
---
--- - `x`, `y`: The place, from 0 to 1 and from the top left, as the mouse events
---   give it.
---
--- ```lua
--- local x, y, z, dx, dy, dz = dps.Pick(0.5, 0.5)
--- dps.MoveTo(source, x + 10 * dx, y + 10 * dy, z + 10 * dz)
--- ```
---@param x number
---@param y number
---@return number x
---@return number y
---@return number z
---@return number dx
---@return number dy
---@return number dz
function dps.Pick(x, y) end

--- Runs the script afresh, once the running handler has returned.
---
--- ```lua
--- dps.On("key", function(key, pressed)
---   if key == "r" and pressed then
---     dps.Restart()
---   end
--- end)
--- ```
function dps.Restart() end

--- Ends the program, once the running handler has returned.
---
--- - `code`: The exit status, from 0 to 255. It is 0 by default.
---
--- ```lua
--- dps.After(10, dps.Quit)
--- ```
---@param code? integer
function dps.Quit(code) end

--- Makes empty particle systems, and returns their handles, which are consecutive.
---
--- - `n`: How many. It is 1 by default.
---
--- ```lua
--- local first, second = dps.GenParticleSystem(2)
--- assert(second == first + 1)
--- ```
---@param n? integer
---@return integer ...
function dps.GenParticleSystem(n) end

--- Opens a particle system, so that you can add to it. What it holds stays. You
--- must close it before the handler or the top level returns.
---
--- - `ps`: The particle system.
---
--- ```lua
--- dps.NewParticleSystem(ps)
--- dps.NewParticles(100)
--- dps.EndParticleSystem()
--- ```
---@param ps integer
function dps.NewParticleSystem(ps) end

--- Closes the open particle system.
---
--- ```lua
--- dps.NewParticleSystem(ps)
--- dps.NewParticles(100)
--- dps.EndParticleSystem()
--- ```
function dps.EndParticleSystem() end

--- Makes empty force sets, and returns their handles, which are consecutive.
---
--- - `n`: How many. It is 1 by default.
---
--- ```lua
--- local first, second = dps.GenForceSet(2)
--- assert(second == first + 1)
--- ```
---@param n? integer
---@return integer ...
function dps.GenForceSet(n) end

--- Opens a force set, so that you can add to it. What it holds stays. You must
--- close it before the handler or the top level returns.
---
--- - `fs`: The force set.
---
--- ```lua
--- dps.NewForceSet(fs)
--- dps.NewDamping(0.5)
--- dps.EndForceSet()
--- ```
---@param fs integer
function dps.NewForceSet(fs) end

--- Closes the open force set.
---
--- ```lua
--- dps.NewForceSet(fs)
--- dps.NewDamping(0.5)
--- dps.EndForceSet()
--- ```
function dps.EndForceSet() end

--- Makes empty object sets, and returns their handles, which are consecutive.
---
--- - `n`: How many. It is 1 by default.
---
--- ```lua
--- local first, second = dps.GenObjectSet(2)
--- assert(second == first + 1)
--- ```
---@param n? integer
---@return integer ...
function dps.GenObjectSet(n) end

--- Opens an object set, so that you can add to it. What it holds stays. You must
--- close it before the handler or the top level returns.
---
--- - `os`: The object set.
---
--- ```lua
--- dps.NewObjectSet(os)
--- dps.NewPlane(0, -1, 0, 0, 1, 0, dps.KILL)
--- dps.EndObjectSet()
--- ```
---@param os integer
function dps.NewObjectSet(os) end

--- Closes the open object set.
---
--- ```lua
--- dps.NewObjectSet(os)
--- dps.NewPlane(0, -1, 0, 0, 1, 0, dps.KILL)
--- dps.EndObjectSet()
--- ```
function dps.EndObjectSet() end

--- Sets the time that one iteration covers. The script and each mod have their own.
---
--- - `dt`: In seconds. It is 1/60 at first. With 0 an iteration does nothing.
---
--- ```lua
--- dps.TimeIncrementf(1 / 240) -- slow motion
--- ```
---@param dt number
function dps.TimeIncrementf(dt) end

--- Moves a system on by one step, and then runs its callbacks. Most scripts use
--- `Play` instead. You may not call this in a die, collide or mesh callback.
---
--- - `ps`: The particle system.
--- - `fs`, `os`: The forces that act on it, and the objects that it meets. Either
---   may be nil.
---
--- ```lua
--- dps.IterateParticles(ps, fs, os)
--- ```
---@param ps integer
---@param fs? integer
---@param os? integer
function dps.IterateParticles(ps, fs, os) end

--- Draws a system, moved by the current matrix. Call it only in `"draw"`.
---
--- - `ps`: The particle system.
---
--- ```lua
--- dps.On("draw", function()
---   dps.DrawParticleSystem(ps)
--- end)
--- ```
---@param ps integer
function dps.DrawParticleSystem(ps) end

--- Has the engine iterate and draw a system from now on, until you `Remove` the
--- play or the system. Plays are iterated after each tick's `"update"` handlers,
--- and drawn after the `"draw"` handlers, in the order in which they were made.
---
--- - `ps`: The particle system, or a gas.
--- - `fs`, `os`: The forces that act on it, and the objects that it meets. Either
---   may be nil.
---
--- ```lua
--- dps.Play(ps, fs, os)
--- ```
---@param ps integer
---@param fs? integer
---@param os? integer
---@return integer play
function dps.Play(ps, fs, os) end

--- Sets how many particles a system can hold. Births in a full system are dropped
--- and counted. If you have not set this, that gives a warning.
---
--- - `ps`: The particle system.
--- - `n`: The capacity. It is 1,000,000 at first.
---
--- ```lua
--- dps.MaxParticles(ps, 5000)
--- ```
---@param ps integer
---@param n integer
function dps.MaxParticles(ps, n) end

--- Returns the number of members of a set. A particle whose die callback is due no
--- longer counts.
---
--- - `set`: A set of any kind.
---
--- ```lua
--- assert(dps.Count(ps) == 1)
--- ```
---@param set integer
---@return integer count
function dps.Count(set) end

--- Returns an iterator over the members of a set, oldest first. Members may come
--- and go meanwhile, and it does not visit the new ones.
---
--- - `set`: A set of any kind.
---
--- ```lua
--- for particle in dps.Each(ps) do
---   dps.Kill(particle)
--- end
--- ```
---@param set integer
---@return fun():integer iterator
function dps.Each(set) end

--- Empties a set. No callback runs.
---
--- - `set`: A set of any kind.
---
--- ```lua
--- dps.Clear(ps)
--- ```
---@param set integer
function dps.Clear(set) end

--- Tells whether a handle names something that still exists.
---
--- - `h`: Any handle, or nil.
---
--- ```lua
--- if dps.IsAlive(p) then
---   dps.Kill(p)
--- end
--- ```
---@param h integer|nil
---@return boolean alive
function dps.IsAlive(h) end

--- Returns a table of the properties of a particle, a force or an object.
---
--- - `h`: Its handle.
---
--- A particle has `position`, `velocity`, `color`, `age`, `lifetime`, `mass`,
--- `size`, `rotation`, `spin`, `user`, `scale`, `orientation`, `tumble`, `frame`
--- and the script's own attributes. A force or an object has the arguments that it
--- was made with, and `enabled`. A `lifetime` or a `max_radius` that was not given
--- is nil.
---
--- ```lua
--- assert(dps.Get(source).rate == 100)
--- ```
---@param h integer
---@return table properties
function dps.Get(h) end

--- Changes some properties of a particle, a force or an object. If one change is
--- refused, none is made.
---
--- - `h`: Its handle.
--- - `changes`: The new values, by the names that `Get` gives. A vector is `{x, y,
---   z}`, and a colour is `{r, g, b [, a]}`. `false` takes away a `lifetime` or a
---   `max_radius`.
---
--- ```lua
--- dps.Set(p, { velocity = { 0, 5, 0 }, color = { 1, 0.5, 0 } })
--- ```
---@param h integer
---@param changes table
function dps.Set(h, changes) end

--- Returns a particle's position. This is quicker than `Get`, as it makes no table.
---
--- - `p`: The particle.
---
--- ```lua
--- local x, y, z = dps.GetPosition(p)
--- dps.Position3f(x, y + 1, z)
--- ```
---@param p integer
---@return number x
---@return number y
---@return number z
function dps.GetPosition(p) end

--- Returns a particle's velocity, in units a second.
---
--- - `p`: The particle.
---
--- ```lua
--- dps.Velocity3f(dps.GetVelocity(p))
--- ```
---@param p integer
---@return number x
---@return number y
---@return number z
function dps.GetVelocity(p) end

--- Returns a particle's colour, before any curve is applied.
---
--- - `p`: The particle.
---
--- ```lua
--- dps.Color4f(dps.GetColor(p))
--- ```
---@param p integer
---@return number r
---@return number g
---@return number b
---@return number a
function dps.GetColor(p) end

--- Removes anything that has a handle, at once. No callback runs.
---
--- - `h`: Its handle.
---
--- ```lua
--- dps.Remove(source)
--- ```
---@param h integer
function dps.Remove(h) end

--- Makes a particle die in its system's next iteration. Its die callback runs.
---
--- - `p`: The particle.
---
--- ```lua
--- dps.Kill(p)
--- ```
---@param p integer
function dps.Kill(p) end

--- Sets the colour, which also colours the geometry that follows. It is white at
--- first.
---
--- - `color`: Red, green, blue and alpha, or one string such as `"#ff801acc"`.
---
--- ```lua
--- dps.Color4f(1, 0.5, 0.1, 0.8)
--- ```
---@param r number
---@param g number
---@param b number
---@param a number
---@overload fun(color: string)
function dps.Color4f(r, g, b, a) end

--- Sets the colour, with an alpha of 1.
---
--- - `color`: Red, green and blue, or one string such as `"#6699ff"`.
---
--- ```lua
--- dps.Color3f(0.4, 0.6, 1)
--- ```
---@param r number
---@param g number
---@param b number
---@overload fun(color: string)
function dps.Color3f(r, g, b) end

--- Sets the deviation of each channel of the colour. No result is below 0, and no
--- alpha is above 1.
---
--- - `r`, `g`, `b`, `a`: The deviations. They are 0 at first.
---
--- ```lua
--- dps.RGBADev(0.1, 0.1, 0, 0)
--- ```
---@param r number
---@param g number
---@param b number
---@param a number
function dps.RGBADev(r, g, b, a) end

--- Makes particles differ in brightness, and not in hue.
---
--- - `dev`: The deviation of one factor, about 1, on red, green and blue together.
---   It is 0 at first.
---
--- ```lua
--- dps.BrightnessDev(0.2)
--- ```
---@param dev number
function dps.BrightnessDev(dev) end

--- Sets the position. A source does not use it, as its shape gives the position.
---
--- - `x`, `y`, `z`: In units. They are 0 at first.
---
--- ```lua
--- dps.Position3f(0, 2, 0)
--- ```
---@param x number
---@param y number
---@param z number
function dps.Position3f(x, y, z) end

--- Sets the velocity. A source adds its own speed to it.
---
--- - `x`, `y`, `z`: In units a second. They are 0 at first.
---
--- ```lua
--- dps.Velocity3f(0, 5, 0)
--- ```
---@param x number
---@param y number
---@param z number
function dps.Velocity3f(x, y, z) end

--- Does the same as `Velocity3f`.
---
--- - `x`, `y`, `z`: In units a second.
---
--- ```lua
--- dps.Velocity(1, 0, 0)
--- ```
---@param x number
---@param y number
---@param z number
function dps.Velocity(x, y, z) end

--- Sets the deviation of the position.
---
--- - `x`, `y`, `z`: In units, on each axis. They are 0 at first.
---
--- ```lua
--- dps.PositionDev(1, 0, 1)
--- ```
---@param x number
---@param y number
---@param z number
function dps.PositionDev(x, y, z) end

--- Sets the deviation of the velocity.
---
--- - `x`, `y`, `z`: In units a second, on each axis. They are 0 at first.
---
--- ```lua
--- dps.VelocityDev(2, 2, 2)
--- ```
---@param x number
---@param y number
---@param z number
function dps.VelocityDev(x, y, z) end

--- Gives each particle a constant acceleration of its own.
---
--- - `x`, `y`, `z`: In units a second, per second. They are 0 at first.
---
--- ```lua
--- dps.Acceleration3f(0, -1, 0)
--- ```
---@param x number
---@param y number
---@param z number
function dps.Acceleration3f(x, y, z) end

--- Sets the age that a particle has at its birth.
---
--- - `age`: In seconds. It is 0 at first.
--- - `dev`: Its deviation, 0 by default.
---
--- ```lua
--- dps.Agef(1, 0.5)
--- ```
---@param age number
---@param dev? number
function dps.Agef(age, dev) end

--- Sets the mass. Wind, jets and explosions move a heavy particle less.
---
--- - `mass`: Above 0, and 1 at first.
--- - `dev`: Its deviation, 0 by default. The result is always above 0.
---
--- ```lua
--- dps.Massf(2, 0.5)
--- ```
---@param mass number
---@param dev? number
function dps.Massf(mass, dev) end

--- Sets the age at which a particle dies.
---
--- - `s`: In seconds. With nil, which it is at first, the particle lives for ever.
--- - `dev`: Its deviation, 0 by default. The result is always above 0.
---
--- ```lua
--- dps.Lifetimef(3, 0.5)
--- ```
---@param s number|nil
---@param dev? number
function dps.Lifetimef(s, dev) end

--- Sets the size. It scales a `Mesh`, but not what a `MeshFunc` draws.
---
--- - `size`: The full width, in units. It is 0.1 at first.
--- - `dev`: Its deviation, 0 by default.
---
--- ```lua
--- dps.Sizef(0.3, 0.1)
--- ```
---@param size number
---@param dev? number
function dps.Sizef(size, dev) end

--- Sets the rotation. A mesh turns about its Z axis.
---
--- - `deg`: In degrees, anticlockwise. It is 0 at first.
--- - `dev`: Its deviation, 0 by default.
---
--- ```lua
--- dps.Rotationf(0, 180)
--- ```
---@param deg number
---@param dev? number
function dps.Rotationf(deg, dev) end

--- Sets how fast the rotation changes.
---
--- - `deg_per_s`: In degrees a second. It is 0 at first.
--- - `dev`: Its deviation, 0 by default.
---
--- ```lua
--- dps.Spinf(0, 90)
--- ```
---@param deg_per_s number
---@param dev? number
function dps.Spinf(deg_per_s, dev) end

--- Gives each particle a number for your own use, which `Get` and kernels know as
--- `user`.
---
--- - `n`: Any number, or a handle. It is 0 at first.
---
--- ```lua
--- dps.Userf(source)
--- ```
---@param n number
function dps.Userf(n) end

--- Stretches a particle along its own axes.
---
--- - `x`, `y`, `z`: Factors on its size, which are 1 at first. A negative one
---   mirrors it.
---
--- ```lua
--- dps.Scale3f(3, 0.5, 1)
--- ```
---@param x number
---@param y number
---@param z number
function dps.Scale3f(x, y, z) end

--- Turns a particle about Z, then X, then Y. Meshes and `dps.FREE` sprites take all
--- three turns, and other sprites only that about Z.
---
--- - `x`, `y`, `z`: In degrees, and 0 at first. `z` is what `Rotationf` sets.
--- - `dev`: Their three deviations, 0 by default.
---
--- ```lua
--- dps.Rotation3f(90, 0, 0, 0, 180, 0)
--- ```
---@param x number
---@param y number
---@param z number
---@param dev_x? number
---@param dev_y? number
---@param dev_z? number
function dps.Rotation3f(x, y, z, dev_x, dev_y, dev_z) end

--- Sets how fast the three turns of `Rotation3f` change.
---
--- - `x`, `y`, `z`: In degrees a second, and 0 at first. `z` is what `Spinf` sets.
--- - `dev`: Their three deviations, 0 by default.
---
--- ```lua
--- dps.Spin3f(0, 0, 0, 200, 200, 60)
--- ```
---@param x number
---@param y number
---@param z number
---@param dev_x? number
---@param dev_y? number
---@param dev_z? number
function dps.Spin3f(x, y, z, dev_x, dev_y, dev_z) end

--- Chooses the cell of a flipbook at which a particle starts.
---
--- - `n`: The number of cells to skip, 0 at first. It wraps round, and is rounded
---   down unless the texture has `blend_frames`.
--- - `dev`: Its deviation, 0 by default.
---
--- ```lua
--- dps.Framef(0, 8)
--- ```
---@param n number
---@param dev? number
function dps.Framef(n, dev) end

--- Multiplies each particle's colour by one colour from a list, which is picked
--- evenly at its birth.
---
--- - `colors`: The list. nil is none.
---
--- ```lua
--- dps.Palette({ "#ffd166", { 0.9, 0.3, 0.4 } })
--- ```
---@param colors table|nil
function dps.Palette(colors) end

--- Gives particles a named number of your own. From this call on, `Get`, `Set`,
--- kernels and dumps know that name. Particles that were not given the number have
--- 0.
---
--- - `name`: The script may have 32 names, and its mods 32 more.
--- - `value`: The number.
--- - `dev`: Its deviation, 0 by default.
---
--- ```lua
--- dps.Attribute("heat", 1, 0.2)
--- ```
---@param name string
---@param value number
---@param dev? number
function dps.Attribute(name, value, dev) end

--- Sets a [kernel](#kernels) that runs once for each new particle. It runs after
--- the state and the source have set the particle, and before the particle first
--- moves.
---
--- - `fn`: It is recorded as `fn(p, dt, u)`. nil is none.
--- - `uniforms`: Values that it reads from `u`. `Set` on the kernel changes them
---   for every source that has it.
---
--- ```lua
--- dps.BirthKernel(function(particle, _, u)
---   particle.x = particle.x + particle.index * u.gap
--- end, { gap = 0.5 })
--- ```
---@param fn function|nil
---@param uniforms? table
---@return integer kernel
function dps.BirthKernel(fn, uniforms) end

--- Chooses how the deviations that you set from now on are read.
---
--- - `d`: With `dps.NORMAL`, the default, each is a standard deviation. With
---   `dps.UNIFORM`, each is half the width of an even range.
---
--- ```lua
--- dps.Distribution(dps.UNIFORM)
--- dps.PositionDev(5, 0, 5)
--- ```
---@param d dps.Distribution
function dps.Distribution(d) end

--- Sets the callback that runs once when a particle dies. A callback starts with no
--- set open, and with the default state at the place of its particle. It may do
--- anything but iterate.
---
--- - `fn`: It is called as `fn(particle, ps, fs, os)`, and can still read the
---   particle. nil is none.
---
--- ```lua
--- dps.DieFunc(function(_, system)
---   dps.NewParticleSystem(system)
---   dps.NewParticles(20)
---   dps.EndParticleSystem()
--- end)
--- ```
---@param fn function|nil
function dps.DieFunc(fn) end

--- Sets the callback that runs each time a particle hits a collider. Resting and
--- sliding are not hits.
---
--- - `fn`: It is called as `fn(particle, ps, fs, os)`. nil is none.
---
--- ```lua
--- dps.CollideFunc(function(particle)
---   dps.Set(particle, { color = { 1, 0, 0 } })
--- end)
--- ```
---@param fn function|nil
function dps.CollideFunc(fn) end

--- Makes each particle carry a source along its path, as a rocket sheds sparks.
--- Such a particle is called a carrier. No Lua runs for its births.
---
--- - `source`: The source, which is copied. It takes the place of all other emitters, and
---   nil is none. Its timeline runs on its carrier's age.
--- - `ps`: The system that gets the new particles. By default it is the carrier's
---   own. They are born during the carrier's iteration, and collide with the same
---   objects as the carrier.
--- - `options`: A table that may have those below.
---
--- The new particles are the carrier's children, and may be carriers in turn. The options:
---
--- - `on`, `count`: With `"death"` or `"impact"`, it gives `count` births then, and
---   none otherwise. `count` is 1 by default. At an impact they are aimed along the
---   normal, as `Burst` aims them.
--- - `turn`: If true, births are turned by the carrier's orientation and scaled by its
---   `scale`.
--- - `attach`: The children go on following the carrier's `"position"`, or `"all"` of
---   it, or a list of `"position"`, `"orientation"` and `"scale"`. See
---   [Physics](physics.md#children).
--- - `die`: If true, the children die with the carrier.
--- - `color`: If true, a child's colour is multiplied by the carrier's drawn colour at
---   its birth.
---
--- ```lua
--- dps.Emitter(source, ps, { attach = "all", die = true })
--- ```
---@param source integer|nil
---@param ps? integer
---@param options? table
function dps.Emitter(source, ps, options) end

--- Makes each particle carry one more source, of up to 16.
---
--- - `source`, `ps`, `options`: As for `Emitter`.
---
--- ```lua
--- dps.AddEmitter(source, ps, { on = "impact", count = 12 })
--- ```
---@param source integer
---@param ps? integer
---@param options? table
function dps.AddEmitter(source, ps, options) end

--- Resets the particle state and the look.
---
--- ```lua
--- dps.LoadDefaults()
--- ```
function dps.LoadDefaults() end

--- Saves the particle state and the look, for `PopState`.
---
--- ```lua
--- dps.PushState()
--- dps.Sizef(2)
--- dps.PopState()
--- ```
function dps.PushState() end

--- Restores the state that was last saved.
---
--- ```lua
--- dps.PushState()
--- dps.Sizef(2)
--- dps.PopState()
--- ```
function dps.PopState() end

--- Sets the state to a particle's present attributes and look. The age becomes 0,
--- and there are no deviations, callbacks or emitter.
---
--- - `p`: The particle.
---
--- ```lua
--- dps.LoadParticle(p)
--- ```
---@param p integer
function dps.LoadParticle(p) end

--- Adds a particle to the open system, and returns its handle. It returns nil if
--- the system is full.
---
--- ```lua
--- dps.NewParticleSystem(ps)
--- dps.Kill(dps.NewParticle())
--- dps.EndParticleSystem()
--- ```
---@return integer particle
function dps.NewParticle() end

--- Adds many particles to the open system, and returns how many fitted. This is
--- much faster than a loop.
---
--- - `n`: How many to add.
---
--- ```lua
--- dps.NewParticleSystem(ps)
--- assert(dps.NewParticles(1000) == 1000)
--- dps.EndParticleSystem()
--- ```
---@param n integer
---@return integer added
function dps.NewParticles(n) end

--- Accelerates every particle alike, whatever its mass.
---
--- - `acceleration`: In units a second, per second.
---
--- ```lua
--- dps.NewGravity(0, -9.8, 0)
--- ```
---@param acceleration_x number
---@param acceleration_y number
---@param acceleration_z number
---@return integer force
function dps.NewGravity(acceleration_x, acceleration_y, acceleration_z) end

--- Blows particles along. Each one's velocity relaxes to the wind's, at the rate `drag / mass`.
---
--- - `velocity`: The wind's velocity, in units a second.
--- - `drag`: The rate, per second, for a particle of mass 1.
---
--- ```lua
--- dps.NewWind(3, 0, 0, 0.5)
--- ```
---@param velocity_x number
---@param velocity_y number
---@param velocity_z number
---@param drag number
---@return integer force
function dps.NewWind(velocity_x, velocity_y, velocity_z, drag) end

--- Slows particles down, as air does. Each one's velocity relaxes to zero.
---
--- - `rate`: How fast, per second. In one second, a rate of 1 closes 63% of the difference.
---
--- ```lua
--- dps.NewDamping(0.8)
--- ```
---@param rate number
---@return integer force
function dps.NewDamping(rate) end

--- Changes each particle's colour, which relaxes to a target.
---
--- - `color`: The target, as sRGB and alpha.
--- - `rate`: How fast, per second. In one second, a rate of 1 closes 63% of the difference.
---
--- ```lua
--- dps.NewTargetColor(1, 0.2, 0, 0, 1.5)
--- ```
---@param color_r number
---@param color_g number
---@param color_b number
---@param color_a number
---@param rate number
---@return integer force
function dps.NewTargetColor(color_r, color_g, color_b, color_a, rate) end

--- Steers each particle's velocity, which relaxes to a target whatever the mass.
---
--- - `velocity`: The target, in units a second.
--- - `rate`: How fast, per second. In one second, a rate of 1 closes 63% of the difference.
---
--- ```lua
--- dps.NewTargetVelocity(0, 2, 0, 1)
--- ```
---@param velocity_x number
---@param velocity_y number
---@param velocity_z number
---@param rate number
---@return integer force
function dps.NewTargetVelocity(velocity_x, velocity_y, velocity_z, rate) end

--- Changes each particle's size, which relaxes to a target.
---
--- - `size`: The target, in units.
--- - `rate`: How fast, per second. In one second, a rate of 1 closes 63% of the difference.
---
--- ```lua
--- dps.NewTargetSize(2, 0.5)
--- ```
---@param size number
---@param rate number
---@return integer force
function dps.NewTargetSize(size, rate) end

--- Swirls particles round an axis, by the right-hand rule. The acceleration is
--- `pull(magnitude)`, where r is the distance from the axis.
---
--- - `center`: A point on the axis.
--- - `axis`: The direction of the axis, of any length above 0.
--- - `magnitude`: The strength. A negative one turns the other way.
--- - `epsilon`, `max_radius`: How the pull fades.
---
--- ```lua
--- dps.NewVortex(0, 0, 0, 0, 1, 0, 8, 0.5)
--- ```
---@param center_x number
---@param center_y number
---@param center_z number
---@param axis_x number
---@param axis_y number
---@param axis_z number
---@param magnitude number
---@param epsilon? number
---@param max_radius? number
---@return integer force
function dps.NewVortex(center_x, center_y, center_z, axis_x, axis_y, axis_z, magnitude, epsilon, max_radius) end

--- Makes a funnel of wind that draws particles in, spins them and lifts them. Each one's
--- velocity relaxes to the wind's.
---
--- - `base`: The funnel's narrow end.
--- - `top`: The centre of its wide end.
--- - `radius`: Its radius at the top, in units. At the base it is a tenth of that.
--- - `swirl`: The wind's speed round the wall, in units a second, by the right-hand rule.
--- - `lift`: The wind's speed toward the top, in units a second.
--- - `drag`: The rate of relaxing, per second, for a particle of mass 1.
---
--- ```lua
--- dps.NewTornado(0, 0, 0, 0, 10, 0, 3, 8, 4, 2)
--- ```
---@param base_x number
---@param base_y number
---@param base_z number
---@param top_x number
---@param top_y number
---@param top_z number
---@param radius number
---@param swirl number
---@param lift number
---@param drag number
---@return integer force
function dps.NewTornado(base_x, base_y, base_z, top_x, top_y, top_z, radius, swirl, lift, drag) end

--- Sends out a shell that kicks particles as it passes them. The whole shell gives a particle
--- the outward velocity `pull(magnitude) / mass`. The force removes itself once the shell is
--- past `max_radius`, or else past where the pull is 0.01.
---
--- - `center`: Where the shell starts.
--- - `speed`: The speed of the shell's front, in units a second.
--- - `magnitude`: The strength.
--- - `width`: The shell's thickness, in units.
--- - `epsilon`, `max_radius`: How the pull fades. Here `epsilon` is 1 by default.
---
--- ```lua
--- dps.NewExplosion(0, 0, 0, 20, 10, 0.5)
--- ```
---@param center_x number
---@param center_y number
---@param center_z number
---@param speed number
---@param magnitude number
---@param width number
---@param epsilon? number
---@param max_radius? number
---@return integer force
function dps.NewExplosion(center_x, center_y, center_z, speed, magnitude, width, epsilon, max_radius) end

--- Pulls particles toward a point, with the acceleration `pull(magnitude)`.
---
--- - `center`: The point.
--- - `magnitude`: The strength. A negative one repels.
--- - `epsilon`, `max_radius`: How the pull fades.
---
--- ```lua
--- dps.NewOrbitPoint(0, 0, 0, 30, 0.2)
--- ```
---@param center_x number
---@param center_y number
---@param center_z number
---@param magnitude number
---@param epsilon? number
---@param max_radius? number
---@return integer force
function dps.NewOrbitPoint(center_x, center_y, center_z, magnitude, epsilon, max_radius) end

--- Pulls particles toward a line, with the acceleration `pull(magnitude)`.
---
--- - `center`: A point on the line.
--- - `axis`: The direction of the line, of any length above 0.
--- - `magnitude`: The strength. A negative one repels.
--- - `epsilon`, `max_radius`: How the pull fades.
---
--- ```lua
--- dps.NewOrbitLine(0, 0, 0, 0, 1, 0, 10, 0.2)
--- ```
---@param center_x number
---@param center_y number
---@param center_z number
---@param axis_x number
---@param axis_y number
---@param axis_z number
---@param magnitude number
---@param epsilon? number
---@param max_radius? number
---@return integer force
function dps.NewOrbitLine(center_x, center_y, center_z, axis_x, axis_y, axis_z, magnitude, epsilon, max_radius) end

--- Pushes particles in one direction, hardest near a point. They get `acceleration` times
--- `pull(1) / mass`.
---
--- - `center`: The point.
--- - `acceleration`: In units a second, per second, where the pull and the mass are 1.
--- - `epsilon`, `max_radius`: How the pull fades.
---
--- ```lua
--- dps.NewJet(0, 0, 0, 0, 40, 0, 1, 3)
--- ```
---@param center_x number
---@param center_y number
---@param center_z number
---@param acceleration_x number
---@param acceleration_y number
---@param acceleration_z number
---@param epsilon? number
---@param max_radius? number
---@return integer force
function dps.NewJet(center_x, center_y, center_z, acceleration_x, acceleration_y, acceleration_z, epsilon, max_radius) end

--- Accelerates particles away from a point and round an axis through it, equally at any
--- distance.
---
--- - `center`: The point.
--- - `axis`: The direction of the axis, of any length above 0.
--- - `radial`: The acceleration away from the point, in units a second, per second.
--- - `tangential`: The acceleration round the axis, by the right-hand rule.
---
--- ```lua
--- dps.NewRadial(0, 0, 0, 0, 0, 1, -2, 5)
--- ```
---@param center_x number
---@param center_y number
---@param center_z number
---@param axis_x number
---@param axis_y number
---@param axis_z number
---@param radial number
---@param tangential number
---@return integer force
function dps.NewRadial(center_x, center_y, center_z, axis_x, axis_y, axis_z, radial, tangential) end

--- Pulls every particle toward every other, by `pull(magnitude × the other's mass)`. The exact
--- sum takes a time that grows with the square of the count.
---
--- - `magnitude`: The strength. A negative one repels.
--- - `epsilon`, `max_radius`: How the pull fades.
--- - `theta`: 0, the default, is exact. Above 0, a cluster that is narrower than `theta` times its distance acts as one mass. 0.7 is much faster, and within 1%.
---
--- ```lua
--- local gravity = dps.NewGravitate(0.01, 0.5)
--- dps.Set(gravity, { theta = 0.7 })
--- ```
---@param magnitude number
---@param epsilon? number
---@param max_radius? number
---@return integer force
function dps.NewGravitate(magnitude, epsilon, max_radius) end

--- Pulls each particle toward the next older one, with the acceleration `pull(magnitude)`.
---
--- - `magnitude`: The strength. A negative one repels.
--- - `epsilon`, `max_radius`: How the pull fades.
---
--- ```lua
--- dps.NewFollow(5, 1)
--- ```
---@param magnitude number
---@param epsilon? number
---@param max_radius? number
---@return integer force
function dps.NewFollow(magnitude, epsilon, max_radius) end

--- Makes particles flock. Each one's velocity relaxes to the mean of its neighbours'.
---
--- - `rate`: How fast, per second. In one second, a rate of 1 closes 63% of the difference.
--- - `radius`: How near a neighbour must be, in units.
---
--- ```lua
--- dps.NewMatchVelocity(2, 1.5)
--- ```
---@param rate number
---@param radius number
---@return integer force
function dps.NewMatchVelocity(rate, radius) end

--- Stirs particles with eddies that neither gather them nor thin them out: the curl of noise.
---
--- - `magnitude`: The root-mean-square acceleration, in units a second, per second.
--- - `scale`: About how wide an eddy is, in units.
--- - `speed`: About how many times a second the pattern renews itself. It is 0.5 by default, and 0 holds the pattern still.
---
--- ```lua
--- dps.NewTurbulence(4, 2)
--- ```
---@param magnitude number
---@param scale number
---@param speed? number
---@return integer force
function dps.NewTurbulence(magnitude, scale, speed) end

--- Makes each particle's velocity wander. In each step it gains a normal deviate of `dev·√dt`
--- on each axis.
---
--- - `dev`: The spread of velocities after one second, in units a second.
---
--- ```lua
--- dps.NewRandomAccel(1, 0, 1)
--- ```
---@param dev_x number
---@param dev_y number
---@param dev_z number
---@return integer force
function dps.NewRandomAccel(dev_x, dev_y, dev_z) end

--- Makes each particle's position wander. In each step it gains a normal deviate of `dev·√dt`
--- on each axis, unless a collider is in the way.
---
--- - `dev`: The spread of positions after one second, in units.
---
--- ```lua
--- dps.NewRandomDisplace(0.2, 0.2, 0.2)
--- ```
---@param dev_x number
---@param dev_y number
---@param dev_z number
---@return integer force
function dps.NewRandomDisplace(dev_x, dev_y, dev_z) end

--- Gives each particle a new random velocity in each step.
---
--- - `velocity`: The mean, in units a second.
--- - `dev`: The standard deviation on each axis.
---
--- ```lua
--- dps.NewRandomVelocity(0, 1, 0, 2, 0, 2)
--- ```
---@param velocity_x number
---@param velocity_y number
---@param velocity_z number
---@param dev_x number
---@param dev_y number
---@param dev_z number
---@return integer force
function dps.NewRandomVelocity(velocity_x, velocity_y, velocity_z, dev_x, dev_y, dev_z) end

--- Keeps each particle's speed within a range. A particle at rest stays at rest.
---
--- - `min`: The least speed, in units a second.
--- - `max`: The greatest speed.
---
--- ```lua
--- dps.NewSpeedLimit(1, 5)
--- ```
---@param min number
---@param max number
---@return integer force
function dps.NewSpeedLimit(min, max) end

--- Takes speed away at a constant rate, until the particle is at rest.
---
--- - `deceleration`: In units a second, per second.
---
--- ```lua
--- dps.NewFriction(3)
--- ```
---@param deceleration number
---@return integer force
function dps.NewFriction(deceleration) end

--- Brings each particle home, and holds it there. Home is where the force first found the
--- particle, or where it was born if that was later.
---
--- - `time`: The seconds that the way home takes.
---
--- ```lua
--- dps.NewRestore(2)
--- ```
---@param time number
---@return integer force
function dps.NewRestore(time) end

--- Kills the particles that have reached an age by the end of the step.
---
--- - `age`: In seconds.
---
--- ```lua
--- dps.NewKillOld(5)
--- ```
---@param age number
---@return integer force
function dps.NewKillOld(age) end

--- Kills the particles that are too slow at the end of the step.
---
--- - `speed`: The least speed that survives, in units a second.
---
--- ```lua
--- dps.NewKillSlow(0.05)
--- ```
---@param speed number
---@return integer force
function dps.NewKillSlow(speed) end

--- Steers particles to a target, as homing missiles. Each one's velocity relaxes to `speed` toward it.
---
--- - `target`: The point that they make for.
--- - `speed`: In units a second.
--- - `rate`: How fast they turn, per second. In one second, a rate of 1 closes 63% of the difference.
--- - `radius`: A particle whose path comes this near dies there, however fast it is. It is 0 by default, which is never.
---
--- ```lua
--- dps.NewSeek(0, 4, 0, 8, 3, 0.2)
--- ```
---@param target_x number
---@param target_y number
---@param target_z number
---@param speed number
---@param rate number
---@param radius? number
---@return integer force
function dps.NewSeek(target_x, target_y, target_z, speed, rate, radius) end

--- Has particles ride a gas. Each one's velocity relaxes to the air's, at the rate
--- `drag / mass`. Outside the gas, the air is still.
---
--- - `gas`: The gas.
--- - `drag`: The rate, per second, for a particle of mass 1.
---
--- ```lua
--- dps.NewFlow(dps.NewGas(-1, 0, -1, 1, 4, 1, 32), 5)
--- ```
---@param gas integer
---@param drag number
---@return integer force
function dps.NewFlow(gas, drag) end

--- Makes a system a liquid, which keeps its volume. It acts after the other forces. See
--- [Fluids](fluids.md).
---
--- - `spacing`: The width of the cube that each particle stands for, in units.
--- - `options`: A table with any of those below.
--- - `viscosity`: In square units a second. It is water's by default, and honey's is about 0.01.
--- - `tension`: The surface tension over the density, in cubic units per square second. It is 0 by default, and water's is 0.00007.
--- - `flat`: If this is true, each particle stands for a square in the XY plane.
---
--- ```lua
--- dps.NewLiquid(0.05, { viscosity = 0.01 })
--- ```
---@param spacing number
---@param options? table
---@return integer force
function dps.NewLiquid(spacing, options) end

--- Makes a system's particles balls that do not overlap, and that heap up. It acts after the
--- other forces. See [Fluids](fluids.md).
---
--- - `radius`: Of each ball, in units.
--- - `options`: A table with any of those below.
--- - `friction`: Between two grains: the greatest force along their contact, over that across it. It is 0.5 by default.
--- - `flat`: If this is true, they are discs in the XY plane.
---
--- ```lua
--- dps.NewGrains(0.02, { friction = 0.7 })
--- ```
---@param radius number
---@param options? table
---@return integer force
function dps.NewGrains(radius, options) end

--- Carries particles along a smooth curve, and draws them toward it. Each joins it where
--- it is nearest, and flies on past its end. `Set` can move it by an `offset`.
---
--- - `points`: A list of 2 to 4,096 `{x, y, z}` that it goes through.
--- - `speed`: Along the curve, in units a second.
--- - `rate`: How fast a particle's velocity relaxes to that, per second. A higher one
---   keeps it closer to the curve.
---
--- ```lua
--- dps.NewPath({ { 0, 0, 0 }, { 2, 3, 0 }, { 5, 1, 2 } }, 4, 10)
--- ```
---@param points table
---@param speed number
---@param rate number
---@return integer force
function dps.NewPath(points, speed, rate) end

--- Adds a force that calls plain Lua for each particle in each step. A kernel is
--- some hundred times faster.
---
--- - `fn`: It is called as `fn(x, y, z, vx, vy, vz, age, user)`, and returns an
---   acceleration. Of `dps`, it may call only `dps.kernel`.
---
--- ```lua
--- dps.NewForceFunc(function(x, y, z)
---   return -x, -y, -z
--- end)
--- ```
---@param fn function
---@return integer force
function dps.NewForceFunc(fn) end

--- Adds a force that you write in Lua, and that runs at native speed. See
--- [Kernels](#kernels).
---
--- - `fn`: It is called once, as `fn(p, dt, u)`, to record its arithmetic.
--- - `uniforms`: Numbers, booleans, vectors, lists of up to 64 vectors, or colours, by name. The function reads
---   them from `u`, and `Set` changes them later.
---
--- ```lua
--- local wave = dps.NewKernel(function(particle, dt, u)
---   particle.vx = particle.vx + dps.kernel.sin(particle.y * u.frequency) * dt
--- end, { frequency = 3 })
--- dps.Set(wave, { frequency = 4 })
--- ```
---@param fn function
---@param uniforms? table
---@return integer force
function dps.NewKernel(fn, uniforms) end

--- Adds a ball. Births head away from its centre.
---
--- - `center`: Its centre.
--- - `inner`, `outer`: Its radii. It is hollow if `inner` is above 0.
--- - `action`, `var1`, `var2`, `var3`: What it does. See [Shapes](#shapes).
---
--- ```lua
--- dps.NewSphere(0, 0, 0, 0, 1, dps.COLLIDE, 0.1, 0.6, 0)
--- ```
---@param center_x number
---@param center_y number
---@param center_z number
---@param inner number
---@param outer number
---@param action dps.Action
---@param var1? number
---@param var2? number
---@param var3? number
---@return integer object
function dps.NewSphere(center_x, center_y, center_z, inner, outer, action, var1, var2, var3) end

--- Adds a plane that has no end. Births are at one point, and head along the
--- normal.
---
--- - `point`: Any point on it.
--- - `normal`: The direction that it faces.
--- - `action`, `var1`, `var2`, `var3`: What it does. See [Shapes](#shapes).
---
--- ```lua
--- dps.NewPlane(0, -5, 0, 0, 1, 0, dps.KILL)
--- ```
---@param point_x number
---@param point_y number
---@param point_z number
---@param normal_x number
---@param normal_y number
---@param normal_z number
---@param action dps.Action
---@param var1? number
---@param var2? number
---@param var3? number
---@return integer object
function dps.NewPlane(point_x, point_y, point_z, normal_x, normal_y, normal_z, action, var1, var2, var3) end

--- Adds a rectangle, or any parallelogram. Births head along u × v.
---
--- - `origin`: One corner.
--- - `u`, `v`: The two sides that leave that corner.
--- - `action`, `var1`, `var2`, `var3`: What it does. See [Shapes](#shapes).
---
--- ```lua
--- dps.NewRectangle(-5, 8, -5, 10, 0, 0, 0, 0, 10, dps.SOURCE, 500, 1, 0)
--- ```
---@param origin_x number
---@param origin_y number
---@param origin_z number
---@param u_x number
---@param u_y number
---@param u_z number
---@param v_x number
---@param v_y number
---@param v_z number
---@param action dps.Action
---@param var1? number
---@param var2? number
---@param var3? number
---@return integer object
function dps.NewRectangle(origin_x, origin_y, origin_z, u_x, u_y, u_z, v_x, v_y, v_z, action, var1, var2, var3) end

--- Adds a triangle. Births head along (b − a) × (c − a).
---
--- - `a`, `b`, `c`: Its corners.
--- - `action`, `var1`, `var2`, `var3`: What it does. See [Shapes](#shapes).
---
--- ```lua
--- dps.NewTriangle(0, 0, 0, 4, 0, 0, 0, 1, 4, dps.COLLIDE, 0, 0.5, 0)
--- ```
---@param a_x number
---@param a_y number
---@param a_z number
---@param b_x number
---@param b_y number
---@param b_z number
---@param c_x number
---@param c_y number
---@param c_z number
---@param action dps.Action
---@param var1? number
---@param var2? number
---@param var3? number
---@return integer object
function dps.NewTriangle(a_x, a_y, a_z, b_x, b_y, b_z, c_x, c_y, c_z, action, var1, var2, var3) end

--- Adds a disc or a ring. Births head along the normal.
---
--- - `center`: Its centre.
--- - `normal`: The direction that it faces.
--- - `inner`, `outer`: Its radii. It is a ring if `inner` is above 0.
--- - `action`, `var1`, `var2`, `var3`: What it does. See [Shapes](#shapes).
---
--- ```lua
--- dps.NewDisc(0, 0, 0, 0, 1, 0, 0, 0.2, dps.SOURCE, 2000, 8, 1)
--- ```
---@param center_x number
---@param center_y number
---@param center_z number
---@param normal_x number
---@param normal_y number
---@param normal_z number
---@param inner number
---@param outer number
---@param action dps.Action
---@param var1? number
---@param var2? number
---@param var3? number
---@return integer object
function dps.NewDisc(center_x, center_y, center_z, normal_x, normal_y, normal_z, inner, outer, action, var1, var2, var3) end

--- Adds a cone. Births head away from the apex, so a spray that goes up has its
--- base above its apex.
---
--- - `base`, `apex`: The centre of its wide end, and its tip.
--- - `inner`, `outer`: Its radii at the base. It is hollow, and open there, if
---   `inner` is above 0.
--- - `action`, `var1`, `var2`, `var3`: What it does. See [Shapes](#shapes).
---
--- ```lua
--- dps.NewCone(0, 1, 0, 0, 0, 0, 0, 0.3, dps.SOURCE, 100, 12, 2)
--- ```
---@param base_x number
---@param base_y number
---@param base_z number
---@param apex_x number
---@param apex_y number
---@param apex_z number
---@param inner number
---@param outer number
---@param action dps.Action
---@param var1? number
---@param var2? number
---@param var3? number
---@return integer object
function dps.NewCone(base_x, base_y, base_z, apex_x, apex_y, apex_z, inner, outer, action, var1, var2, var3) end

--- Adds a cylinder or a tube. Births head from its base toward its top.
---
--- - `base`, `top`: The centres of its ends.
--- - `inner`, `outer`: Its radii. It is a tube, open at both ends, if `inner` is
---   above 0.
--- - `action`, `var1`, `var2`, `var3`: What it does. See [Shapes](#shapes).
---
--- ```lua
--- dps.NewCylinder(3, 0, 0, 3, 6, 0, 0, 1, dps.AVOID, 20, 0.5, 2)
--- ```
---@param base_x number
---@param base_y number
---@param base_z number
---@param top_x number
---@param top_y number
---@param top_z number
---@param inner number
---@param outer number
---@param action dps.Action
---@param var1? number
---@param var2? number
---@param var3? number
---@return integer object
function dps.NewCylinder(base_x, base_y, base_z, top_x, top_y, top_z, inner, outer, action, var1, var2, var3) end

--- Adds a box whose sides lie along the axes. Births head along +Y.
---
--- - `a`, `b`: Any two opposite corners.
--- - `action`, `var1`, `var2`, `var3`: What it does. See [Shapes](#shapes).
---
--- ```lua
--- local room = dps.NewCube(-9, -9, -9, 9, 9, 9, dps.COLLIDE, 0, 1, 0)
--- dps.Set(room, { inverted = true })
--- ```
---@param a_x number
---@param a_y number
---@param a_z number
---@param b_x number
---@param b_y number
---@param b_z number
---@param action dps.Action
---@param var1? number
---@param var2? number
---@param var3? number
---@return integer object
function dps.NewCube(a_x, a_y, a_z, b_x, b_y, b_z, action, var1, var2, var3) end

--- Adds a line, which can only be a source. Births are even along it, and head away
--- from it.
---
--- - `a`, `b`: Its ends.
--- - `action`, `var1`, `var2`, `var3`: What it does. See [Shapes](#shapes).
---
--- ```lua
--- dps.NewLine(-2, 0, 0, 2, 0, 0, dps.SOURCE, 300, 0.5, 0)
--- ```
---@param a_x number
---@param a_y number
---@param a_z number
---@param b_x number
---@param b_y number
---@param b_z number
---@param action dps.Action
---@param var1? number
---@param var2? number
---@param var3? number
---@return integer object
function dps.NewLine(a_x, a_y, a_z, b_x, b_y, b_z, action, var1, var2, var3) end

--- Adds a mesh's triangles, as one surface with two sides and no gap at a shared
--- edge. Births are even by area, and head along the normal. Triangles with no area
--- are skipped.
---
--- - `mesh`: From `NewMesh` or `LoadMesh`. It is indexed once, however many shapes
---   have it.
--- - `position`: Where the mesh's origin is put.
--- - `action`, `var1`, `var2`, `var3`: What it does. See [Shapes](#shapes).
---
--- ```lua
--- local ball = dps.NewMesh(function()
---   dps.SolidSphere(2)
--- end)
--- dps.NewMeshShape(ball, 0, 0, 0, dps.COLLIDE, 0.2, 0.5, 0)
--- ```
---@param mesh integer
---@param position_x number
---@param position_y number
---@param position_z number
---@param action dps.Action
---@param var1? number
---@param var2? number
---@param var3? number
---@return integer object
function dps.NewMeshShape(mesh, position_x, position_y, position_z, action, var1, var2, var3) end

--- Adds a picture, which can only be a source. Births fall in proportion to its
--- alpha, and their colour is multiplied by its red, green and blue.
---
--- - `texture`: The picture.
--- - `origin`: Where its bottom left corner is.
--- - `u`, `v`: Its bottom side and its left side.
--- - `action`, `var1`, `var2`, `var3`: What it does. See [Shapes](#shapes).
---
--- ```lua
--- dps.NewImageShape(
---   dps.NewText("Hi"),
---   -2,
---   -1,
---   0,
---   4,
---   0,
---   0,
---   0,
---   2,
---   0,
---   dps.SOURCE,
---   5000,
---   0,
---   0
--- )
--- ```
---@param texture integer|dps.BuiltInTexture
---@param origin_x number
---@param origin_y number
---@param origin_z number
---@param u_x number
---@param u_y number
---@param u_z number
---@param v_x number
---@param v_y number
---@param v_z number
---@param action dps.Action
---@param var1? number
---@param var2? number
---@param var3? number
---@return integer object
function dps.NewImageShape(texture, origin_x, origin_y, origin_z, u_x, u_y, u_z, v_x, v_y, v_z, action, var1, var2, var3) end

--- Moves an object. It travels during the next iteration, so a source leaves an
--- even trail and a collider pushes particles. A source also travels when you
--- change its geometry with `Set`.
---
--- - `object`: An object, a gas, a light or an instance.
--- - `x`, `y`, `z`: The new place of its first point, such as a ball's centre.
--- - `jump`: If this is true, it gets there at once, with no travel.
---
--- ```lua
--- dps.MoveTo(source, 4, 0, 0)
--- ```
---@param object integer
---@param x number
---@param y number
---@param z number
---@param jump? boolean
function dps.MoveTo(object, x, y, z, jump) end

--- Turns an object about its first point. It travels the shorter way there, so a
--- source sweeps an even arc and a collider bats particles. `Get` gives the shape
--- unturned.
---
--- - `object`: An object or an instance.
--- - `x`, `y`, `z`: The degrees from how it was made, in the order of `Rotation3f`.
--- - `jump`: If this is true, it gets there at once, with no travel.
---
--- ```lua
--- dps.TurnTo(source, 0, 45, 0)
--- ```
---@param object integer
---@param x number
---@param y number
---@param z number
---@param jump? boolean
function dps.TurnTo(object, x, y, z, jump) end

--- Finds the first collider along a ray. It returns the point, the normal that
--- faces the ray, and the object; or nil if the ray hits nothing.
---
--- - `os`: The object set to search.
--- - `origin`, `direction`: Where the ray starts, and which way it goes.
--- - `distance`: How far it reaches, in units. By default it has no end.
---
--- ```lua
--- local _, ground = dps.Raycast(os, 0, 50, 0, 0, -1, 0)
--- dps.Position3f(0, ground or 0, 0)
--- ```
---@param os integer
---@param origin_x number
---@param origin_y number
---@param origin_z number
---@param direction_x number
---@param direction_y number
---@param direction_z number
---@param distance? number
---@return number x
---@return number y
---@return number z
---@return number nx
---@return number ny
---@return number nz
---@return integer object
function dps.Raycast(os, origin_x, origin_y, origin_z, direction_x, direction_y, direction_z, distance) end

--- Makes a source give births now, and returns how many fitted.
---
--- - `source`: The source.
--- - `ps`: The system that gets them.
--- - `n`: How many.
--- - `position`: Where the shape's first point is put for this burst. By default
---   the shape stays where it is.
--- - `direction`: The shape, the state's velocity and its orientation are turned by the
---   shortest way from +Y to this.
---
--- ```lua
--- dps.Burst(source, ps, 200, 0, 5, 0)
--- ```
---@param source integer
---@param ps integer
---@param n integer
---@param position_x? number
---@param position_y? number
---@param position_z? number
---@param direction_x? number
---@param direction_y? number
---@param direction_z? number
---@return integer added
function dps.Burst(source, ps, n, position_x, position_y, position_z, direction_x, direction_y, direction_z) end

--- Makes a source give one birth at the centre of each cell of a lattice that lies in its
--- shape, and returns how many fitted. This is how to fill a vessel with a liquid. A mesh
--- must be closed.
---
--- - `source`: The source. The lattice starts at the least corner of its bounds.
--- - `ps`: The system that gets them.
--- - `spacing`: The width of a cell, in units.
---
--- ```lua
--- dps.BurstGrid(source, ps, 0.25)
--- ```
---@param source integer
---@param ps integer
---@param spacing number
---@return integer added
function dps.BurstGrid(source, ps, spacing) end

--- Sets the whole state to the copy that a source keeps. With `Recapture`, this
--- lets you change one thing about a source and keep the rest.
---
--- - `source`: The source.
---
--- ```lua
--- dps.LoadSource(source)
--- dps.Sizef(0.5)
--- dps.Recapture(source)
--- ```
---@param source integer
function dps.LoadSource(source) end

--- Gives a source a new copy of the present state.
---
--- - `source`: The source.
---
--- ```lua
--- dps.Color3f(0, 1, 0)
--- dps.Recapture(source)
--- ```
---@param source integer
function dps.Recapture(source) end

--- Tells a callback about the contact that caused it. It returns the point, the
--- normal that faces the particle, the speed of approach along that, and the
--- object. It returns nil if no object caused the callback.
---
--- ```lua
--- dps.CollideFunc(function()
---   local x, y, z = dps.GetContact()
---   dps.Burst(source, ps, 5, x, y, z)
--- end)
--- ```
---@return number x
---@return number y
---@return number z
---@return number nx
---@return number ny
---@return number nz
---@return number speed
---@return integer object
function dps.GetContact() end

--- Makes a gas, which is clear and still.
---
--- - `a`, `b`: Two opposite corners of its box. With the same Z, it is flat.
--- - `cells`: How many lie along its longest side, up to 512.
--- - `properties`: Those that `Set` takes.
---
--- ```lua
--- dps.Play(dps.NewGas(-2, 0, -2, 2, 8, 2, 32, { walls = "floor" }))
--- ```
---@param a_x number
---@param a_y number
---@param a_z number
---@param b_x number
---@param b_y number
---@param b_z number
---@param cells integer
---@param properties? table
---@return integer gas
function dps.NewGas(a_x, a_y, a_z, b_x, b_y, b_z, cells, properties) end

--- Adds to a gas whenever that is iterated. `Get`, `Set` and `Remove` work on the feed.
---
--- - `gas`: The gas.
--- - `from`: A source, which feeds all its shape from its `start` to its `stop`, whatever
---   its rate. Or a system, whose particles each feed a ball of their size.
--- - `amounts`: `smoke`, `heat` and `fuel` are added to each cell there, every second. The
---   air there relaxes at the rate `push` to the velocity of a birth, or of the particle.
---
--- ```lua
--- dps.Feed(gas, source, { fuel = 6, push = 4 })
--- ```
---@param gas integer
---@param from integer
---@param amounts table
---@return integer feed
function dps.Feed(gas, from, amounts) end

--- Sets every cell of a gas now.
---
--- - `gas`: The gas.
--- - `fn`: It is called as `fn(x, y, z)` for each cell's centre, and returns `vx, vy, vz,
---   smoke, heat, fuel`. What it leaves out is 0.
---
--- ```lua
--- dps.Fill(gas, function(_, y)
---   return 0, 0, 0, y < 1 and 1 or 0
--- end)
--- ```
---@param gas integer
---@param fn function
function dps.Fill(gas, fn) end

--- Returns what a gas has at a point, between its cells. Outside its box, all are 0.
---
--- - `gas`: The gas.
--- - `position`: The point.
---
--- ```lua
--- local _, rising = dps.Sample(gas, 0, 1, 0)
--- assert(rising == 0)
--- ```
---@param gas integer
---@param position_x number
---@param position_y number
---@param position_z number
---@return number vx
---@return number vy
---@return number vz
---@return number smoke
---@return number heat
---@return number fuel
function dps.Sample(gas, position_x, position_y, position_z) end

--- Moves a gas on by one step. Most scripts use `Play` instead.
---
--- - `gas`: The gas.
--- - `fs`, `os`: The forces that act on its air, and the colliders that are solid to it.
---   Either may be nil.
---
--- ```lua
--- dps.IterateGas(gas, fs, os)
--- ```
---@param gas integer
---@param fs? integer
---@param os? integer
function dps.IterateGas(gas, fs, os) end

--- Draws a gas, moved by the current matrix and in the current layer. Call it only in
--- `"draw"`.
---
--- - `gas`: The gas.
---
--- ```lua
--- dps.On("draw", function()
---   dps.DrawGas(gas)
--- end)
--- ```
---@param gas integer
function dps.DrawGas(gas) end

--- Places the camera.
---
--- - `eye`: Where it is.
--- - `target`: The point that it looks at.
--- - `up`: The direction of the picture's top. It is +Y by default.
---
--- ```lua
--- dps.LookAt(0, 4, 12, 0, 2, 0)
--- ```
---@param eye_x number
---@param eye_y number
---@param eye_z number
---@param target_x number
---@param target_y number
---@param target_z number
---@param up_x? number
---@param up_y? number
---@param up_z? number
function dps.LookAt(eye_x, eye_y, eye_z, target_x, target_y, target_z, up_x, up_y, up_z) end

--- Gives the camera a lens with perspective.
---
--- - `fov_y`: The degrees that it sees from top to bottom. It is 45 at first.
--- - `near`, `far`: The distances between which it sees. They are 0.1 and 1,000 by
---   default.
---
--- ```lua
--- dps.Perspective(60)
--- ```
---@param fov_y number
---@param near? number
---@param far? number
function dps.Perspective(fov_y, near, far) end

--- Gives the camera a lens with no perspective.
---
--- - `height`: The units that it sees from top to bottom.
---
--- ```lua
--- dps.Ortho(10)
--- ```
---@param height number
function dps.Ortho(height) end

--- Sets up a 2D camera, with the origin at the picture's bottom left.
---
--- - `width`, `height`: The units that must fit into the picture. A picture of
---   another shape shows more to the right, or above.
---
--- ```lua
--- dps.Pixels(1280, 720)
--- ```
---@param width number
---@param height number
function dps.Pixels(width, height) end

--- Returns the picture's size in pixels. Call it only in `"draw"`.
---
--- ```lua
--- dps.On("draw", function()
---   dps.Pixels(dps.GetViewport())
--- end)
--- ```
---@return integer width
---@return integer height
function dps.GetViewport() end

--- Returns the eye and the direction of view, in the script's own coordinates. In a window
--- or a game, they are those of the user's camera. Call it only in `"draw"`.
---
--- ```lua
--- dps.On("draw", function()
---   local _, _, _, dx, _, dz = dps.GetCamera()
---   dps.Rotatef(math.deg(math.atan(-dx, -dz)), 0, 1, 0)
---   dps.DrawText("I face you")
--- end)
--- ```
---@return number x
---@return number y
---@return number z
---@return number dx
---@return number dy
---@return number dz
function dps.GetCamera() end

--- Sets the background, which is black at first.
---
--- - `color`: Red, green and blue, or one string such as `"#050814"`.
---
--- ```lua
--- dps.ClearColor(0.02, 0.03, 0.08)
--- ```
---@param r number
---@param g number
---@param b number
---@overload fun(color: string)
function dps.ClearColor(r, g, b) end

--- Makes bright light glow.
---
--- - `strength`: How much. It is 0 at first, which is none.
--- - `radius`: A factor on how far the glow spreads. It is 1 by default.
---
--- ```lua
--- dps.Bloom(0.8)
--- ```
---@param strength number
---@param radius? number
function dps.Bloom(strength, radius) end

--- Chooses what becomes of light that is brighter than white.
---
--- - `mode`: With `false`, which it is at first, each channel is clipped. With
---   `true` the light eases toward white. With `dps.FILMIC` it also keeps its hue
---   on the way.
---
--- ```lua
--- dps.ToneMap(dps.FILMIC)
--- ```
---@param mode boolean|dps.ToneMap
function dps.ToneMap(mode) end

--- Adds, blends, filters and blooms light in linear space, as real light behaves.
--- You still give colours as sRGB, and one above white is its hue times its
--- brightest channel. `Exposure` and `ToneMap` then act on the background too.
---
--- - `on`: It is false at first.
---
--- ```lua
--- dps.Linear(true)
--- ```
---@param on boolean
function dps.Linear(on) end

--- Brightens or darkens the whole picture.
---
--- - `stops`: Each stop doubles the light. It is 0 at first, and may be from -64 to
---   64.
---
--- ```lua
--- dps.Exposure(-0.5)
--- ```
---@param stops number
function dps.Exposure(stops) end

--- Smooths the edges of solids, as far as the driver allows.
---
--- - `samples`: For each pixel. It is 1 at first, which is no smoothing.
---
--- ```lua
--- dps.Antialias(4)
--- ```
---@param samples integer
function dps.Antialias(samples) end

--- Chooses the order in which translucent things are drawn within a layer. Opaque
--- solids always come first.
---
--- - `mode`: `dps.LIGHT_LAST`, the default, draws what is additive last.
---   `dps.BY_DEPTH` sorts all blends together, so that smoke hides fire.
---   `dps.AS_CALLED` keeps the order of the draw calls, with the oldest particle
---   first, as 2D engines do.
---
--- ```lua
--- dps.DrawOrder(dps.BY_DEPTH)
--- ```
---@param mode dps.DrawOrder
function dps.DrawOrder(mode) end

--- Lights the scene from far away. Until you call `Sun` or `Ambient`, or add a
--- light, there is a fixed light over the viewer's shoulder. After that, only the
--- light that you have set is there.
---
--- - `direction`: The way that the light travels.
--- - `color`: Three numbers, a table or a string. A surface that faces a white sun
---   shows its own colour.
---
--- ```lua
--- dps.Sun(1, -2, -1, 1, 0.9, 0.7)
--- ```
---@param direction_x number
---@param direction_y number
---@param direction_z number
---@param color_r number
---@param color_g number
---@param color_b number
function dps.Sun(direction_x, direction_y, direction_z, color_r, color_g, color_b) end

--- Lights the scene from all sides.
---
--- - `color`: Three numbers, a table or a string.
---
--- ```lua
--- dps.Ambient(0.1, 0.12, 0.2)
--- ```
---@param color_r number
---@param color_g number
---@param color_b number
function dps.Ambient(color_r, color_g, color_b) end

--- Has opaque solids cast the `Sun`'s shadow, with a soft edge, on all that is lit. That
--- includes `Lit` sprites. Translucent things cast one too if they have `CastShadow`.
---
--- - `on`: It is false at first.
---
--- ```lua
--- dps.Shadows(true)
--- ```
---@param on boolean
function dps.Shadows(on) end

--- Fills the air with fog. Additive light only fades in it. The background is left alone,
--- so give `ClearColor` the same colour.
---
--- - `color`: Three numbers, a table or a string.
--- - `density`: What is at the distance d along the view keeps `exp(-density·d)` of its
---   colour, and the rest is the fog's. It is 0 at first, which is no fog.
---
--- ```lua
--- dps.Fog("#8090a0", 0.02)
--- ```
---@param color_r number
---@param color_g number
---@param color_b number
---@param density number
function dps.Fog(color_r, color_g, color_b, density) end

--- Adds a lamp. `Get`, `Set`, `MoveTo` and `Remove` work on it, also in `"draw"`,
--- and `Set` takes an `intensity` too.
---
--- - `position`: Where it is.
--- - `color`: Three numbers, a table or a string.
--- - `radius`: The distance, in units, at which its light has faded to nothing.
---
--- ```lua
--- local lamp = dps.NewLight(0, 3, 0, 2, 1.5, 1, 8)
--- dps.MoveTo(lamp, 1, 3, 0)
--- ```
---@param position_x number
---@param position_y number
---@param position_z number
---@param color_r number
---@param color_g number
---@param color_b number
---@param radius number
---@return integer light
function dps.NewLight(position_x, position_y, position_z, color_r, color_g, color_b, radius) end

--- Draws a set's colliders and avoided objects as lit solids, unless they are
--- inverted. Each has the colour that was current when it was made. Call this only
--- in `"draw"`.
---
--- - `os`: The object set.
---
--- ```lua
--- dps.On("draw", function()
---   dps.DrawObjects(os)
--- end)
--- ```
---@param os integer
function dps.DrawObjects(os) end

--- Multiplies the colour that is drawn by a curve over the particle's life.
---
--- - `c`: A curve of colours. A function returns `r, g, b [, a]`. nil is none.
---
--- ```lua
--- dps.ColorOverLife({ { 1, 1, 0.6 }, { 1, 0.3, 0 }, { 0.2, 0, 0, 0 } })
--- ```
---@param c table|function|nil
function dps.ColorOverLife(c) end

--- Multiplies the size that is drawn by a curve over the particle's life.
---
--- - `c`: A curve of numbers. nil is none.
---
--- ```lua
--- dps.SizeOverLife({ { 0, 0 }, { 0.1, 1 }, { 1, 0 } })
--- ```
---@param c table|function|nil
function dps.SizeOverLife(c) end

--- Stretches a particle along its own axes, by a curve over its life.
---
--- - `c`: A curve of `{x, y, z}` factors. nil is none.
---
--- ```lua
--- dps.ScaleOverLife({ { 1, 0, 1 }, { 0.2, 3, 1 } })
--- ```
---@param c table|function|nil
function dps.ScaleOverLife(c) end

--- Chooses the point of a sprite that lies at the particle.
---
--- - `x`, `y`: In widths and heights from the sprite's centre. They are 0 at first,
---   and (0, -0.5) is its foot.
---
--- ```lua
--- dps.Pivot(0, -0.5)
--- ```
---@param x number
---@param y number
function dps.Pivot(x, y) end

--- Sets the picture that is drawn. With nil, which it is at first, sprites have
--- `dps.GLOW` and solids have none.
---
--- - `t`: A texture's handle, or a built-in one: `dps.GLOW`, `dps.DISC`,
---   `dps.SQUARE`, `dps.STAR`, `dps.SMOKE`, `dps.NOISE` (which is seamless),
---   `dps.RING`, `dps.RAY`, or the flipbooks `dps.FLAME` and `dps.CLOUD`.
---
--- ```lua
--- dps.Texture(dps.SMOKE)
--- ```
---@param t integer|dps.BuiltInTexture|nil
function dps.Texture(t) end

--- Chooses how a particle mixes with what is behind it.
---
--- - `b`: `dps.ALPHA`, the default, covers it, and is drawn back to front across
---   all systems. `dps.ADDITIVE` adds light, and is drawn last unless `DrawOrder`
---   says otherwise. `dps.PREMULTIPLIED` adds its colour and covers by its alpha.
---   `dps.MULTIPLY` tints what is behind it, and `dps.SUBTRACT` takes light from
---   that. `dps.HOLDOUT` hides it and shows the background, or nothing in a transparent
---   picture. A solid with that is a stand-in for a character.
---
--- ```lua
--- dps.Blend(dps.ADDITIVE)
--- ```
---@param b dps.Blend
function dps.Blend(b) end

--- Chooses the form of a particle's sprite, and the way that it faces.
---
--- - `s`: One of the forms below.
--- - `stretch`: For a streak, the seconds of travel that make its length. It is
---   0.05 by default, and 0.03 for a surface. For a decal, how far to each side it reaches, in units. That is
---   half its size by default.
---
--- The forms:
---
--- - `dps.BILLBOARD`, the default, faces the camera.
--- - `dps.POINT` looks the same, and is a quicker OpenGL point while it is small.
--- - `dps.STREAK` is drawn out along its velocity.
--- - `dps.FLAT` lies in the XZ plane of the current matrix.
--- - `dps.UPRIGHT` turns only about Y.
--- - `dps.FREE` lies in its own XY plane, which `Rotation3f` turns.
--- - `dps.AXIAL` turns only about its own Y axis, which `Rotation3f` sets, to face the
---   camera. It suits beams and muzzle flashes.
--- - `dps.DECAL` lies in its own XZ plane, which `Rotation3f` turns, and is projected on
---   the opaque solids that it reaches. It draws nothing elsewhere.
--- - `dps.SURFACE` is a ball that melts into one smooth, lit surface with its neighbours.
---   See [Fluids](fluids.md).
--- - `dps.RIBBON` joins a source's particles in one strip, in order of birth and as
---   wide as their size. A `Texture` runs along it from the newest. Each carrier
---   has a ribbon of its own, and a ribbon breaks where its source jumps.
---
--- ```lua
--- dps.Sprite(dps.STREAK, 0.03)
--- ```
---@param s dps.Sprite
---@param stretch? number
function dps.Sprite(s, stretch) end

--- Draws a strip along the path that a particle has just taken. The strip tapers,
--- and fades out after its particle has died. It breaks where the particle jumps,
--- which is a step that is longer than its width and over four times what its speed
--- and its recent steps explain.
---
--- - `seconds`: How far back it reaches. 0 or nil is none.
--- - `width`: In units. By default it is the particle's size.
--- - `options`: A table that may have the fields below.
---
--- The options:
---
--- - `texture` runs along the trail in u, stretched once from the head.
--- - `tile` makes the texture repeat instead, every so many units.
--- - `width` and `color` are curves from head to tail, in place of the taper and
---   the fade.
--- - `head = false` hides the particle's own sprite.
---
--- ```lua
--- dps.Trail(0.5, 0.05)
--- ```
---@param seconds number|nil
---@param width? number
---@param options? table
function dps.Trail(seconds, width, options) end

--- Fades a particle where it cuts into a solid, so that no hard line shows.
--- Geometry that is opaque stays so.
---
--- - `distance`: The depth of the fade, in units. It is 0 at first, and scales with
---   the matrix.
---
--- ```lua
--- dps.Softness(0.5)
--- ```
---@param distance number
function dps.Softness(distance) end

--- Colours each pixel with a shader.
---
--- - `s`: From `NewShader` or `LoadShader`. nil is none.
---
--- ```lua
--- dps.Shader(dps.LoadShader("ring.glsl"))
--- ```
---@param s integer|nil
function dps.Shader(s) end

--- Draws each particle as a mesh, scaled by its size and tinted by its colour.
---
--- - `m`: From `NewMesh` or `LoadMesh`. nil is none.
---
--- ```lua
--- dps.Mesh(dps.NewMesh(function()
---   dps.SolidCube(1)
--- end))
--- ```
---@param m integer|nil
function dps.Mesh(m) end

--- Draws each particle by calling a function in every frame. `Mesh` is much faster.
---
--- - `fn`: It is called as `fn(count, particle)`, where `count` is how often it has
---   run for that particle before. It draws at the origin, starting with the
---   particle's colour, and the result is placed at the particle. nil is none.
---
--- ```lua
--- dps.MeshFunc(function()
---   dps.SolidCone(0.2, 1)
--- end)
--- ```
---@param fn function|nil
function dps.MeshFunc(fn) end

--- Turns a mesh to face the way that its particle moves. Build the mesh upright
--- along +Y, and facing +Z. At rest it keeps its last direction.
---
--- - `on`: It is false at first.
---
--- ```lua
--- dps.MeshRoll(true)
--- ```
---@param on boolean
function dps.MeshRoll(on) end

--- Puts translucent things in order, whatever their depth. Lower layers are drawn
--- first.
---
--- - `n`: A whole number, which is 0 at first.
---
--- ```lua
--- dps.Layer(-1)
--- ```
---@param n number
function dps.Layer(n) end

--- Makes each particle light its surroundings, in its drawn colour times its alpha.
--- The 64 lights that matter most count in full, and the next 32 fade in as they
--- come to matter.
---
--- - `intensity`: A factor on that colour. 0 or nil is none.
--- - `radius`: The distance, in units, at which the light has faded to nothing.
---
--- ```lua
--- dps.Light(2, 4)
--- ```
---@param intensity number|nil
---@param radius? number
function dps.Light(intensity, radius) end

--- Shades a sprite by the scene's lights, as if it were a soft ball.
---
--- - `amount`: From 0, which it is at first, to 1.
---
--- ```lua
--- dps.Lit(1)
--- ```
---@param amount number
function dps.Lit(amount) end

--- Has a translucent thing shade what lies beyond it from the sun, so that smoke shades
--- itself and the ground. It needs `Shadows`.
---
--- - `amount`: The share of the sun that it takes away, times its alpha. It is from 0,
---   which it is at first, to 1.
---
--- ```lua
--- dps.CastShadow(0.6)
--- ```
---@param amount number
function dps.CastShadow(amount) end

--- Gives solids highlights. An object keeps this for `DrawObjects`.
---
--- - `g`: How bright and sharp they are, from 0, which it is at first, to 1.
---
--- ```lua
--- dps.Gloss(0.7)
--- ```
---@param g number
function dps.Gloss(g) end

--- Makes falling alpha eat a particle away, in place of fading it. A pixel is left
--- only where a texture's red is above 1 − alpha.
---
--- - `texture`: The pattern, such as `dps.NOISE`. nil is none.
--- - `softness`: How far above that the red must be for the pixel to be whole. It
---   is 0.05 by default.
--- - `edge_color`: The colour of a rim that is as wide again: three numbers, a
---   table or a string. By default there is no rim.
---
--- ```lua
--- dps.Erode(dps.NOISE, 0.1, 3, 1, 0.2)
--- ```
---@param texture integer|dps.BuiltInTexture|nil
---@param softness? number
---@param edge_color_r? number
---@param edge_color_g? number
---@param edge_color_b? number
function dps.Erode(texture, softness, edge_color_r, edge_color_g, edge_color_b) end

--- Slides the texture as a particle ages. On geometry it slides with the effect's
--- time.
---
--- - `u`, `v`: In repeats of the texture a second. They are 0 at first.
---
--- ```lua
--- dps.Scroll(0, 0.5)
--- ```
---@param u number
---@param v number
function dps.Scroll(u, v) end

--- Makes a particle bend the picture behind it, as heat does, and draw no colour.
--- It shifts its own layer and those below, along the slope of its texture's alpha.
--- Its own alpha weakens it.
---
--- - `strength`: The greatest shift, as a share of the picture's height. It is 0 at
---   first.
---
--- ```lua
--- dps.Texture(dps.RING)
--- dps.Distort(0.02)
--- ```
---@param strength number
function dps.Distort(strength) end

--- Does as `Distort`, but its colour says where each pixel looks. Red shifts it along
--- the texture's u, and green along its v. A half is no shift, as in a normal map.
---
--- - `distance`: The greatest shift, in units at the particle.
---
--- ```lua
--- dps.Texture(dps.NOISE)
--- dps.DistortByColor(0.2)
--- ```
---@param distance number
function dps.DistortByColor(distance) end

--- Chooses whether solids in front of a particle hide it.
---
--- - `on`: It is true at first. With false the particle shows through walls.
---
--- ```lua
--- dps.DepthTest(false)
--- ```
---@param on boolean
function dps.DepthTest(on) end

--- Chooses whether a particle hides what is drawn later behind it.
---
--- - `on`: With nil, which it is at first, opaque solids do that and are drawn first.
---   With true or false, even a solid is drawn in its turn among translucent things.
---
--- ```lua
--- dps.DepthWrite(true)
--- ```
---@param on boolean|nil
function dps.DepthWrite(on) end

--- Chooses which faces of a mesh are drawn.
---
--- - `which`: `dps.BOTH`, the default; `dps.OUTSIDE`, which are those that are seen
---   from the side of their normals; or `dps.INSIDE`.
---
--- ```lua
--- dps.Faces(dps.OUTSIDE)
--- ```
---@param which dps.Faces
function dps.Faces(which) end

--- Turns a mesh's +Z to the camera, as a sprite turns.
---
--- - `s`: `dps.FREE`, the default, does not turn it. `dps.BILLBOARD` keeps its turn
---   about Z, `dps.POINT` keeps none, and `dps.AXIAL` keeps its Y axis.
---
--- ```lua
--- dps.Facing(dps.BILLBOARD)
--- ```
---@param s dps.Sprite
function dps.Facing(s) end

--- Draws a mesh in its own colours, whatever the light. Its shader still has its normals.
---
--- - `on`: It is false at first.
---
--- ```lua
--- dps.Unlit(true)
--- ```
---@param on boolean
function dps.Unlit(on) end

--- Joins a source's particles in one strip, as `Sprite(dps.RIBBON)` does. Here each
--- particle takes an equal share of the texture, and its X scale widens the strip.
---
--- - `options`: A table that may have the fields below.
---
--- The options:
---
--- - `across` says how the strip lies. `dps.RIBBON`, the default, faces the camera.
---   `dps.FREE` lies along each particle's own X axis, like the sweep of a blade.
---   `dps.AXIAL` faces the camera by turning about each one's Y axis. With those two,
---   the x of `Pivot` moves the strip sideways.
--- - `width` is a curve from the newest particle to the oldest, which multiplies it.
--- - `smoothing` puts so many points, up to 255, on a curve between each two particles.
---
--- ```lua
--- dps.Ribbon({ across = dps.FREE, width = { 1, 0 }, smoothing = 3 })
--- ```
---@param options? table
function dps.Ribbon(options) end

--- Reads a texture from a PNG, BMP, JPEG or TGA file.
---
--- - `file`: Its name.
--- - `options`: A table that may have the fields below.
---
--- The options:
---
--- - `columns` and `rows` make it a flipbook, whose cells play once over a
---   particle's life.
--- - `fps` makes the flipbook loop at that rate instead. At 0 it stands still, at
---   the cell that `Framef` picks.
--- - `blend_frames = true` fades each cell into the next.
--- - `wrap` is `"repeat"` or `"clamp"`. By default a texture repeats on a mesh, and
---   is clamped elsewhere.
--- - `filter` is `"linear"`, the default, or `"nearest"`, for pixel art.
--- - `mipmaps = false` keeps it sharp from afar and on thin sprites, where it may then shimmer.
---
--- ```lua
--- dps.Texture(dps.LoadTexture("puff.png", { columns = 4, rows = 2, fps = 12 }))
--- ```
---@param file string
---@param options? table
---@return integer texture
function dps.LoadTexture(file, options) end

--- Computes a texture, pixel by pixel.
---
--- - `w`, `h`: Its size in pixels.
--- - `fn`: It is called as `fn(u, v)` for each pixel's centre, from (0, 0) at the
---   bottom left to (1, 1), and returns `r, g, b [, a]`.
--- - `options`: As for `LoadTexture`.
---
--- ```lua
--- dps.Texture(dps.NewTexture(32, 32, function(u, v)
---   return 1, 1, 1, u * v
--- end))
--- ```
---@param w integer
---@param h integer
---@param fn function
---@param options? table
---@return integer texture
function dps.NewTexture(w, h, fn, options) end

--- Makes a texture of white text on nothing, with its lines centred. Accents,
--- ligatures, joined scripts and right-to-left text are set as the font says. A
--- character that the font lacks, or has only in colour, gets a warning.
---
--- - `text`: In UTF-8.
--- - `options`: A table that may have a `height` for the whole in pixels, which is
---   128 by default, and a TTF or OTF file as its `font`. The built-in font is
---   DejaVu Sans Bold.
---
--- ```lua
--- dps.Texture(dps.NewText("+100", { height = 64 }))
--- ```
---@param text string
---@param options? table
---@return integer texture
function dps.NewText(text, options) end

--- Returns a texture's size in pixels.
---
--- - `texture`: A texture's handle, or a built-in one.
---
--- ```lua
--- local width, height = dps.GetSize(dps.NewText("Hello"))
--- dps.Scale3f(width / height, 1, 1)
--- ```
---@param texture integer|dps.BuiltInTexture
---@return integer width
---@return integer height
function dps.GetSize(texture) end

--- Returns the colour of one pixel of a texture.
---
--- - `texture`: A texture's handle, or a built-in one.
--- - `u`, `v`: The place, from (0, 0) at the bottom left to (1, 1).
---
--- ```lua
--- dps.Color4f(dps.GetPixel(dps.GLOW, 0.5, 0.7))
--- ```
---@param texture integer|dps.BuiltInTexture
---@param u number
---@param v number
---@return number r
---@return number g
---@return number b
---@return number a
function dps.GetPixel(texture, u, v) end

--- Reads a shader that is written in GLSL 3.30. It is compiled when it is first
--- drawn.
---
--- - `file`: Its name.
--- - `uniforms`: Numbers, booleans, vectors or lists of those, colours and up to four textures, by
---   name. `Set` changes them later. The file may declare them, and need not.
---
--- The file defines `vec4 shade(Sprite sprite)`, which returns a colour with
--- straight alpha. A `Sprite` has `vec2 uv` (from its bottom left), `vec4 color`,
--- `vec4 texel`, and the floats `age`, `life` (age over lifetime) and `time`.
--- Without a shader the result is `sprite.color * sprite.texel`. Names that start
--- with `dps_` or `DPS_` are the engine's.
---
--- ```lua
--- dps.Shader(dps.LoadShader("ring.glsl"))
--- ```
---@param file string
---@param uniforms? table
---@return integer shader
function dps.LoadShader(file, uniforms) end

--- Makes a shader from a Lua function, which is recorded as a [kernel](#kernels) is
--- and then compiled for the GPU. A pixel that is given NaN is not drawn.
---
--- - `fn`: It is recorded as `fn(s, u)`, and returns r, g, b and a, which take the
---   place of colour times texture.
--- - `uniforms`: Values that it reads from `u`. `Set` changes them, also in
---   `"draw"`. One may be a list of up to 64 vectors, which is read as `u.hits[1]`.
--- - `options`: A table that may have a function `vertex`. That is recorded as
---   `vertex(s, u)`, and returns dx, dy and dz, which move each vertex of a mesh, of
---   geometry or of a ribbon. There `s.normal` is the vertex's own, whichever way it faces.
---   Or it may have a function `shape`, which moves a mesh's vertices in the mesh's own
---   coordinates, before its particle turns and scales it. There `s.position` is the
---   vertex's place in the mesh.
---
--- `s` has the texture coordinates `u v`, the drawn `r g b a`, `age life time`, the
--- pixel's `x y z`, and up to four attributes by name. `s.texel` is a list of the
--- r, g, b and a of the `Texture`.
---
--- It also has the vectors `position`, `normal`, `view` and `velocity`, in the script's
--- own coordinates wherever an instance of it is. The normal faces the viewer, `view` points
--- to the eye, and both have length 1. `s.eye` is the camera's place, and `s.forward` the way that it
--- looks. `s.depth_gap` is the distance along the view to the
--- opaque solid behind the pixel, or a million where there is none. A solid whose shader
--- reads that is drawn as a translucent one.
---
--- All of `dps.kernel` works but `random` and `normal`. `k.sample` takes up to four
--- textures. Up to four `k.seeded` numbers are the same that kernels see. A shader
--- may have 1,024 operations, of which `k.noise` counts for 32 and `k.curl` for 96.
---
--- ```lua
--- dps.Shader(dps.NewShader(function(s, u)
---   local wisp = dps.kernel.sample(dps.NOISE, s.u, s.v - s.time * u.rise)
---   return s.r, s.g * wisp, s.b, s.a * s.texel[4]
--- end, { rise = 0.4 }))
--- ```
---@param fn function
---@param uniforms? table
---@param options? table
---@return integer shader
function dps.NewShader(fn, uniforms, options) end

--- Reads a mesh of up to 10,000,000 triangles.
---
--- - `file`: A Wavefront OBJ, `.gltf` or `.glb` file.
---
--- Of an OBJ, the materials are passed over, and faces with no usable normals are
--- not lit. A face may reach round holes, and a concave one may have up to 100,000
--- corners.
---
--- Of glTF, dps takes the default scene's triangles, in the pose that its skins and
--- morphs are saved in. They have their base or diffuse colour and texture, with
--- its sampler, transform and alpha mode. A warning names the rest, such as
--- normal maps. `Pose` plays its animations. The model's other files must lie in or below its own
--- folder. Compressed data is refused.
---
--- ```lua
--- dps.Mesh(dps.LoadMesh("leaf.obj"))
--- ```
---@param file string
---@return integer mesh
function dps.LoadMesh(file) end

--- Puts a glTF mesh into the pose of one of its animations, with its skin, morphs and
--- nodes. What is drawn of it follows, and so do the shapes that were made of it. They
--- travel there as with `MoveTo`, so a source's `inherit` takes the velocity of its surface.
--- In `"draw"` the pose lasts for that frame, and shapes do not follow it.
---
--- - `m`: From `LoadMesh`.
--- - `animation`: Its name, or its number from 1.
--- - `time`: In seconds. It wraps round at the animation's end.
---
--- ```lua
--- local figure = dps.LoadMesh("figure.gltf")
--- dps.On("update", function()
---   dps.Pose(figure, "walk", dps.GetTime())
--- end)
--- ```
---@param m integer
---@param animation any
---@param time number
function dps.Pose(m, animation, time) end

--- Makes a mesh from [geometry](#geometry) calls.
---
--- - `fn`: A function that makes those calls. It runs once, and starts from the
---   default state.
---
--- ```lua
--- dps.Mesh(dps.NewMesh(function()
---   dps.Scalef(1, 0.2, 1)
---   dps.SolidSphere(0.5)
--- end))
--- ```
---@param fn function
---@return integer mesh
function dps.NewMesh(fn) end

--- Starts a figure, whose vertices follow.
---
--- - `mode`: How they are joined: `dps.POINTS`, `dps.LINES`, `dps.LINE_STRIP`,
---   `dps.TRIANGLES`, `dps.TRIANGLE_STRIP`, `dps.TRIANGLE_FAN` or `dps.QUADS`.
---
--- ```lua
--- dps.Begin(dps.TRIANGLES)
--- dps.Normal3f(0, 0, 1)
--- dps.Vertex3f(0, 0, 0)
--- dps.Vertex3f(1, 0, 0)
--- dps.Vertex3f(0, 1, 0)
--- dps.End()
--- ```
---@param mode dps.Primitive
function dps.Begin(mode) end

--- Adds a vertex to the figure.
---
--- - `x`, `y`, `z`: Its place, in units.
---
--- ```lua
--- dps.Begin(dps.LINES)
--- dps.Vertex3f(0, 0, 0)
--- dps.Vertex3f(1, 2, 0)
--- dps.End()
--- ```
---@param x number
---@param y number
---@param z number
function dps.Vertex3f(x, y, z) end

--- Sets the normal of the vertices that follow, until `End`.
---
--- - `x`, `y`, `z`: The direction that the surface faces.
---
--- ```lua
--- dps.Begin(dps.TRIANGLES)
--- dps.Normal3f(0, 0, 1)
--- dps.Vertex3f(0, 0, 0)
--- dps.Vertex3f(1, 0, 0)
--- dps.Vertex3f(0, 1, 0)
--- dps.End()
--- ```
---@param x number
---@param y number
---@param z number
function dps.Normal3f(x, y, z) end

--- Ends the figure that `Begin` started.
---
--- ```lua
--- dps.Begin(dps.POINTS)
--- dps.Vertex3f(0, 1, 0)
--- dps.End()
--- ```
function dps.End() end

--- Says where the vertices that follow lie in the texture. Set the texture before
--- `Begin`.
---
--- - `u`, `v`: From (0, 0) at its bottom left to (1, 1).
---
--- ```lua
--- dps.Texture(dps.STAR)
--- dps.Begin(dps.QUADS)
--- for _, corner in ipairs({ { 0, 0 }, { 1, 0 }, { 1, 1 }, { 0, 1 } }) do
---   dps.TexCoord2f(corner[1], corner[2])
---   dps.Vertex3f(corner[1], corner[2], 0)
--- end
--- dps.End()
--- ```
---@param u number
---@param v number
function dps.TexCoord2f(u, v) end

--- Saves the current matrix, which places all that is drawn.
---
--- ```lua
--- dps.PushMatrix()
--- dps.Translatef(0, 2, 0)
--- dps.Rotatef(45, 0, 1, 0)
--- dps.Scalef(2, 1, 1)
--- dps.SolidCube(1)
--- dps.PopMatrix()
--- ```
function dps.PushMatrix() end

--- Restores the matrix that was last saved.
---
--- ```lua
--- dps.PushMatrix()
--- dps.Translatef(0, 2, 0)
--- dps.Rotatef(45, 0, 1, 0)
--- dps.Scalef(2, 1, 1)
--- dps.SolidCube(1)
--- dps.PopMatrix()
--- ```
function dps.PopMatrix() end

--- Moves what is drawn next.
---
--- - `x`, `y`, `z`: In units.
---
--- ```lua
--- dps.Translatef(0, 2, 0)
--- dps.SolidCube(1)
--- ```
---@param x number
---@param y number
---@param z number
function dps.Translatef(x, y, z) end

--- Turns what is drawn next, by the right-hand rule.
---
--- - `deg`: The angle, in degrees.
--- - `x`, `y`, `z`: The axis.
---
--- ```lua
--- dps.Rotatef(45, 0, 1, 0)
--- dps.SolidCube(1)
--- ```
---@param deg number
---@param x number
---@param y number
---@param z number
function dps.Rotatef(deg, x, y, z) end

--- Scales what is drawn next.
---
--- - `x`, `y`, `z`: The factor on each axis.
---
--- ```lua
--- dps.Scalef(2, 1, 1)
--- dps.SolidCube(1)
--- ```
---@param x number
---@param y number
---@param z number
function dps.Scalef(x, y, z) end

--- Draws a lit cube round the origin.
---
--- - `size`: The length of a side, in units.
---
--- ```lua
--- dps.SolidCube(1)
--- ```
---@param size number
function dps.SolidCube(size) end

--- Draws a lit ball round the origin.
---
--- - `radius`: In units.
---
--- ```lua
--- dps.SolidSphere(0.5)
--- ```
---@param radius number
function dps.SolidSphere(radius) end

--- Draws a lit cone that has its base at the origin, and points along +Z.
---
--- - `radius`, `height`: In units.
---
--- ```lua
--- dps.SolidCone(0.3, 1)
--- ```
---@param radius number
---@param height number
function dps.SolidCone(radius, height) end

--- Draws a lit ring in the XY plane. Its texture goes round it in u, and outward in
--- v.
---
--- - `inner`, `outer`: Its radii, in units.
--- - `degrees`: How much of it is drawn, anticlockwise from +X. It is 360 by
---   default.
---
--- ```lua
--- dps.SolidRing(1, 1.5, 120)
--- ```
---@param inner number
---@param outer number
---@param degrees? number
function dps.SolidRing(inner, outer, degrees) end

--- Draws a lit tube along +Z, which is open at both ends. Its texture goes round it
--- in u, and along it in v.
---
--- - `base_radius`, `top_radius`, `height`: In units.
---
--- ```lua
--- dps.SolidCylinder(1, 1.4, 3)
--- ```
---@param base_radius number
---@param top_radius number
---@param height number
function dps.SolidCylinder(base_radius, top_radius, height) end

--- Draws a strip that faces the camera, such as a beam or a bolt. A `Texture` runs
--- along it in u. It cannot be part of a `NewMesh`.
---
--- - `points`: A list of `{x, y, z}` that it runs through.
--- - `width`: In units.
---
--- ```lua
--- dps.DrawRibbon({ { 0, 0, 0 }, { 1, 2, 0 }, { 3, 2, 0 } }, 0.3)
--- ```
---@param points table
---@param width number
function dps.DrawRibbon(points, width) end

--- Draws a mesh, tinted by the current colour.
---
--- - `m`: From `NewMesh` or `LoadMesh`.
---
--- ```lua
--- local kept = dps.NewMesh(function()
---   dps.SolidCube(1)
--- end)
--- dps.DrawMesh(kept)
--- dps.Remove(kept)
--- ```
---@param m integer
function dps.DrawMesh(m) end

--- Draws text in the XY plane, in the current colour and with no light on it. Its middle
--- is at the height of the origin. It is made of triangles, so it is sharp at any size and
--- may change in every frame. `Antialias` smooths its edges.
---
--- - `text`: A string in UTF-8, or a number.
--- - `options`: A table that may have a `size`, which is the height of a line and is 1 by
---   default; an `align` of `"left"`, `"center"` or `"right"`, of which the second is the
---   default; and a TTF or OTF file as its `font`.
---
--- ```lua
--- dps.DrawText("128", { size = 0.5, align = "left" })
--- ```
---@param text any
---@param options? table
function dps.DrawText(text, options) end

--- Returns the sine of an angle.
---
--- - `x`: In radians.
---
--- ```lua
--- p.vx = k.sin(p.y)
--- ```
---@param x number|boolean|table
---@return number y
function dps.kernel.sin(x) end

--- Returns the cosine of an angle.
---
--- - `x`: In radians.
---
--- ```lua
--- p.vz = k.cos(p.y)
--- ```
---@param x number|boolean|table
---@return number y
function dps.kernel.cos(x) end

--- Returns the tangent of an angle.
---
--- - `x`: In radians.
---
--- ```lua
--- p.vy = k.tan(0.1 * p.age)
--- ```
---@param x number|boolean|table
---@return number y
function dps.kernel.tan(x) end

--- Returns the angle of a point from the X axis, in radians.
---
--- - `y`, `x`: The point. `x` is 1 by default.
---
--- ```lua
--- p.rotation = k.atan(p.vy, p.vx) * 180 / math.pi
--- ```
---@param y number|boolean|table
---@param x? number|boolean|table
---@return number angle
function dps.kernel.atan(y, x) end

--- Returns e to a power.
---
--- - `x`: The power.
---
--- ```lua
--- p.vx = p.vx * k.exp(-2 * dt)
--- ```
---@param x number|boolean|table
---@return number y
function dps.kernel.exp(x) end

--- Returns the logarithm of a number.
---
--- - `x`: The number.
--- - `base`: It is e by default.
---
--- ```lua
--- p.size = k.log(1 + p.age)
--- ```
---@param x number|boolean|table
---@param base? number|boolean|table
---@return number y
function dps.kernel.log(x, base) end

--- Returns the square root of a number.
---
--- - `x`: 0 or more.
---
--- ```lua
--- p.user = k.sqrt(p.x ^ 2 + p.z ^ 2)
--- ```
---@param x number|boolean|table
---@return number y
function dps.kernel.sqrt(x) end

--- Returns a number without its sign.
---
--- - `x`: The number.
---
--- ```lua
--- p.y = k.abs(p.y)
--- ```
---@param x number|boolean|table
---@return number y
function dps.kernel.abs(x) end

--- Rounds a number down to a whole one.
---
--- - `x`: The number.
---
--- ```lua
--- p.g = k.floor(p.y) % 2
--- ```
---@param x number|boolean|table
---@return number y
function dps.kernel.floor(x) end

--- Returns the least of some numbers.
---
--- - `x`, `...`: The numbers.
---
--- ```lua
--- p.size = k.min(p.age, 1)
--- ```
---@param x number|boolean|table
---@param ... any
---@return number least
function dps.kernel.min(x, ...) end

--- Returns the greatest of some numbers.
---
--- - `x`, `...`: The numbers.
---
--- ```lua
--- p.y = k.max(p.y, 0)
--- ```
---@param x number|boolean|table
---@param ... any
---@return number greatest
function dps.kernel.max(x, ...) end

--- Keeps a number within a range.
---
--- - `x`: The number.
--- - `low`, `high`: The ends of the range.
---
--- ```lua
--- p.x = k.clamp(p.x, -5, 5)
--- ```
---@param x number|boolean|table
---@param low number|boolean|table
---@param high number|boolean|table
---@return number y
function dps.kernel.clamp(x, low, high) end

--- Returns a value between two others: `a + (b - a) * t`.
---
--- - `a`, `b`: The two values.
--- - `t`: The share of the way from `a` to `b`.
---
--- ```lua
--- p.r = k.mix(p.r, 1, dt)
--- ```
---@param a number|boolean|table
---@param b number|boolean|table
---@param t number|boolean|table
---@return number y
function dps.kernel.mix(a, b, t) end

--- Eases from 0 to 1 as a number goes through a range.
---
--- - `from`, `to`: Where the result is 0, and where it is 1.
--- - `x`: The number.
---
--- ```lua
--- p.a = k.smoothstep(0, 0.3, p.age)
--- ```
---@param from number|boolean|table
---@param to number|boolean|table
---@param x number|boolean|table
---@return number y
function dps.kernel.smoothstep(from, to, x) end

--- Tells whether `a < b`.
---
--- - `a`, `b`: Two numbers.
---
--- ```lua
--- p.dead = k.lt(p.y, -10)
--- ```
---@param a number|boolean|table
---@param b number|boolean|table
---@return boolean truth
function dps.kernel.lt(a, b) end

--- Tells whether `a <= b`.
---
--- - `a`, `b`: Two numbers.
---
--- ```lua
--- p.dead = k.le(p.a, 0)
--- ```
---@param a number|boolean|table
---@param b number|boolean|table
---@return boolean truth
function dps.kernel.le(a, b) end

--- Tells whether `a > b`.
---
--- - `a`, `b`: Two numbers.
---
--- ```lua
--- p.dead = k.gt(p.y, 50)
--- ```
---@param a number|boolean|table
---@param b number|boolean|table
---@return boolean truth
function dps.kernel.gt(a, b) end

--- Tells whether `a >= b`.
---
--- - `a`, `b`: Two numbers.
---
--- ```lua
--- p.dead = k.ge(p.age, 4)
--- ```
---@param a number|boolean|table
---@param b number|boolean|table
---@return boolean truth
function dps.kernel.ge(a, b) end

--- Tells whether `a == b`.
---
--- - `a`, `b`: Two numbers.
---
--- ```lua
--- p.dead = k.eq(p.user, 3)
--- ```
---@param a number|boolean|table
---@param b number|boolean|table
---@return boolean truth
function dps.kernel.eq(a, b) end

--- Tells whether two conditions both hold, as `and` would.
---
--- - `a`, `b`: The conditions.
---
--- ```lua
--- p.dead = k.both(k.lt(p.y, 0), k.lt(p.vy, 0))
--- ```
---@param a number|boolean|table
---@param b number|boolean|table
---@return boolean truth
function dps.kernel.both(a, b) end

--- Tells whether at least one of two conditions holds, as `or` would.
---
--- - `a`, `b`: The conditions.
---
--- ```lua
--- p.dead = k.either(k.lt(p.x, -9), k.gt(p.x, 9))
--- ```
---@param a number|boolean|table
---@param b number|boolean|table
---@return boolean truth
function dps.kernel.either(a, b) end

--- Tells whether a condition fails, as `not` would.
---
--- - `a`: The condition.
---
--- ```lua
--- p.dead = k.negate(k.lt(p.age, 9))
--- ```
---@param a number|boolean|table
---@return boolean truth
function dps.kernel.negate(a) end

--- Chooses between two values, as `if` would.
---
--- - `condition`: It fails where it is false or 0.
--- - `a`, `b`: The result where it holds, and the result where it fails.
---
--- ```lua
--- p.a = k.select(k.gt(p.y, 5), 0.2, p.a)
--- ```
---@param condition number|boolean|table
---@param a number|boolean|table
---@param b number|boolean|table
---@return number chosen
function dps.kernel.select(condition, a, b) end

--- Makes a vector.
---
--- - `x`, `y`, `z`: Its parts.
---
--- ```lua
--- p.velocity = p.velocity + k.vec(0, -9.8, 0) * dt
--- ```
---@param x number|boolean
---@param y number|boolean
---@param z number|boolean
---@return table vector
function dps.kernel.vec(x, y, z) end

--- Returns the length of a vector.
---
--- - `v`: The vector.
---
--- ```lua
--- p.size = 0.02 * k.length(p.velocity)
--- ```
---@param v table
---@return number length
function dps.kernel.length(v) end

--- Returns a vector with the same direction, and a length of 1. Zero stays zero.
---
--- - `v`: The vector.
---
--- ```lua
--- p.position = 3 * k.normalize(p.position)
--- ```
---@param v table
---@return table direction
function dps.kernel.normalize(v) end

--- Returns the dot product of two vectors.
---
--- - `a`, `b`: The vectors.
---
--- ```lua
--- p.dead = k.gt(k.dot(p.position, p.velocity), 0)
--- ```
---@param a table
---@param b table
---@return number product
function dps.kernel.dot(a, b) end

--- Returns the cross product of two vectors.
---
--- - `a`, `b`: The vectors.
---
--- ```lua
--- p.velocity = k.cross({ 0, 1, 0 }, p.position)
--- ```
---@param a table
---@param b table
---@return table product
function dps.kernel.cross(a, b) end

--- Returns a swirling vector: the acceleration of `NewTurbulence(1, 1, 0)`.
---
--- - `x`, `y`, `z`: The place.
---
--- ```lua
--- p.velocity = k.curl(p.x, p.y + p.time, p.z)
--- ```
---@param x number|boolean
---@param y number|boolean
---@param z number|boolean
---@return table vector
function dps.kernel.curl(x, y, z) end

--- Returns what a gas has at a point, as `dps.Sample` does.
---
--- - `gas`: The gas.
--- - `x`, `y`, `z`: The point.
---
--- ```lua
--- p.r = select(5, k.gas(fire, p.x, p.y, p.z))
--- ```
---@param gas integer
---@param x number|boolean
---@param y number|boolean
---@param z number|boolean
---@return number vx
---@return number vy
---@return number vz
---@return number smoke
---@return number heat
---@return number fuel
function dps.kernel.gas(gas, x, y, z) end

--- Returns a curve's value: one number, or r, g, b and a for a curve of colours.
---
--- - `c`: A curve, as [the look](#the-look) has them.
--- - `t`: From 0 to 1. Beyond those the curve is level.
---
--- ```lua
--- p.size = k.curve({ 0, 1, 0.2 }, p.life)
--- p.r, p.g, p.b = k.curve({ "#ffffff", "#ff4000" }, p.life)
--- ```
---@param c table|function
---@param t number|boolean
---@return number ...
function dps.kernel.curve(c, t) end

--- Returns a texture's colour at a place, by the texture's own `filter` and `wrap`.
---
--- - `texture`: A texture's handle, or a built-in one.
--- - `u`, `v`: From (0, 0) at its bottom left to (1, 1).
---
--- ```lua
--- p.r, p.g, p.b, p.a = k.sample(dps.STAR, p.x, p.y)
--- ```
---@param texture integer|dps.BuiltInTexture
---@param u number|boolean
---@param v number|boolean
---@return number r
---@return number g
---@return number b
---@return number a
function dps.kernel.sample(texture, u, v) end

--- Returns an even random number from 0 up to 1, which is new for each particle and
--- each step.
---
--- ```lua
--- p.a = k.random()
--- ```
---@return number x
function dps.kernel.random() end

--- Returns a random number with mean 0 and standard deviation 1, which is new for
--- each particle and each step.
---
--- ```lua
--- p.vx = p.vx + k.normal() * k.sqrt(dt)
--- ```
---@return number x
function dps.kernel.normal() end

--- Returns an even random number from 0 up to 1, which a particle keeps all its
--- life and in every kernel.
---
--- - `n`: A plain number. Each one gives a particle a different random number.
---
--- ```lua
--- p.vx = k.sin(p.time + 6.28 * k.seeded(1))
--- ```
---@param n number
---@return number x
function dps.kernel.seeded(n) end

--- Returns smooth noise from -1 to 1, with features about a unit wide.
---
--- - `x`, `y`, `z`: The place.
---
--- ```lua
--- p.vy = k.noise(p.x, p.z, p.time)
--- ```
---@param x number|boolean|table
---@param y number|boolean|table
---@param z number|boolean|table
---@return number n
function dps.kernel.noise(x, y, z) end

--- Loads another effect, for `Spawn`. Saving that effect's file reloads this one.
--- If you load it again with the same values, you get the same handle.
---
--- - `file`: A file below the script's folder, or the name of a bundled effect.
--- - `params`: Values for its parameters, by name.
---
--- ```lua
--- local blast = dps.LoadEffect("explosion", { sparks = 40 })
--- ```
---@param file string
---@param params? table
---@return integer effect
function dps.LoadEffect(file, params) end

--- Starts an instance. From the next tick on, the engine ticks it after this
--- effect's own work, and draws it. The engine removes it when it has finished. Its
--- calls on [the stage](#the-stage) are ignored.
---
--- - `effect`: From `LoadEffect`.
--- - `options`: A table that may have the fields below.
---
--- The options:
---
--- - `position` is `{x, y, z}`, and the origin by default.
--- - `rotation` is three angles in degrees, in the order of `Rotation3f`.
--- - `scale` is one factor on its coordinates, and 1 by default.
--- - `seed` fixes its random numbers. By default each instance has another.
--- - `space` is `dps.WORLD` by default: its objects, its lights and the centres of
---   its forces follow it, and its living particles stay behind. With `dps.LOCAL`,
---   everything moves with it.
--- - `keep = true` makes it stay until it is stopped, even with nothing to show.
--- - `inputs` has values for its [inputs](#input), by name.
--- - `tint` is a colour that multiplies all that it draws, and its lights.
--- - `priority` is a number, 0 by default. Under a [`Budget`](#budget), the births of
---   lower ones thin first.
--- - `mask` is a whole number of 32 bits, all set by default. The instance meets a
---   force or an object of the `Environment` only if their masks share a bit.
---
--- ```lua
--- dps.Spawn(dps.LoadEffect("sparkler"), { position = { 3, 0, 0 }, scale = 0.5 })
--- ```
---@param effect integer
---@param options? table
---@return integer instance
function dps.Spawn(effect, options) end

--- Turns off an instance's sources and timers, so that it finishes once its
--- particles have died.
---
--- - `instance`: From `Spawn`.
---
--- ```lua
--- local sparkler = dps.Spawn(dps.LoadEffect("sparkler"))
--- dps.After(0.1, function()
---   dps.Stop(sparkler)
--- end)
--- ```
---@param instance integer
function dps.Stop(instance) end

--- Runs an instance's handlers for an event. The way back is `Emit`: this effect's
--- handlers get what an instance emits, with the instance as their first argument.
---
--- - `instance`: From `Spawn`.
--- - `name`: A name with a colon in it.
--- - `...`: The arguments. Only plain data goes either way.
---
--- ```lua
--- dps.Send(dps.Spawn(dps.LoadEffect("sparkler")), "game:hit", 3, { 1, 0, 0 })
--- ```
---@param instance integer
---@param name string
---@param ... any
function dps.Send(instance, name, ...) end

--- Makes some forces and objects act on the particles of all this effect's
--- instances, in this effect's coordinates. Sources and any `NewForceFunc` are left
--- out.
---
--- - `fs`, `os`: A force set and an object set. Either may be nil.
---
--- ```lua
--- dps.Environment(fs, os)
--- ```
---@param fs? integer
---@param os? integer
function dps.Environment(fs, os) end

--- Says that this script's top level need run only once for all its instances. Each
--- instance then starts as a copy of the sets, in which the same handles mean its
--- own. Handlers and callbacks run for each instance, and they share Lua's
--- variables. Call this at the top level.
---
--- ```lua
--- dps.Pooled()
--- ```
function dps.Pooled() end

--- Returns a table that belongs to the running instance. The script and each mod
--- have their own.
---
--- ```lua
--- dps.On("start", function()
---   dps.Instance().hits = 0
--- end)
--- ```
---@return table own
function dps.Instance() end

--- Returns where this instance is now, in its own coordinates. That is 0 until it
--- has moved, and always with `dps.LOCAL`. A kernel has it as `p.origin`.
---
--- ```lua
--- dps.Position3f(dps.GetOrigin())
--- ```
---@return number x
---@return number y
---@return number z
function dps.GetOrigin() end

--- Declares a value that each instance has for itself, and that changes with no
--- restart. Call this at the top level. `Spawn` and `Set` change it with
--- `inputs = {name = value}`. Where the effect runs alone, `--set` and the panel do.
---
--- - `name`: Its name. A kernel reads it as `p.input.name`, and a shader as
---   `s.input.name`.
--- - `default`: A number, a vector `{x, y, z}`, or a colour as `{r, g, b, a}` or
---   `"#rrggbb"`.
---
--- ```lua
--- dps.Input("target", { 0, 5, 0 })
--- dps.BirthKernel(function(p)
---   p.velocity = p.input.target - p.position
--- end)
--- ```
---@param name string
---@param default any
function dps.Input(name, default) end

--- Returns the running instance's value of an input: a number, or a list for a vector
--- or a colour.
---
--- - `name`: The input's name.
---
--- ```lua
--- dps.Input("count", 20)
--- dps.Every(0.5, function()
---   dps.Burst(source, ps, math.floor(dps.GetInput("count")))
--- end)
--- ```
---@param name string
---@return number|number[] value
function dps.GetInput(name) end

--- Makes a property follow an input from now on, with no Lua. The input then refuses
--- what the property would. A switch such as `enabled` is on unless its input is 0.
---
--- - `h`: A force, an object or a light.
--- - `property`: One of the names that `Set` takes for it.
--- - `name`: The input's name.
---
--- ```lua
--- dps.Input("throttle", 100)
--- dps.Bind(source, "rate", "throttle")
--- ```
---@param h integer
---@param property string
---@param name string
function dps.Bind(h, property, name) end

--- Limits the particles of all this script's instances together, however they are born.
--- As they near the limit their births thin, first in the instances of lower
--- `priority`, and last from a source that is `essential`.
---
--- - `n`: The most particles, or nil for no limit.
---
--- ```lua
--- dps.Budget(20000)
--- ```
---@param n integer|nil
function dps.Budget(n) end

--- Makes this effect's births thin with its distance from the viewer, when it is an
--- instance. Nothing thins until its spawner has called `Viewer`.
---
--- - `near`: Up to this distance it has all its births, in its spawner's units.
--- - `far`: From this distance on it has none, but for those of `essential` sources.
---
--- ```lua
--- dps.Detail(20, 80)
--- ```
---@param near number
---@param far number
function dps.Detail(near, far) end

--- Says where this script's instances are seen from, for their `Detail`. The camera
--- never does that, so that it cannot change the simulation.
---
--- - `position`: In this script's coordinates.
---
--- ```lua
--- dps.Viewer(0, 2, 10)
--- ```
---@param position_x number
---@param position_y number
---@param position_z number
function dps.Viewer(position_x, position_y, position_z) end

--- Publishes something under a name, for mods and the console to find. It takes the
--- place of anything that had that name.
---
--- - `h`: A handle, or a table that mods may change.
--- - `name`: The name.
---
--- ```lua
--- dps.Name(ps, "sparks")
--- ```
---@param h integer|table
---@param name string
function dps.Name(h, name) end

--- Returns the handle or the table that was published under a name. It returns nil
--- if there is none, or if that is gone.
---
--- - `name`: The name.
---
--- ```lua
--- dps.Name(fs, "weather")
--- assert(dps.Find("weather") == fs)
--- ```
---@param name string
---@return any handle
function dps.Find(name) end

--- Lists what the script has of one kind, whether or not those have names.
---
--- - `kind`: `"particles"`, `"forces"` or `"objects"` for its sets, or `"lights"`,
---   `"shaders"` or `"gases"`.
---
--- ```lua
--- for _, system in ipairs(dps.Sets("particles")) do
---   dps.MaxParticles(system, 100)
--- end
--- ```
---@param kind string
---@return integer[] sets
function dps.Sets(kind) end

--- Replaces the default of one of the effect's parameters or inputs. Call this at a
--- mod's top level, which runs before the script. The user's `--set` still wins.
---
--- - `name`: The parameter's name.
--- - `value`: Its new default. If it does not fit, you get a warning.
---
--- ```lua
--- local function in_a_mod()
---   dps.SetParam("sparks", 40)
--- end
--- ```
---@param name string
---@param value any
function dps.SetParam(name, value) end

--- Adds a handler for the death of every particle in a system. It runs after the
--- particle's own callback, and under the same rules.
---
--- - `ps`: The particle system.
--- - `fn`: It is called as `fn(particle, ps, fs, os)`.
---
--- ```lua
--- dps.OnDie(ps, function(particle)
---   dps.Burst(source, ps, 3, dps.GetPosition(particle))
--- end)
--- ```
---@param ps integer
---@param fn function
---@return integer handler
function dps.OnDie(ps, fn) end

--- Adds a handler for every impact in a system. It runs after the particle's own
--- callback, and under the same rules.
---
--- - `ps`: The particle system.
--- - `fn`: It is called as `fn(particle, ps, fs, os)`.
---
--- ```lua
--- dps.OnCollide(ps, function(particle)
---   dps.Kill(particle)
--- end)
--- ```
---@param ps integer
---@param fn function
---@return integer handler
function dps.OnCollide(ps, fn) end

return dps
