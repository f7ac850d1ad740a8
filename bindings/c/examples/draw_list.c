/* A whole back end for the draw list, on SDL's own renderer:  cc draw_list.c $(pkg-config --cflags --libs dps sdl2) */

#include "example.h"

enum { SLOTS = 64 };
static struct { uint64_t id; SDL_Texture *copy; } textures[SLOTS];

static SDL_Texture *copy_of(SDL_Renderer *renderer, const DpsTexture *texture) {
  size_t slot = texture->id % SLOTS;
  if (!textures[slot].copy || textures[slot].id != texture->id) {
    if (textures[slot].copy) SDL_DestroyTexture(textures[slot].copy);
    textures[slot].id = texture->id;
    textures[slot].copy = need(SDL_CreateTexture(renderer, SDL_PIXELFORMAT_RGBA32, SDL_TEXTUREACCESS_STATIC, (int)texture->width, (int)texture->height));
    SDL_UpdateTexture(textures[slot].copy, NULL, texture->pixels, 4 * (int)texture->width);
  }
  SDL_SetTextureScaleMode(textures[slot].copy, texture->is_smooth ? SDL_ScaleModeLinear : SDL_ScaleModeNearest);
  return textures[slot].copy;
}

static void transform(const float matrix[16], float point[4]) {
  float x = point[0], y = point[1], z = point[2], w = point[3];
  for (int row = 0; row < 4; row++) point[row] = matrix[row] * x + matrix[4 + row] * y + matrix[8 + row] * z + matrix[12 + row] * w;
}

static Uint8 byte(float channel) { return (Uint8)(255 * SDL_min(channel, 1) + 0.5f); }

/* SDL has no shaders, depth, clipping behind the camera or repeating textures, so those are left out. */
static void draw(SDL_Renderer *renderer, const DpsDrawList *list, const DpsView *view) {
  SDL_Vertex *vertices = need(SDL_malloc((list->vertex_count + 1) * sizeof *vertices));
  for (size_t index = 0; index < list->vertex_count; index++) {
    const DpsVertex *own = &list->vertices[index];
    float at[4] = {own->position[0], own->position[1], own->position[2], 1};
    transform(view->view, at);
    transform(view->projection, at);
    vertices[index] = (SDL_Vertex){
      {WIDTH * (1 + at[0] / at[3]) / 2, HEIGHT * (1 - at[1] / at[3]) / 2},
      {byte(own->color[0]), byte(own->color[1]), byte(own->color[2]), at[3] > 0 ? byte(own->color[3]) : 0},
      {SDL_clamp(own->uv[0], 0, 1), SDL_clamp(own->uv[1], 0, 1)}};
  }
  for (size_t index = 0; index < list->command_count; index++) {
    const DpsCommand *command = list->commands[index];
    if (command->blend == DPS_BLEND_HOLDOUT) continue;
    SDL_Texture *texture = copy_of(renderer, command->texture);
    SDL_SetTextureBlendMode(texture, command->blend == DPS_BLEND_ADDITIVE ? SDL_BLENDMODE_ADD : SDL_BLENDMODE_BLEND);
    SDL_RenderGeometry(renderer, texture, vertices, (int)list->vertex_count, (const int *)list->indices + command->first_index, (int)command->index_count);
  }
  SDL_free(vertices);
}

static void save(SDL_Renderer *renderer, const char *path) {
  SDL_Surface *picture = need(SDL_CreateRGBSurfaceWithFormat(0, WIDTH, HEIGHT, 24, SDL_PIXELFORMAT_RGB24));
  if (SDL_RenderReadPixels(renderer, NULL, SDL_PIXELFORMAT_RGB24, picture->pixels, picture->pitch) != 0 || SDL_SaveBMP(picture, path) != 0) need(NULL);
  SDL_FreeSurface(picture);
}

int main(int argc, char **argv) {
  if (SDL_Init(SDL_INIT_VIDEO) != 0) need(NULL);
  SDL_Window *window = need(SDL_CreateWindow("dps", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, WIDTH, HEIGHT, 0));
  SDL_Renderer *renderer = need(SDL_CreateRenderer(window, -1, SDL_RENDERER_PRESENTVSYNC));
  DpsScene scene;
  check(dps_scene_new(0, argc > 2 ? 600 : 0, 0, &scene)); /* A picture may take its time, as under valgrind. */
  DpsEffect effect = start(scene, argc, argv);

  do {
    DpsStage stage;
    DpsDrawList list;
    check(dps_get_stage(scene, effect, WIDTH, HEIGHT, &stage));
    check(dps_get_draw_list(scene, &stage.view, &list));
    SDL_SetRenderDrawColor(renderer, byte(stage.background.x), byte(stage.background.y), byte(stage.background.z), 255);
    SDL_RenderClear(renderer);
    draw(renderer, &list, &stage.view);
    if (argc > 2) save(renderer, argv[2]);
    SDL_RenderPresent(renderer);
  } while (argc <= 2 && update(scene, effect));

  check(dps_scene_free(scene));
  SDL_DestroyRenderer(renderer);
  SDL_DestroyWindow(window);
  SDL_Quit();
  return 0;
}
