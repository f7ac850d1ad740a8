/* The calls, right and wrong, from C. */

#include "claims.h"

/* A game may have a Lua of its own. */
int lua_gettop(void *state) { return (void)state, abort(), 0; }

static DpsScene scene;

static const void *reader(void *user, const char *path, size_t *length) {
  const char *text = !strcmp(path, "size.lua") ? "return 2" : !strcmp(path, "mods/") ? "hi.lua\n" : !strcmp(path, "mods/hi.lua") ? user : NULL;
  FAILS(dps_tick(scene), DPS_BUSY, "another call");
  *length = text ? strlen(text) : 0;
  return text;
}

static DpsStatus load(const char *source, DpsText param, DpsEffect *effect) {
  OK(dps_add_file(scene, "a.lua", source, strlen(source)));
  return dps_load(scene, DPS_FROM_MEMORY, "a.lua", &param, param != NULL, effect);
}

static DpsEvent next(uint32_t kind) {
  DpsEvent event;
  do OK(dps_next_event(scene, &event));
  while (event.kind != kind && event.kind != DPS_EVENT_NONE);
  HOLDS(event.kind == kind);
  return event;
}

int main(void) {
  DpsEffect effect, other;
  DpsInstance instance;
  DpsStage stage;
  DpsDrawList list;
  DpsObject floor;
  const DpsParam *params;
  size_t count;
  bool flag;
  FAILS(dps_scene_new(0, 0, 0, NULL), DPS_NULL_POINTER, "scene");
  FAILS(dps_scene_new(0, NAN, 0, &scene), DPS_INVALID_ARGUMENT, "time_limit");
  OK(dps_scene_new(0, 4, 64 << 20, &scene));
  OK(dps_set_reader(scene, reader, "print('hi')"));
  OK(load("local ps, fs = dps.GenParticleSystem(), dps.GenForceSet() dps.NewForceSet(fs) dps.NewGravity(0, -10, 0) dps.EndForceSet()\n"
          "dps.Sizef((require('size'))) dps.Lifetimef(dps.Param('life', 1, { min = 0 })) dps.NewParticleSystem(ps) dps.NewParticle()\n"
          "dps.EndParticleSystem() dps.Play(ps, fs) dps.On('a:ask', function(t) dps.Emit('a:answer', { 2 * t.n }) end)", "life=9", &effect));
  OK(dps_get_params(scene, effect, &params, &count));
  HOLDS(count == 1 && !strcmp(params->name, "life") && params->value.number == 9 && params->min == 0 && isinf(params->max));

  OK(dps_add_plane(scene, (DpsVector){0, 1, 0}, (DpsVector){0, 1, 0}, (DpsSurface){0}, &floor));
  OK(dps_spawn(scene, effect, &(DpsStart){.position = {3, 4, 0}}, &instance));
  HOLDS(!strcmp(next(DPS_EVENT_PRINT).values->text, "hi"));
  for (int tick = 0; tick < 120; tick++) OK(dps_tick(scene));
  OK(dps_get_stage(scene, effect, 640, 360, &stage));
  OK(dps_get_draw_list(scene, &stage.view, &list));
  HOLDS(list.command_count == 1 && list.commands[0]->index_count == 6 && list.vertex_count == 4 && !list.material_vertices);
  /* It rests on the floor, and is two wide. */
  HOLDS(fabsf(list.vertices[0].position[0] - 2) < 0.01f && fabsf(list.vertices[3].position[1] - 2) < 0.01f);

  DpsValue entry[] = {{.kind = DPS_TEXT, .text = "n"}, {.kind = DPS_NUMBER, .number = 21}}, table = {.kind = DPS_TABLE, .items = entry, .count = 2};
  OK(dps_send(scene, instance, "a:ask", &table, 1));
  DpsEvent event = next(DPS_EVENT_EMITTED);
  HOLDS(!strcmp(event.name, "a:answer") && event.instance == instance && event.values->kind == DPS_LIST && event.values->items->number == 42);
  entry[1] = table;
  FAILS(dps_send(scene, instance, "a:ask", &table, 1), DPS_INVALID_ARGUMENT, "nest");

  FAILS(dps_set_param(scene, instance, "\xff", "1"), DPS_INVALID_UTF8, "name");
  FAILS(dps_set_param(scene, instance, "life", NULL), DPS_NULL_POINTER, "value");
  FAILS(dps_set_param(scene, instance, "life", "-1"), DPS_INVALID_ARGUMENT, "0 or more");
  FAILS(dps_move(scene, instance, (DpsVector){NAN, 0, 0}), DPS_INVALID_ARGUMENT, "position");
  FAILS(dps_add_file(scene, "b.lua", NULL, 1), DPS_NULL_POINTER, "bytes");
  FAILS(dps_get_draw_list(scene, &(DpsView){0}, &list), DPS_INVALID_ARGUMENT, "view");
  FAILS(dps_gl_new(NULL, &other), DPS_NULL_POINTER, "loader");
  FAILS(dps_gl_draw(scene, scene, &stage.view, 0), DPS_STALE_HANDLE, "renderer");
  FAILS(dps_stop(scene, effect), DPS_STALE_HANDLE, "instance");
  FAILS(dps_spawn(effect, scene, NULL, NULL), DPS_STALE_HANDLE, "scene");
  FAILS(dps_load(scene, DPS_FROM_DISK, "none.lua", NULL, 0, &other), DPS_FILE_ERROR, "none.lua");
  FAILS(load("while true do end", NULL, &other), DPS_TIME_LIMIT, "a.lua:1");
  FAILS(load("local s = ('x'):rep(1 << 27)", NULL, &other), DPS_MEMORY_LIMIT, "memory");
  FAILS(load("\n(", NULL, &other), DPS_SCRIPT_ERROR, "a.lua:2");
  OK(dps_is_stale(scene, effect, &flag));
  HOLDS(flag);
  FAILS(dps_reload(scene, effect), DPS_SCRIPT_ERROR, "a.lua:2");

  OK(dps_particle_count(scene, &count));
  HOLDS(count == 1);
  OK(dps_remove(scene, instance));
  OK(dps_is_alive(scene, instance, &flag));
  HOLDS(!flag);
  FAILS(dps_stop(scene, instance), DPS_STALE_HANDLE, "instance");
  OK(dps_remove_object(scene, floor));
  FAILS(dps_remove_object(scene, floor), DPS_STALE_HANDLE, "object");
  OK(dps_scene_free(scene));
  FAILS(dps_scene_free(scene), DPS_STALE_HANDLE, "scene");
  return 0;
}
